//! A relation that turns around halfway, and how three learners follow it.

use fcm_data::Random;
use fcm_efs::Method;
use fcm_efs::learners::{Almmo, Safl};
use fcm_efs::stream::{Comparison, Layout, Stream, Truth};

fn main() -> fcm_efs::Result<()> {
    for (name, method) in [
        ("short-rules", Method::default()),
        ("almmo", Method::new(Almmo::default())),
        ("safl", Method::new(Safl::default())),
    ] {
        let layout = Layout::new(vec!["Flow".into()], vec!["Level".into()]);
        let (mut stream, mut random) = (Stream::new(layout, &method)?, Random::new(1));
        for row in 0..6000 {
            let (flow, sign) = (3.0 * random.signed(), if row < 3000 { 1.0 } else { -1.0 });
            stream.step(&[flow], Truth::Values(&[sign * flow.sin() + 0.05 * random.normal()]))?;
        }
        let Comparison { model, last_value, rls } = stream.errors()[0].map(|errors| errors.rmse());
        println!("{name}: RMSE {model:.3}; last value {last_value:.3}; plain RLS {rls:.3}");
    }
    Ok(())
}
