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
    let own = System {
        name: "far-and-wrong".into(),
        adding: Arc::new(FarAndWrong { least: 0.3 }),
        ..System::flexfis()
    };
    for system in [own, System::flexfis()] {
        let layout = Layout::new(vec!["x".into()], vec!["y".into()]);
        let (mut stream, mut random) =
            (Stream::new(layout, &Method::Evolving(system))?, Random::new(1));
        for x in (0..3000).map(|_| 5.0 * random.signed()) {
            stream.step(&[x], Truth::Values(&[x.max(0.0).powi(2).sin()]))?;
        }
        let (model, [own, _, plain]) = (stream.model(), stream.errors()[0].map(|own| own.rmse()));
        println!(
            "{}: RMSE {own:.3} with {} rules; plain RLS {plain:.3}",
            model.learner().name(),
            model.rule_count()
        );
    }
    Ok(())
}
