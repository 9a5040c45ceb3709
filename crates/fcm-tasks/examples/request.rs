//! A request as JSON in, and its result as JSON out: all that a front end needs.

use fcm_core::Map;
use fcm_io::MapFile;
use fcm_tasks::Context;
use fcm_tasks::simulate::SimulateRequest;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let map = MapFile::new(Map::from_rows(["Nets", "Fish"], &[[0.0, -0.8], [0.0, 0.0]])?);
    let request: SimulateRequest =
        serde_json::from_str(r#"{"clamp": [{"name": "Nets", "value": 1}]}"#)?;
    let mut context = Context::default();
    let simulation = request.run(&map, None, &mut context)?;
    context.notes().iter().for_each(|note| eprintln!("note: {note}"));
    println!("{}", serde_json::to_string_pretty(&simulation)?);
    Ok(())
}
