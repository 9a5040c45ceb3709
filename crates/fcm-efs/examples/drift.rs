//! A relation that turns around halfway, and how three learners follow it.

use fcm_data::Random;
use fcm_efs::Method;
use fcm_efs::learners::{Almmo, Safl};
use fcm_efs::stream::{Layout, Stream, Truth};

fn main() -> fcm_efs::Result<()> {
    for method in
        [Method::default(), Method::Almmo(Almmo::default()), Method::Safl(Safl::default())]
    {
        let layout = Layout::new(vec!["Flow".into()], vec!["Level".into()]);
        let (mut stream, mut random) = (Stream::new(layout, &method)?, Random::new(1));
        for row in 0..6000 {
            let (flow, sign) = (3.0 * random.signed(), if row < 3000 { 1.0 } else { -1.0 });
            stream.step(&[flow], Truth::Values(&[sign * flow.sin() + 0.05 * random.normal()]))?;
        }
        let [own, last, plain] = stream.errors()[0].map(|errors| errors.rmse());
        let name = stream.model().learner().name();
        println!("{name}: RMSE {own:.3}; last value {last:.3}; plain RLS {plain:.3}");
    }
    Ok(())
}
