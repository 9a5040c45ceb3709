//! Draws the people, weights and starts of each sample.

use fcm_core::{Concept, Map, Settings};
use fcm_data::Random;

use super::{Distribution, Uncertainty};
use crate::panel::{CENTRE, Parts};
use crate::pooling::{Pool, Vote};
use crate::{Absent, Panel, Variant};

pub(super) struct Sampler<'a> {
    pub(super) plan: &'a Uncertainty,
    pub(super) panel: &'a Panel,
    pub(super) map: &'a Map,
    pub(super) settings: &'a Settings,
    pub(super) pool: Pool,
    pub(super) shares: Vec<f64>,
    pub(super) has_triangles: bool,
    /// Each edge of the combined map, if all samples have the same people.
    pub(super) pooled: Option<Vec<Parts>>,
}

impl Sampler<'_> {
    pub(super) fn fill(&self, number: usize, variant: &mut Variant) {
        let (plan, random) =
            (self.plan, &mut Random::branch(self.settings.conventions.seed, number as u64));
        let mut weights = self.shares.clone();
        if plan.varies_people {
            weights.fill(0.0);
            (0..weights.len())
                .map(|_| random.below(self.shares.len()))
                .for_each(|person| weights[person] += self.shares[person]);
        }
        let total = weights.iter().sum();
        let edges = variant.weights.iter_mut().enumerate();
        match (&self.pooled, plan.varies_weights) {
            (_, true) if plan.distribution == Distribution::Empirical => {
                edges.for_each(|(edge, weight)| {
                    *weight = self.empirical(edge, &weights, total, random)
                });
            }
            (Some(pooled), true) => {
                edges
                    .zip(pooled)
                    .for_each(|((_, weight), &parts)| *weight = self.weight(parts, random));
            }
            (_, false) if self.panel.is_crisp() => {
                edges.for_each(|(edge, weight)| {
                    *weight = self.pool.part(edge, CENTRE, &weights, total)
                });
            }
            _ => edges.for_each(|(edge, weight)| {
                *weight = self.weight(self.pool.parts(edge, &weights, total), random)
            }),
        }
        if plan.varies_starts {
            variant.starts.extend(
                self.map.concepts().iter().map(|concept| self.start(concept, random)).enumerate(),
            );
        }
    }

    fn start(&self, Concept { scaling, .. }: &Concept, random: &mut Random) -> f64 {
        let ((low, high), start) =
            (self.settings.activation.range(), self.settings.conventions.start);
        let centre = start.map_or(low.midpoint(high), |start| scaling.to_activation(start));
        scaling.to_user(self.around(centre, [low.min(centre), high.max(centre)], random))
    }

    /// The weight that a random person gave an edge.
    fn empirical(&self, edge: usize, weights: &[f64], total: f64, random: &mut Random) -> f64 {
        let votes = self.pool.centres(edge);
        let drawn = || votes.iter().map(|vote| weights[vote.person]).sum();
        let total = if self.plan.pooling.absent == Absent::Zero { total } else { drawn() };
        let mut left = random.uniform() * total;
        let is_chosen = |vote: &&Vote| {
            left -= weights[vote.person];
            left < 0.0
        };
        let Some(vote) = votes.iter().find(is_chosen) else { return 0.0 };
        let edges = &self.panel.people()[vote.person].edges;
        let (_, parts) = edges[edges.partition_point(|&(other, _)| other < edge)];
        self.within(parts, random)
    }

    #[inline(always)]
    fn weight(&self, parts @ [low, centre, high]: Parts, random: &mut Random) -> f64 {
        let limit = if centre.abs() > 1.0 { 1.0 + centre.abs() + self.plan.spread } else { 1.0 };
        match low < high || centre == 0.0 || !self.plan.varies_weights {
            true => self.within(parts, random),
            false => self.around(centre, [-limit, limit], random),
        }
    }

    fn within(&self, parts @ [low, _, high]: Parts, random: &mut Random) -> f64 {
        match self.has_triangles || self.plan.distribution == Distribution::Triangular {
            true => triangle(parts, random),
            false => low + (high - low) * random.uniform(),
        }
    }

    #[inline(always)]
    fn around(&self, centre: f64, [least, most]: [f64; 2], random: &mut Random) -> f64 {
        let (low, high) =
            ((centre - self.plan.spread).max(least), (centre + self.plan.spread).min(most));
        match self.plan.distribution {
            Distribution::Triangular => triangle([low, centre, high], random),
            Distribution::Beta => {
                let (mean, deviation) =
                    ((centre - least) / (most - least), self.plan.spread / (most - least));
                // No distribution with this mean has a variance of m (1 - m) or more.
                let size = (mean * (1.0 - mean) / deviation.powi(2) - 1.0).max(0.1);
                random
                    .beta(mean * size, (1.0 - mean) * size)
                    .map_or(centre, |share| least + (most - least) * share)
            }
            _ => low + (high - low) * random.uniform(),
        }
    }
}

fn triangle([low, mode, high]: Parts, random: &mut Random) -> f64 {
    match random.uniform() * (high - low) {
        at if at < mode - low => low + (at * (mode - low)).sqrt(),
        at => high - ((high - low - at) * (high - mode)).sqrt(),
    }
}
