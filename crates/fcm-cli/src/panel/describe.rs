//! `fcm describe`.

use std::io::{self, Write};

use fcm_analysis::agreement::Agreement;
use fcm_analysis::structure::{Standing, Structure};
use fcm_analysis::{report, walks};
use serde_json::json;

use super::Gathered;
use crate::args::{Describe, OutputFormat};
use crate::console::Console;
use crate::failure::Failure;
use crate::plot::{PlotFile, title};
use crate::text::{print_blocks, print_csv};

const MOST_CONCEPTS: usize = 100;
const MOST_PATHS: usize = 10;

pub fn run(args: &Describe, console: &Console) -> Result<(), Failure> {
    let maps = Gathered::read(&args.maps, None, &[], console)?;
    let (map, plot) =
        (&maps.combined, PlotFile::asked(args.shown.plot.as_deref(), &maps.inputs(), console)?);
    let find = |flag, name: &String| map.find(name).map_err(|error| Failure::at(flag, error));
    let ends = args
        .from
        .iter()
        .zip(&args.to)
        .map(|(from, to)| Ok([find("--from", from)?, find("--to", to)?]))
        .collect::<Result<Vec<_>, Failure>>()?;
    let paths = ends
        .first()
        .map(|&[from, to]| walks::strongest_paths(map, from, to, MOST_PATHS))
        .transpose()?;
    let (structure, loops) = console.while_busy(|| (Structure::of(map), walks::loops(map)));
    let (structure, loops, agreement) =
        (structure?, loops?, (maps.panel.people().len() > 1).then(|| Agreement::of(&maps.panel)));
    if let Some(plot) = plot {
        plot.save(
            report::network(
                map,
                &maps.positions(),
                ends.as_flattened(),
                title("Map", &maps.source),
            )?
            .to_svg(),
        )?;
    }
    let out = &mut io::stdout().lock();
    Ok(match args.shown.format {
        OutputFormat::Table => {
            writeln!(out, "{}\n", maps.in_words())?;
            let mut blocks =
                [report::structure(map, &structure, MOST_CONCEPTS), report::loops(map, &loops)]
                    .concat();
            blocks.extend(paths.iter().map(|own| report::paths(map, own)));
            blocks
                .extend(agreement.iter().flat_map(|own| report::agreement(map, &maps.panel, own)));
            print_blocks(out, &blocks)
        }
        OutputFormat::Json => {
            let names: Vec<_> = maps.panel.people().iter().map(|own| own.name()).collect();
            let all = json!({"concepts": map.labels(), "maps": names, "pooling": maps.pooling, "structure": structure, "loops": loops, "paths": paths, "agreement": agreement});
            writeln!(out, "{all}")
        }
        OutputFormat::Csv => {
            let row = |(name, own): (&String, &Standing)| {
                json!([
                    name,
                    own.role,
                    own.in_degree,
                    own.out_degree,
                    own.centrality,
                    own.betweenness,
                    own.closeness
                ])
            };
            let headings = [
                "concept",
                "role",
                "in_degree",
                "out_degree",
                "centrality",
                "betweenness",
                "closeness",
            ];
            print_csv(out, &headings, map.labels().iter().zip(&structure.concepts).map(row))
        }
    }?)
}
