//! A criterion of your own: add a rule only for a far sample that the system also gets wrong.

use std::sync::Arc;

use fcm_data::Random;
use fcm_efs::evolving::{Criterion, Situation, System};
use fcm_efs::stream::{Layout, Stream, Truth};
use fcm_efs::{Method, Online};

#[derive(Debug)]
struct FarAndWrong {
    least: f64,
}

impl Criterion for FarAndWrong {
    fn holds(&self, rule: usize, now: &Situation<'_>) -> bool {
        now.distance(rule) * now.error() > self.least
    }
}

fn main() -> fcm_efs::Result<()> {
    let changed = System {
        name: "far-and-wrong".into(),
        adding: Arc::new(FarAndWrong { least: 0.3 }),
        ..System::flexfis()
    };
    for system in [changed, System::flexfis()] {
        let name = system.name.clone();
        let layout = Layout::new(vec!["x".into()], vec!["y".into()]);
        let (mut stream, mut random) = (Stream::new(layout, &Method::new(system))?, Random::new(1));
        for x in (0..3000).map(|_| 5.0 * random.signed()) {
            stream.step(&[x], Truth::Values(&[x.max(0.0).powi(2).sin()]))?;
        }
        let (rules, rmse) =
            (stream.model().rule_count(), stream.errors()[0].map(|errors| errors.rmse()));
        println!("{name}: RMSE {:.3} with {rules} rules; plain RLS {:.3}", rmse.model, rmse.rls);
    }
    Ok(())
}
