//! The commands that need many fixed points, on large maps.

use std::fs;

use anyhow::Result;
use fcm_core::Map;
use fcm_io::{Format, MapFile};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::engine::random_map;
use crate::measure::{command_time, fcm, print_header};

pub fn run() -> Result<()> {
    let (folder, random) = (tempfile::tempdir()?, &mut ChaCha8Rng::seed_from_u64(2));
    let positive = random_map(300, 300, random)?.crisp_lags()?[0].map(f64::abs)?;
    let maps = [
        ("dense-300", random_map(300, 300, random)?),
        ("dense-1000", random_map(1000, 1000, random)?),
        ("sparse-3000", random_map(3000, 4, random)?),
        ("slow-300", Map::unnamed(positive)?),
    ];
    for (name, map) in maps {
        fs::write(
            folder.path().join(format!("{name}.csv")),
            Format::Csv.write(&MapFile::new(map))?,
        )?;
    }
    let levers = |count: usize| {
        (10..10 + count).map(|lever| format!(" --lever {lever}")).collect::<String>()
    };
    let slow = "slow-300.csv --rule classic --activation tanh --lambda 0.0064 --start 0.5";
    let jobs = [
        (
            "`solve`, 3 levers",
            "1,000, dense",
            format!("solve dense-1000.csv --goal 2=0.99{}", levers(3)),
        ),
        (
            "`solve`, 100 levers",
            "3,000, sparse",
            format!("solve sparse-3000.csv --goal 2=0.99 --goal 200=0.01{}", levers(100)),
        ),
        ("`solve`, 3 levers", "300, slow", format!("solve {slow} --goal 2=0.99{}", levers(3))),
        ("`uncertainty`", "300, dense", "uncertainty dense-300.csv --clamp 1=1".into()),
        ("`sensitivity`", "300, dense", "sensitivity dense-300.csv --clamp 1=1".into()),
        ("`report`", "300, dense", "report dense-300.csv --clamp 1=1 -o out.html".into()),
    ];
    print_header("Through the command, on one thread", &["Task", "Concepts", "Seconds"]);
    for (task, map, line) in jobs {
        let seconds = command_time(
            fcm()?.current_dir(folder.path()).args(line.split(' ')).args(["--threads", "1"]),
        )?;
        println!("| {task} | {map} | {seconds:.2} |");
    }
    Ok(())
}
