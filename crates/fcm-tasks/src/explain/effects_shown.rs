//! A model's effects in tables and plots for people.

use fcm_data::pipeline::DatePart;
use fcm_plot::numbers::{fixed, significant};
use fcm_plot::{Block, Caption, Effect, EffectChart, Panel, ResultTable, Style, Values, cells};

use super::{Effects, FeatureCurve, FeatureValues, PairSurface, Points};
use crate::present::title;

const MOST_CURVES: usize = 9;
const MOST_SURFACES: usize = 6;
/// A line of a table gives a curve at so many values, and a plot has so many levels.
const VALUES_IN_A_LINE: usize = 5;
const LEVELS_IN_A_LINE: usize = 7;
const LEVELS_IN_A_PLOT: usize = 12;
/// Far outliers are left out of a curve if it has this share of its reach without them.
const USUAL_REACH: f64 = 0.75;
/// A plot has room for so many letters of a level's name.
const LONG_NAME: usize = 14;

impl Effects {
    /// For people: the first curves at a few values, the strong pairs, and the strongest rules.
    pub fn blocks(&self) -> Vec<Block> {
        let all = self.curves.iter().flat_map(|curve| curve.shown(2).1);
        let largest = all.fold(1e-12, |most: f64, effect| most.max(effect.abs()));
        let decimals = (2.0 - largest.log10().floor()).clamp(0.0, 12.0) as u32;
        let curves = self
            .curves
            .iter()
            .take(MOST_CURVES)
            .map(|curve| cells![&curve.at.name, curve.in_words(decimals)]);
        let mut blocks = vec![
            Block::Heading(format!(
                "What each column adds to {}, whose mean is {}:",
                self.score,
                fixed(self.base, decimals, "")
            )),
            Block::Table(ResultTable::from_rows(["Column", "Effect at each value"], curves)),
        ];
        let parts =
            self.surfaces.iter().take(MOST_SURFACES).map(|surface| (surface.name(), surface.share));
        let mut parts: Vec<_> = [("The columns' curves".to_owned(), self.curves_share)]
            .into_iter()
            .chain(parts)
            .collect();
        let rest = 1.0 - parts.iter().map(|(_, share)| share).sum::<f64>();
        parts.extend((rest >= 5e-4).then(|| ("Other joint effects".into(), rest)));
        let shares = ResultTable::from_rows(
            ["Part of the model", "Share"],
            parts.into_iter().map(|(part, share)| cells![part, share]),
        );
        blocks.push(Block::Table(shares.styled([Style::Label, Style::Percent(1)])));
        if !self.strongest.is_empty() {
            let rules = self.strongest.iter().map(|rule| {
                cells![
                    signed(rule.value),
                    rule.support,
                    format!("IF {}", rule.conditions.join(" AND "))
                ]
            });
            let rules = ResultTable::from_rows(["Adds", "Rows", "Strongest rules"], rules);
            blocks.push(Block::Table(rules.styled([
                Style::Figures,
                Style::Percent(1),
                Style::Label,
            ])));
        }
        blocks
    }

    /// The first curves and surfaces. `source` names the model in the title.
    pub fn chart(&self, source: &str) -> EffectChart {
        let percent = |share: f64| fixed(100.0 * share, 0, "");
        let surfaces = &self.surfaces[..self.surfaces.len().min(MOST_SURFACES)];
        let mut notes = vec![format!(
            "What each column adds to {}, from its mean of {}. Each panel has its own scale. The curves hold {}% of the model's variance.",
            self.score,
            significant(self.base),
            percent(self.curves_share)
        )];
        notes.extend((!surfaces.is_empty()).then(|| {
            let share = percent(surfaces.iter().map(|surface| surface.share).sum());
            format!("A surface is what a pair adds beyond its curves: blue raises, and orange lowers. They hold another {share}%.")
        }));
        notes.extend((self.curves.len() > MOST_CURVES).then(|| {
            format!("The first {MOST_CURVES} of {} curves are drawn.", self.curves.len())
        }));
        let curves = self.curves.iter().take(MOST_CURVES).map(FeatureCurve::panel);
        EffectChart {
            caption: Caption {
                title: title(&format!("Effects on {}", self.output), source),
                notes,
            },
            panels: curves.chain(surfaces.iter().map(PairSurface::panel)).collect(),
        }
    }
}

impl FeatureCurve {
    /// How far its effects lie apart at these points.
    fn reach(&self, points: &[usize]) -> f64 {
        let effects = || points.iter().map(|&at| self.effects[at]);
        effects().fold(f64::MIN, f64::max) - effects().fold(f64::MAX, f64::min)
    }

    /// Its points, without outliers that add little, or the `most` levels with the lowest and the highest effects.
    fn shown(&self, most: usize) -> (Values, Vec<f64>) {
        let mut kept: Vec<_> = (0..self.effects.len()).collect();
        match (&self.at.values, self.usual) {
            (Points::Numbers(values) | Points::Dates(values), Some([low, high])) => {
                let usual: Vec<_> =
                    kept.iter().copied().filter(|&at| (low..=high).contains(&values[at])).collect();
                if self.reach(&usual) >= USUAL_REACH * self.reach(&kept) {
                    kept = usual;
                }
            }
            (Points::Levels(levels), _) if levels.len() > most || *levels != DatePart::WEEKDAYS => {
                kept.sort_by(|&a, &b| self.effects[b].total_cmp(&self.effects[a]));
                kept.drain(
                    most.div_ceil(2).min(kept.len())
                        ..kept.len().saturating_sub(most / 2).max(most.div_ceil(2).min(kept.len())),
                );
            }
            _ => {}
        }
        (self.at.picked(&kept), kept.iter().map(|&at| self.effects[at]).collect())
    }

    fn in_words(&self, decimals: u32) -> String {
        let (values, effects) = self.shown(LEVELS_IN_A_LINE);
        let rest = self.effects.len() - effects.len();
        let mut points: Vec<_> = match &told_apart(values.clone()) {
            Values::Levels(levels) => levels.iter().cloned().zip(effects).collect(),
            Values::Numbers(numbers) => sampled(numbers, &effects, VALUES_IN_A_LINE)
                .map(|(at, effect)| (at.to_string(), effect))
                .collect(),
            Values::Labelled(years, label) => {
                sampled(years, &effects, 3).map(|(at, effect)| (label(at), effect)).collect()
            }
        };
        points.extend(self.blank.map(|effect| ("blank".into(), effect)));
        let points: Vec<_> = points
            .into_iter()
            .map(|(value, effect)| format!("{value}: {}", fixed(effect, decimals, "+")))
            .collect();
        let rest = (rest > 0 && matches!(values, Values::Levels(_)))
            .then(|| format!("   and {rest} between"));
        points.join("   ") + &rest.unwrap_or_default()
    }

    fn panel(&self) -> Panel<Effect> {
        let (values, effects) = self.shown(LEVELS_IN_A_PLOT);
        let subtitle = match (&values, self.blank) {
            (Values::Levels(shown), _) if shown.len() < self.effects.len() => {
                format!("the highest and lowest of {} categories", self.effects.len())
            }
            (_, blank) => {
                let blank = blank.map(|effect| format!("a blank adds {}", signed(effect)));
                let cut =
                    (effects.len() < self.effects.len()).then(|| "without far outliers".to_owned());
                blank.into_iter().chain(cut).collect::<Vec<_>>().join("; ")
            }
        };
        Panel::new(&self.at.name, subtitle, vec![Effect::Curve(told_apart(values), effects)])
    }
}

impl PairSurface {
    fn name(&self) -> String {
        format!("{} with {}", self.features[0].name, self.features[1].name)
    }

    fn panel(&self) -> Panel<Effect> {
        let sizes = [self.effects.len(), self.effects.first().map_or(0, Vec::len)];
        let kept = [0, 1].map(|side| match self.features[side].values {
            Points::Levels(_) => Vec::from_iter(0..sizes[side].min([LEVELS_IN_A_PLOT, 7][side])),
            _ => Vec::from_iter(0..sizes[side]),
        });
        let effects: Vec<Vec<_>> = kept[0]
            .iter()
            .map(|&row| kept[1].iter().map(|&at| self.effects[row][at]).collect())
            .collect();
        let most = effects.iter().flatten().fold(0.0, |most: f64, effect| most.max(effect.abs()));
        let subtitle = format!(
            "{}% of the model; full colour is ±{}",
            fixed(100.0 * self.share, 1, ""),
            significant(most)
        );
        let inputs = [0, 1].map(|side| {
            (self.features[side].name.clone(), told_apart(self.features[side].picked(&kept[side])))
        });
        Panel::new(self.name(), subtitle, vec![Effect::Surface(inputs, effects)])
    }
}

impl FeatureValues {
    fn picked(&self, kept: &[usize]) -> Values {
        let numbers = |all: &[f64]| kept.iter().map(|&at| all[at]).collect();
        match &self.values {
            Points::Numbers(all) => Values::Numbers(numbers(all)),
            Points::Dates(all) => Values::Labelled(numbers(all), DatePart::day_of_trend),
            Points::Levels(all) => Values::Levels(kept.iter().map(|&at| all[at].clone()).collect()),
        }
    }
}

/// Without the words with which all levels begin, if those make the names long.
fn told_apart(values: Values) -> Values {
    let Values::Levels(names) = &values else { return values };
    let [first, _, ..] = &names[..] else { return values };
    let starts = first.match_indices([' ', '_', '-', '/']).map(|(at, _)| &first[..=at]);
    let shared = starts
        .take_while(|start| {
            names.iter().all(|name| name.len() > start.len() && name.starts_with(start))
        })
        .last();
    match shared.filter(|_| names.iter().any(|name| name.chars().count() > LONG_NAME)) {
        Some(start) => {
            Values::Levels(names.iter().map(|name| format!("…{}", &name[start.len()..])).collect())
        }
        None => values,
    }
}

/// Up to `count` of a curve's points, nearest to equal steps from its first to its last.
fn sampled<'a>(
    values: &'a [f64],
    effects: &'a [f64],
    count: usize,
) -> impl Iterator<Item = (f64, f64)> + 'a {
    let nearest = |step: usize| {
        let wanted =
            values.first()? + (values.last()? - values[0]) * (step as f64 / (count - 1) as f64);
        (0..values.len())
            .min_by(|&a, &b| (values[a] - wanted).abs().total_cmp(&(values[b] - wanted).abs()))
    };
    let mut picked: Vec<_> = (0..count).filter_map(nearest).collect();
    picked.dedup();
    picked.into_iter().map(|at| (values[at], effects[at]))
}

fn signed(value: f64) -> String {
    format!("{}{}", if value > 0.0 { "+" } else { "" }, significant(value))
}
