//! Names the flag that settles a task's error, or overrides what its note reports.

mod files;
mod tables;

use fcm_learn::federation::Refusal;
use fcm_tasks::check::Unlisted;
use fcm_tasks::stream::RowFault;
use fcm_tasks::{ErrorKind, Misuse, NoteKind};
pub use files::for_file;
pub use tables::{Use, table_note};

/// What follows an error's message.
pub fn for_error(kind: &ErrorKind, table_use: Use) -> String {
    match kind {
        ErrorKind::Data(error) => table_use.advice(error),
        ErrorKind::File(error) => match error.problem() {
            fcm_io::FileProblem::Data(error) => table_use.advice(error),
            problem => for_file(problem),
        },
        ErrorKind::Misuse(Misuse::UnknownModel { .. }) => "; `fcm models` lists them all".into(),
        ErrorKind::ScenariosDisagree(..) => {
            "; run one at a time with --stored NAME, or all under one --preset".into()
        }
        ErrorKind::MapsDisagree(..) => {
            "; choose with --preset default or --preset mental-modeler".into()
        }
        ErrorKind::NoGroups => "; give the groups in a table, with --groups FILE".into(),
        ErrorKind::Misuse(Misuse::NoPeopleGroups) => {
            "; name their column with --by COLUMN, or give --people FILE".into()
        }
        ErrorKind::Analysis(fcm_analysis::Error::SmallGroup(_)) => {
            "; join it with another group, or allow that with --names".into()
        }
        ErrorKind::InNoGroup(_) => {
            "; fill that in, or leave them out with --skip-sheet NAME".into()
        }
        ErrorKind::WithoutMap(_) => {
            "; add their maps, or pass over them with --skip-unmapped".into()
        }
        ErrorKind::Unlisted(Unlisted::TooManyStates { .. }) => {
            "; hold concepts with --clamp, take fewer --levels, or search with --sample".into()
        }
        ErrorKind::Map(fcm_core::Error::StatesArePairs) => {
            "; `fcm simulate` runs one such map, and --rule quasi takes its edges as intervals"
                .into()
        }
        ErrorKind::Lossy(_) => "; write .json to keep everything".into(),
        ErrorKind::Misuse(Misuse::TrajectoryOfCentres) => "; leave out one of them".into(),
        ErrorKind::Misuse(Misuse::NoScenario) => {
            "; give one with --clamp NAME=VALUE, or --scenarios FILE".into()
        }
        ErrorKind::Learning(error) => for_learning(error).into(),
        ErrorKind::Within { error, .. } if table_use == Use::Learning => {
            for_error(error, table_use)
        }
        ErrorKind::UnclearPerson(_) | ErrorKind::MayNamePeople(_) => {
            "; name their column with --person COLUMN".into()
        }
        ErrorKind::Misuse(Misuse::NothingToMeet) => {
            "; give one with --expect \"NAME=V: CONCEPT rises\" or --target NAME=LOW..HIGH".into()
        }
        ErrorKind::Misuse(Misuse::NeedsPrior) => "; give one with --prior MAP".into(),
        ErrorKind::Misuse(Misuse::Learner(fcm_learn::Error::NeedsSetting { name, .. })) => {
            match *name {
                "goal" => "; give one with --goal NAME=LOW..HIGH".into(),
                "penalty" => "; give one with --penalty P".into(),
                _ => format!("; give it with --param {name}=VALUE"),
            }
        }
        ErrorKind::Misuse(Misuse::BadParam {
            error: fcm_data::Error::Setting { name, value, .. },
            ..
        }) if name == "penalty" && value.starts_with('-') => {
            "; a penalty cannot be negative".into()
        }
        ErrorKind::Misuse(Misuse::NoCompetitorHas(_)) => "; name one with --model".into(),
        ErrorKind::Within { error, place } if table_use == Use::Forecast => {
            let advice = for_error(error, table_use);
            let is_column = advice.is_empty() && place.starts_with("column");
            if is_column { "; leave it out with --ignore COLUMN".into() } else { advice }
        }
        ErrorKind::UnclearPlans { .. } => "; choose with --known COLUMN or --known none".into(),
        ErrorKind::NoPlan { .. } => {
            "; add a row for each step of the horizon, with the other columns blank".into()
        }
        ErrorKind::LongOver { .. } => "; leave it out with --ignore COLUMN".into(),
        ErrorKind::Misuse(Misuse::NoSeriesColumn) => "; name it with --series COLUMN".into(),
        ErrorKind::Misuse(Misuse::OtherKind { .. }) => "; `fcm models` lists those".into(),
        ErrorKind::NoStreamInputs => {
            "; to predict the target from its own past, add --lags N".into()
        }
        ErrorKind::TargetHasAmounts { .. } => {
            "; choose with --task regression or --task classification".into()
        }
        ErrorKind::TargetHasLabels { .. } => "; for classes, add --task classification".into(),
        ErrorKind::OtherStream(_) => "; to change that, begin without --resume".into(),
        ErrorKind::NoHeldOutErrors(_) => "; fit it again with --intervals".into(),
        ErrorKind::Misuse(Misuse::ThresholdClass(_)) => "; write --threshold CLASS=P".into(),
        ErrorKind::Unexportable(_) => "; a .txt file holds any rule base".into(),
        ErrorKind::InexactRules { .. } => "; give the model itself to `fcm predict`".into(),
        _ => String::new(),
    }
}

fn for_learning(error: &fcm_learn::Error) -> &'static str {
    use fcm_learn::Error::*;
    match error {
        OutsideRange { .. } | Federation(Refusal::NoInverse { .. }) => {
            "; such data needs scaling, so leave out --scale none"
        }
        WandersInPartitions(_) => {
            "; give its changes in its place, or learn the levels with --changes never"
        }
        NoRange(_) => {
            "; add a row for each to the ranges, name the time with --time COLUMN, or leave it out with --ignore COLUMN"
        }
        OutsideAgreedRange { .. } => {
            "; check its unit, agree on a wider range, or mark a code with --missing"
        }
        NeedsSetting { name: "penalty", .. } => "; give one with --penalty P",
        NeedsSetting { name: "round", .. } => "; name it with --round NAME, as all sites do",
        ImpossibleTarget { .. } => "; widen it, or narrow the starts with --start-range",
        Federation(Refusal::TooFewSteps { .. } | Refusal::StandsOut { .. }) => {
            "; hide them among other sites' with --key, or add noise with --epsilon"
        }
        Federation(Refusal::TooFewForFolds { .. }) => "; let all sites give fewer --folds",
        Federation(Refusal::TooFewSites(_)) => "; give the others' public keys with --peer",
        Federation(Refusal::RoundUsed(_)) => "; send that one, or let all sites name a new --round",
        Federation(Refusal::Mismatch { difference, .. }) if difference.starts_with("it scales") => {
            "; learn each map with the same --ranges"
        }
        _ => "",
    }
}

/// A note with its flag, which mostly follows its message.
pub fn note_in_words(kind: &NoteKind) -> String {
    match kind {
        NoteKind::UnusedParameter { .. } => format!("--{kind}"),
        NoteKind::NamesAlike(_) => {
            kind.to_string().replacen("synonyms merge", "--synonyms merges", 1)
        }
        _ => format!("{kind}{}", for_note(kind)),
    }
}

/// What follows a note's message.
pub fn for_note(kind: &NoteKind) -> &'static str {
    match kind {
        NoteKind::Table(note) => tables::for_note(note),
        NoteKind::InSeries { note, .. } | NoteKind::Repeated { note, .. } => for_note(note),
        NoteKind::Outliers { .. } | NoteKind::NewLevel { .. } => {
            "; choose with --outliers follow or --outliers keep"
        }
        NoteKind::Fit(fcm_learn::Remark::OnChanges { .. }) => "; see --changes",
        NoteKind::KeptFromEarlier(_) => "; --forget drops them",
        NoteKind::FewerClusters(_) => "; fewer --neighbours give more",
        NoteKind::OnlyBaseline => "; add a scenario with --clamp NAME=VALUE",
        NoteKind::ReportWithoutScenario => "; add one with --clamp NAME=VALUE",
        NoteKind::Nudged => {
            "; another --seed may end elsewhere, and --start sets the start yourself"
        }
        NoteKind::Unsettled { .. } => "; try a larger --max-steps or a smaller --lambda",
        NoteKind::StartForgotten => {
            "; hold a concept with --clamp, or let the start keep a say with --rule quasi"
        }
        NoteKind::AbsentEdges { .. } => "; --absent sets it",
        NoteKind::WeightsVaried => "; see --spread",
        NoteKind::RangesKeepTheirWidth => ", whatever --spread says",
        NoteKind::FirstRows => "; choose others with --row N, or take all with --format csv",
        NoteKind::CodesNotExported(_) => "; give them to `fcm predict` with --missing",
        NoteKind::ThresholdClass(_) => "; --threshold CLASS=P names another",
        NoteKind::BlanksLeft {
            role: fcm_data::schema::Role::Id | fcm_data::schema::Role::Time,
            ..
        } => "; if they are amounts, add --keep COLUMN",
        NoteKind::AverageBackground => "; give real ones with --background FILE",
        NoteKind::NoRuleFired { .. } => "; see --otherwise of `fcm predict`",
        NoteKind::RowNotUsed(RowFault::Undecodable(_))
        | NoteKind::RowNotPredicted(RowFault::Undecodable(_)) => "; see --encoding",
        NoteKind::SummaryRowNotUsed { .. } => "; see --totals",
        _ => "",
    }
}
