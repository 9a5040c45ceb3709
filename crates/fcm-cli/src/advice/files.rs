//! The flags that settle a fault in a file, or what a reader of maps or surveys will not guess.

use fcm_io::{Doubt, FileProblem};

pub fn for_file(problem: &FileProblem) -> String {
    let advice = match problem {
        FileProblem::Doubt(doubt) => &format!("; {}", for_doubt(doubt)),
        FileProblem::WeightOutOfRange(_) => {
            "; correct it, rescale with --weight-scale N (or max), or accept it with --any-weights"
        }
        FileProblem::TwoNumbers(_) => "; `fcm simulate` takes intervals with --grey",
        FileProblem::FaultyCell(_) => ", or leave it out with --range",
        FileProblem::NoHeader(_) => {
            "; name that row with --header ROW, or give the column's number"
        }
        FileProblem::Encoding => {
            "; name its encoding, as with --encoding windows-1252, \
                 or save it as UTF-8 (\"CSV UTF-8\" in Excel)"
        }
        _ => "",
    };
    advice.to_owned()
}

fn for_doubt(doubt: &Doubt) -> String {
    let role = |column: &str, role: &str| format!("--column-role {:?}", format!("{column}={role}"));
    let or_skip = |column: &str| format!("or leave it out with {}", role(column, "skip"));
    match doubt {
        Doubt::WeightWord(_) => {
            "correct it, or give the scale, as with --weight-words weak=0.25,medium=0.5,strong=1"
                .into()
        }
        Doubt::Dash => "choose with --weight-words -=0 or --weight-words +=1".into(),
        Doubt::NoWeightColumn => format!("name it with {}", role("COLUMN", "weight")),
        Doubt::WeightColumn(column) => {
            format!("choose it with {}, {}", role(column, "weight"), or_skip(column))
        }
        Doubt::SignColumn(column) => format!(
            "read it with {} and, for words of your own, --sign-words WORD=+,WORD=-, {}",
            role(column, "sign"),
            or_skip(column)
        ),
        Doubt::SignWord(_) => "say which with --sign-words WORD=+,WORD=-".into(),
        Doubt::DirectionColumn(column) => format!(
            "read it as directed, mutual or reversed with {}, {}",
            role(column, "direction"),
            or_skip(column)
        ),
        Doubt::MapColumn(column) => {
            format!("divide them with {}, {}", role(column, "map"), or_skip(column))
        }
        Doubt::LagColumn(column) => {
            format!("read it with {}, {}", role(column, "lag"), or_skip(column))
        }
        Doubt::BlankMap { column, .. } => {
            format!("fill it in, or keep it as a name with {}", role(column, "map"))
        }
        Doubt::OneMapOrSeveral(column) => {
            format!(
                "choose one with --sheet NAME, or read all as one with {}",
                role(column, "skip")
            )
        }
        Doubt::KindColumn(column) => format!(
            "read it with {} or {}, {}",
            role(column, "direction"),
            role(column, "map"),
            or_skip(column)
        ),
        Doubt::RepeatedEdge { differs_under: None, .. } => "keep one".into(),
        Doubt::RepeatedEdge { differs_under: Some(column), .. } => {
            format!("keep one or, if they are in different maps, give {}", role(column, "map"))
        }
        Doubt::Orientation(_) => {
            "give --transpose if the columns are, or --transpose=false if the rows are".into()
        }
        Doubt::RowsAbove => "give each map a sheet, or choose the cells with --range".into(),
        Doubt::Totals(_) => {
            "remove its row and its column, or choose the cells with --range".into()
        }
        Doubt::NoMatrix(_) => {
            "--range chooses a part of the table, and --column-role an edge list's columns".into()
        }
        Doubt::UnreadSheet(sheet) => {
            format!("lay it out as the others are, or leave it out with --skip-sheet {sheet:?}")
        }
        Doubt::HiddenSheet(sheet) => {
            format!("unhide it, or leave it out with --skip-sheet {sheet:?}")
        }
        Doubt::GroupColumn(_) => "choose with --by COLUMN".into(),
        Doubt::KeptColumn(..) => {
            "choose with --merge-into COLUMN, or give a table of people as --people".into()
        }
        Doubt::NotAvailable => "choose with --na blank or --na no-causality".into(),
        Doubt::Stem(stem) => {
            format!("drop it with --stem {stem:?}, or keep it with --whole-headings")
        }
        Doubt::RatedColumn(heading) => {
            format!("write it as \"A -> B (+)\", or leave it out with --skip-column {heading:?}")
        }
    }
}
