//! What a reader could misunderstand about a batch, said once however many runs it has.

use fcm_core::{Outcome, Run, Scenario, Simulator};

pub(super) struct Remarks<'a> {
    simulator: &'a Simulator<'a>,
    runs: usize,
    undecided: usize,
    /// The first clamp, as `(concept, level)`, that is positive and yet below its baseline.
    lowering: Option<(usize, f64)>,
    /// The first clamp that the activation itself could never reach.
    out_of_range: Option<(usize, f64)>,
}

impl<'a> Remarks<'a> {
    pub(super) fn new(simulator: &'a Simulator<'a>) -> Self {
        let mut remarks =
            Self { simulator, runs: 0, undecided: 0, lowering: None, out_of_range: None };
        remarks.observe(&Scenario::default(), simulator.baseline());
        remarks
    }

    pub(super) fn observe(&mut self, scenario: &Scenario, run: &Run) {
        self.runs += 1;
        self.undecided += usize::from(run.outcome == Outcome::Undecided);
        let settings = self.simulator.settings();
        let least = settings.activation.range().0;
        for &(concept, level) in &scenario.clamps {
            let scaling = self.simulator.map().concepts()[concept].scaling;
            if level < scaling.to_user(least) {
                self.out_of_range.get_or_insert((concept, level));
            }
            // It is Mental Modeler's slider, shown as + and -, that invites this mistake.
            let is_below = 0.0 < level && level < self.simulator.baseline().state[concept];
            if is_below && !settings.conventions.clamp_at_start {
                self.lowering.get_or_insert((concept, level));
            }
        }
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let (simulator, mut notes) = (self.simulator, Vec::new());
        let labels = simulator.map().labels();
        if simulator.is_nudged() {
            notes.push(
                "the default start is an unstable fixed point, so runs began a small nudge away from \
                 it; another --seed may end elsewhere, and --start sets the start yourself"
                    .to_owned(),
            );
        }
        if let Some((concept, level)) = self.lowering {
            notes.push(format!(
                "a clamp is a level, not a change: {level} lowers {:?} from its baseline of {:.2}",
                labels[concept],
                simulator.baseline().state[concept]
            ));
        }
        if let Some((concept, level)) = self.out_of_range {
            notes.push(format!(
                "{:?} is clamped at {level}, below anything that {} can give",
                labels[concept],
                simulator.settings().activation.named().name
            ));
        }
        if self.undecided > 0 {
            notes.push(format!(
                "{} of {} did not settle, so the last state is no equilibrium; \
                 try a larger --max-steps or a smaller --lambda",
                self.undecided,
                crate::text::counted(self.runs, "run")
            ));
        }
        notes
    }
}
