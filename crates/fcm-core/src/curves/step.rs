//! The step of a map whose edges bend.

use std::sync::Arc;

use super::{CurvedEdge, Curves};
use crate::activation::BoundActivation;
use crate::error::check_len;
use crate::rule::Lowering;
use crate::{Error, Map, Result, Settings};

/// `a' = phi * f(gain * (curves + outside causes) + memory * a + b) + (1 - phi) * a0`, in activation
/// units, with the rule's [`Lowering`]. As with weights, causes that stand at the rule's `shift` add
/// nothing: the curves count from their value there. An [`Engine`](crate::Engine) takes this step by itself.
#[derive(Clone, Debug)]
pub struct CurvedStep {
    pub(crate) curves: Arc<Curves>,
    pub(crate) lowering: Lowering,
    pub(crate) bias: Vec<f64>,
    pub(crate) activation: BoundActivation,
}

impl CurvedStep {
    /// The step of a map, or `None` if its edges are straight.
    ///
    /// # Errors
    /// A setting that is out of range, or that only weights give a meaning to.
    pub fn of(map: &Map, settings: &Settings) -> Result<Option<Self>> {
        let Some(curves) = map.shared_curves() else { return Ok(None) };
        let lowering = Self::lowering(settings, curves.lags)?;
        let Lowering { gain, shift, constant, .. } = lowering;
        let each = map.concepts().iter().zip(&curves.responses);
        let bias = each
            .map(|(concept, response)| concept.bias + constant - gain * response.input(|_| shift))
            .collect();
        let incoming = vec![1.0; map.size()];
        let activation = BoundActivation::new(&settings.activation, map.concepts(), &incoming)?;
        Ok(Some(Self { curves: Arc::clone(curves), lowering, bias, activation }))
    }

    /// The rule's coefficients, if curves can run under these settings.
    fn lowering(settings: &Settings, lags: usize) -> Result<Lowering> {
        settings.check()?;
        let Settings { rule, activation, conventions } = settings;
        let refusal = |what: String| Err(Error::NeedsWeights(what));
        if conventions.weight_threshold > 0.0 {
            return refusal("a weight threshold".into());
        }
        let fitted = |incoming| activation.for_concept(&Default::default(), incoming);
        if fitted(1.0).is_some() || fitted(2.0).is_some() {
            return refusal(format!("the activation {}", activation.named().name));
        }
        Lowering::of(rule.as_ref(), lags)?
            .map_or_else(|| refusal(format!("the rule {}", rule.named().name)), Ok)
    }

    /// The state of row `row` of a run that began in `start` at row 0. `past` has one state for each
    /// lag, end to end, the newest first.
    ///
    /// # Errors
    /// If `past` or `start` has another length.
    pub fn advance(&self, past: &[f64], start: &[f64], row: usize) -> Result<Vec<f64>> {
        let (size, phi) = (self.bias.len(), self.lowering.phi);
        check_len("past values", size * self.curves.lags, past.len())?;
        check_len("start values", size, start.len())?;
        let mut next = vec![0.0; size];
        self.raw_inputs(past, row, &mut next);
        self.activation.apply_to_state(&mut next);
        next.iter_mut().zip(start).for_each(|(next, a0)| *next = phi * *next + (1.0 - phi) * a0);
        Ok(next)
    }

    /// One concept's next value, had it started at its mean. `value` gives a concept's activation at a lag
    /// from 1. Outside causes act only if a `row` is given. `None` if there is no such concept, or the
    /// activation couples concepts.
    pub fn response(
        &self,
        concept: usize,
        row: Option<usize>,
        value: impl Fn(usize, usize) -> f64,
    ) -> Option<f64> {
        let response = self.curves.responses.get(concept)?;
        let Lowering { gain, memory, phi, .. } = self.lowering;
        let outside = self.curves.period.zip(row);
        let outside = outside.map_or(0.0, |(period, row)| response.outside_input(period, row));
        let input = response.input(|edge| value(edge.from, edge.lag)) + outside;
        let next = &mut [gain * input + memory * value(concept, 1) + self.bias[concept]];
        let activation = self.activation.of(concept);
        (!activation.couples_concepts()).then(|| {
            activation.apply(next);
            phi * next[0] + (1.0 - phi) * response.seen.mean
        })
    }

    /// Both slices have a row of equally many runs for each concept, and `past` has those for each lag.
    pub(crate) fn raw_inputs(&self, past: &[f64], row: usize, raws: &mut [f64]) {
        let (size, Lowering { gain, memory, .. }) = (self.bias.len(), self.lowering);
        let width = raws.len() / size;
        for (to, (response, raws)) in
            self.curves.responses.iter().zip(raws.chunks_mut(width)).enumerate()
        {
            let outside =
                self.curves.period.map_or(0.0, |steps| response.outside_input(steps, row));
            for (lane, raw) in raws.iter_mut().enumerate() {
                let cause =
                    |edge: &CurvedEdge| past[((edge.lag - 1) * size + edge.from) * width + lane];
                *raw = gain * (response.input(cause) + outside)
                    + memory * past[to * width + lane]
                    + self.bias[to];
            }
        }
    }
}
