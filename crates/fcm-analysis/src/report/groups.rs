//! A comparison of groups, for reading.

use fcm_core::Scenario;
use fcm_plot::numbers::counted;
use fcm_plot::{Bar, BarChart, Block, Caption, Dot, Panel as ChartPanel, Scatter};

use super::words::{arrows, change, listed, signed};
use crate::groups::{Contrast, Group, GroupComparison, PeopleMap};
use crate::individual::LEAST_CHANGE;
use crate::mentions::Mentions;
use crate::pooling::with_edges;
use crate::sensitivity::by_size;
use crate::structure::Structure;
use crate::{Absent, Disclosure, LaggedEdge, Panel, Person, Result};

const LEVEL: f64 = 0.05;
/// A table has every difference up to the most rows, and is filled up to the fewest with the next largest.
const FEWEST_ROWS: usize = 5;
const MOST_ROWS: usize = 12;
/// More groups than this go on in a further table.
pub(super) const MOST_COLUMNS: usize = 5;
const NOT_IN_MAPS: &str = "n/a";

/// A comparison with what it takes to put it into words, tables and charts.
#[derive(Clone, Copy, Debug)]
pub struct GroupReport<'a> {
    /// What was found.
    pub comparison: &'a GroupComparison,
    /// On which maps.
    pub panel: &'a Panel,
    /// Under which scenarios.
    pub scenarios: &'a [Scenario],
    /// What an edge that someone did not draw counted as.
    pub absent: Absent,
    /// Whether people are named, and edges of very few shown.
    pub disclosure: Disclosure,
    /// If there are any, tables and charts keep to these concepts and their edges.
    pub chosen: &'a [usize],
}

/// One quantity in a table or chart.
struct Row {
    label: String,
    /// Its index among those of its kind.
    at: usize,
    contrast: Contrast,
}

impl<'a> GroupReport<'a> {
    /// Whether the groups differ.
    pub fn finding(&self) -> String {
        let GroupComparison { groups, p, explained, edges, .. } = self.comparison;
        let untested: Vec<_> =
            groups.iter().filter(|group| !group.can_be_tested()).map(|group| &group.name).collect();
        let aside = match untested.len() {
            0 => String::new(),
            _ => format!(" A group of one gets no test: {}.", listed(untested.iter(), 10)),
        };
        let verdict = match p.zip(*explained) {
            None => "The groups cannot be tested, as that takes two of at least two people.".into(),
            Some((p, share)) if p <= LEVEL => format!(
                "The groups' maps differ ({}), clearly so in {} of the {} that people drew. The groups account for {:.0}% of the \
                 variance in the weights.",
                p_in_words(p),
                differing(edges),
                counted(edges.len(), "edge"),
                100.0 * share
            ),
            Some((p, _)) => format!(
                "No difference between the groups' maps was found ({}). That does not show that there is none.",
                p_in_words(p)
            ),
        };
        verdict + &aside
    }

    /// The groups' sizes, the structure of their members' maps, and that of their `combined` ones.
    pub fn structure(&self, combined: &[Structure]) -> Vec<Block> {
        let GroupComparison { groups, structure, .. } = self.comparison;
        let row = |label: &str, cell: &dyn Fn(usize) -> String, p: Option<f64>| -> Vec<_> {
            [label.to_owned()]
                .into_iter()
                .chain((0..groups.len()).map(cell))
                .chain([p_cell(p)])
                .collect()
        };
        let mean = |label, Contrast { values, p }: &Contrast, decimals: usize| {
            row(label, &|group| format!("{:.decimals$}", values[group]), *p)
        };
        let complexity =
            |at: usize| combined[at].complexity.map_or("n/a".into(), |ratio| format!("{ratio:.2}"));
        let rows = [
            row("People", &|at| groups[at].members.len().to_string(), None),
            mean("Concepts on a person's map", &structure[0], 1),
            mean("Edges on a person's map", &structure[1], 1),
            mean("Density of a person's map", &structure[2], 3),
            row("Concepts on the group's map", &|at| combined[at].concepts.len().to_string(), None),
            row("Edges on the group's map", &|at| combined[at].edges.to_string(), None),
            row("Its density", &|at| format!("{:.3}", combined[at].density), None),
            row("Its hierarchy", &|at| format!("{:.3}", combined[at].hierarchy), None),
            row("Its complexity", &complexity, None),
        ];
        self.table("Structure", rows)
    }

    /// The edges that differ most.
    pub fn edges(&self) -> Vec<Block> {
        let cell =
            |weight: f64, _| if weight.is_nan() { NOT_IN_MAPS.into() } else { signed(weight, 2) };
        let tables = self.contrasts("Edge", &self.edge_rows(), cell);
        [vec![self.count_in_words(&self.comparison.edges, "edge")], tables].concat()
    }

    /// The concepts that differ most, in how often they are named and in their centrality.
    pub fn concepts(&self) -> Vec<Block> {
        let GroupComparison { named, centrality, .. } = self.comparison;
        let mentions = Mentions::of(self.panel).concepts;
        let rows = |all: &'a [Contrast]| {
            let is_shown = |&at: &usize| {
                self.is_chosen(at)
                    && self.disclosure.allows(mentions[at])
                    && self.spread(&all[at]) > 0.0
            };
            let row = |at: usize| Row {
                label: self.panel.concepts()[at].name.clone(),
                at,
                contrast: all[at].clone(),
            };
            self.leading((0..all.len()).filter(is_shown).map(row).collect(), self.fewest())
        };
        [
            vec![self.count_in_words(named.iter().chain(centrality), "concept measure")],
            self.contrasts("Share who name", &rows(named), |share, _| {
                format!("{:.0}%", 100.0 * share)
            }),
            self.contrasts("Mean centrality of", &rows(centrality), |mean, _| format!("{mean:.2}")),
        ]
        .concat()
    }

    /// The scenarios' changes that differ most.
    pub fn results(&self) -> Vec<Block> {
        let (map, results) = (&self.comparison.groups[0].map, &self.comparison.results);
        if results.is_empty() {
            return Vec::new();
        }
        let cell = |value: f64, at| {
            if value.is_nan() { NOT_IN_MAPS.into() } else { change(map, at, value) }
        };
        let rows = self.result_rows();
        let has_gap = rows.iter().flat_map(|row| &row.contrast.values).any(|value| value.is_nan());
        let gap = "n/a: nobody in the group has the concept or the scenario's, or its map does not settle.";
        let mut blocks = vec![self.count_in_words(results.iter().flatten(), "scenario result")];
        blocks.extend(self.contrasts("Change on the group's map", &rows, cell));
        blocks.extend(has_gap.then(|| Block::Text(gap.into())));
        blocks
    }

    /// The edges that differ most, as SVG.
    pub fn edge_chart(&self, title: String) -> String {
        self.chart(title, "weight", &self.edge_rows())
    }

    /// The scenarios' changes that differ most, as SVG.
    pub fn result_chart(&self, title: String) -> String {
        self.chart(title, "change", &self.result_rows())
    }

    /// A dot for each person.
    pub fn people_chart(&self, people: &PeopleMap, title: String) -> Scatter {
        let dot = |(person, &point): (&Person, _)| {
            let label = if self.disclosure == Disclosure::Named { person.name() } else { "" };
            Dot { point, kind: person.group, label: label.into() }
        };
        let mut dots: Vec<_> = self.panel.people().iter().zip(&people.points).map(dot).collect();
        // The order of the files would tell whose each dot is.
        dots.sort_by(|a, b| a.point[0].total_cmp(&b.point[0]));
        let note = format!(
            "Each mark is one person's map. The nearer two lie, the more alike they are. The plane shows {:.0}% of \
             the differences.",
            100.0 * people.shown
        );
        Scatter {
            caption: Caption { title, notes: vec![note] },
            kinds: self.panel.groups().to_vec(),
            dots,
        }
    }

    fn is_chosen(&self, concept: usize) -> bool {
        self.chosen.is_empty() || self.chosen.contains(&concept)
    }

    fn fewest(&self) -> usize {
        if self.chosen.is_empty() { FEWEST_ROWS } else { 3 * MOST_ROWS }
    }

    fn edge_rows(&self) -> Vec<Row> {
        let (map, mentions) = (&self.comparison.groups[0].map, Mentions::of(self.panel).edges);
        let edges = self.panel.edges().iter().zip(&self.comparison.edges).enumerate();
        let shown = edges.filter(|(at, (edge, _))| {
            (self.is_chosen(edge.from) || self.is_chosen(edge.to))
                && self.disclosure.allows(mentions[*at])
        });
        let drawers = self.drawers();
        let rows = shown.map(|(at, (edge, contrast))| {
            // Where only those who drew it count, a group's weight can be one member's.
            let mut contrast = contrast.clone();
            for (value, drawers) in contrast.values.iter_mut().zip(&drawers) {
                if self.absent == Absent::Skip && !self.disclosure.allows(drawers[at]) {
                    *value = f64::NAN;
                }
            }
            Row { label: arrows(map, [edge.from, edge.to]), at, contrast }
        });
        self.leading(rows.collect(), self.fewest())
    }

    /// Each scenario has a share of the rows.
    fn result_rows(&self) -> Vec<Row> {
        let (labels, count) = (self.comparison.groups[0].map.labels(), self.scenarios.len().max(1));
        let mentions = Mentions::of(self.panel).concepts;
        let of_scenario = |(scenario, contrasts): (&Scenario, &'a Vec<Contrast>)| {
            let mut inputs = scenario.clamps.iter().chain(&scenario.starts);
            let is_widely_run = inputs.any(|&(input, _)| self.disclosure.allows(mentions[input]));
            let is_shown = |&at: &usize| {
                let moves = contrasts[at].values.iter().any(|change| change.abs() >= LEAST_CHANGE);
                let is_free = scenario.clamps.iter().all(|&(clamped, _)| clamped != at);
                moves
                    && is_free
                    && is_widely_run
                    && self.is_chosen(at)
                    && self.disclosure.allows(mentions[at])
            };
            let row = |at| Row {
                label: format!("{}: {}", scenario.name, labels[at]),
                at,
                contrast: contrasts[at].clone(),
            };
            let fewest = self.fewest().div_ceil(count);
            let mut rows =
                self.leading((0..contrasts.len()).filter(is_shown).map(row).collect(), fewest);
            rows.truncate(MOST_ROWS.div_ceil(count).max(fewest));
            rows
        };
        self.scenarios.iter().zip(&self.comparison.results).flat_map(of_scenario).collect()
    }

    fn count_in_words<'b>(
        &self,
        all: impl IntoIterator<Item = &'b Contrast> + Clone,
        noun: &str,
    ) -> Block {
        let tested = all.clone().into_iter().filter(|contrast| contrast.p.is_some()).count();
        Block::Text(match tested {
            0 => format!("No {noun} was tested."),
            _ => format!(
                "The groups differ in {} of {}, at 5% after correcting for their number.",
                differing(all),
                counted(tested, noun)
            ),
        })
    }

    fn contrasts(
        &self,
        heading: &str,
        rows: &[Row],
        cell: impl Fn(f64, usize) -> String,
    ) -> Vec<Block> {
        let row = |Row { label, at, contrast }: &Row| {
            let values = contrast.values.iter().map(|&value| cell(value, *at));
            [label.clone()].into_iter().chain(values).chain([p_cell(contrast.p)]).collect()
        };
        self.table(heading, rows.iter().map(row))
    }

    /// Each row has its label, a cell for each group, and its p.
    fn table(&self, heading: &str, rows: impl IntoIterator<Item = Vec<String>>) -> Vec<Block> {
        let (groups, rows) = (&self.comparison.groups, Vec::from_iter(rows));
        let width = groups.len().div_ceil(groups.len().div_ceil(MOST_COLUMNS));
        let table = |(band, some): (usize, &[Group])| {
            let names = some.iter().map(|group| group.name.as_str());
            let headings: Vec<_> =
                [heading].into_iter().chain(names).chain(self.comparison.p.map(|_| "p")).collect();
            let cells = |row: &Vec<String>| {
                [&row[..1], &row[1 + band * width..][..some.len()], &row[row.len() - 1..]].concat()
            };
            Block::table(&headings, 1..headings.len(), rows.iter().map(cells))
        };
        groups.chunks(width).enumerate().map(table).collect()
    }

    /// The surest differences first, and then the largest among the groups that were tested.
    fn leading(&self, mut rows: Vec<Row>, fewest: usize) -> Vec<Row> {
        let p = |row: &Row| row.contrast.p.filter(|&p| p < 0.5).unwrap_or(1.0);
        rows.sort_by(|a, b| {
            p(a).total_cmp(&p(b)).then(by_size(self.spread(&a.contrast), self.spread(&b.contrast)))
        });
        rows.truncate(differing(rows.iter().map(|row| &row.contrast)).min(MOST_ROWS).max(fewest));
        rows
    }

    fn spread(&self, contrast: &Contrast) -> f64 {
        let GroupComparison { groups, p, .. } = self.comparison;
        let counted = contrast
            .values
            .iter()
            .zip(groups)
            .filter(|(_, group)| p.is_none() || group.can_be_tested());
        let values = counted.map(|(&value, _)| value);
        values.clone().fold(f64::NAN, f64::max) - values.fold(f64::NAN, f64::min)
    }

    /// For each group, how many of its members drew each edge.
    fn drawers(&self) -> Vec<Vec<usize>> {
        let groups = 0..self.comparison.groups.len();
        groups
            .map(|group| Mentions::among(self.panel, |person| person.group == group).edges)
            .collect()
    }

    /// The groups, each with just those edges on its map that may be shown.
    pub(super) fn with_shown_edges(&self) -> Result<Vec<Group>> {
        let shown = |(group, drawers): (&Group, Vec<usize>)| {
            let is_shown = |lag, from, to| {
                let edge = self.panel.edges().binary_search(&LaggedEdge { lag, from, to });
                edge.is_ok_and(|edge| self.disclosure.allows(drawers[edge]))
            };
            Ok(Group { map: with_edges(&group.map, is_shown)?, ..group.clone() })
        };
        self.comparison.groups.iter().zip(self.drawers()).map(shown).collect()
    }

    fn chart(&self, title: String, what: &str, rows: &[Row]) -> String {
        let panel = |(at, group): (usize, &Group)| {
            let bar = |row: &Row| match row.contrast.values[at] {
                value if value.is_nan() => Bar::Remark(NOT_IN_MAPS.into()),
                value => Bar::Value(value),
            };
            let subtitle = format!("{what}; {}", counted(group.members.len(), "map"));
            ChartPanel::new(&group.name, subtitle, rows.iter().map(bar).collect())
        };
        let label =
            |row: &Row| format!("{}{}", if differs(&row.contrast) { "* " } else { "" }, row.label);
        let note = match rows.iter().any(|row| differs(&row.contrast)) {
            true => "* The groups differ at 5%, after correcting for the number of tests.",
            false => "These are the largest differences. None is shown to be more than chance.",
        };
        let chart = BarChart {
            caption: Caption { title, notes: vec![note.into()] },
            labels: rows.iter().map(label).collect(),
            panels: self.comparison.groups.iter().enumerate().map(panel).collect(),
        };
        chart.to_compact_svg()
    }
}

/// The panel with its small groups joined, so that none has fewer than [`Disclosure::FEWEST`] people. To leave
/// such a group out would not do, as its map follows from the others' and the combined one.
pub(super) fn with_small_groups_joined(panel: &Panel) -> Result<Panel> {
    let size = |group: usize| panel.people().iter().filter(|person| person.group == group).count();
    let groups = 0..panel.groups().len();
    let (large, small): (Vec<_>, Vec<_>) =
        groups.partition(|&group| size(group) >= Disclosure::FEWEST);
    let few: usize = small.iter().map(|&group| size(group)).sum();
    let host = large
        .into_iter()
        .min_by_key(|&group| size(group))
        .filter(|_| (1..Disclosure::FEWEST).contains(&few));
    let joined = host
        .map_or("All smaller groups".into(), |host| format!("{} and others", panel.groups()[host]));
    let name = |person: &Person| match small.contains(&person.group) || host == Some(person.group) {
        true => joined.clone(),
        false => panel.groups()[person.group].clone(),
    };
    let mut joined = panel.clone();
    joined.set_groups(&panel.people().iter().map(name).collect::<Vec<_>>())?;
    Ok(joined)
}

fn differs(contrast: &Contrast) -> bool {
    contrast.p.is_some_and(|p| p <= LEVEL)
}

fn differing<'a>(all: impl IntoIterator<Item = &'a Contrast>) -> usize {
    all.into_iter().filter(|contrast| differs(contrast)).count()
}

fn p_cell(p: Option<f64>) -> String {
    p.map_or(String::new(), |p| if p < 0.001 { "<0.001".into() } else { format!("{p:.3}") })
}

fn p_in_words(p: f64) -> String {
    if p < 0.001 { "p < 0.001".into() } else { format!("p = {p:.3}") }
}
