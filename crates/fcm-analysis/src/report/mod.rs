//! Results as words, tables and charts, and all of them on one page.

mod drawing;
mod groups;
mod methods;
mod people;
mod results;
mod scenarios;
mod shape;
mod words;

pub use drawing::Drawing;
use fcm_core::{Map, Scenario, Settings};
use fcm_data::observer::{Watch, part, unwatched};
use fcm_plot::numbers::counted;
use fcm_plot::{Block, Page};
pub use groups::GroupReport;
pub use methods::{InputFile, Provenance};
pub use people::{accumulation_chart, accumulation_in_words, agreement, edge_counts, tally};
pub use results::{changing_most, estimate, estimate_chart, sensitivity, sweep_chart};
pub use scenarios::ranking;
pub use shape::{loops, paths, structure};

use crate::agreement::Agreement;
use crate::error::check_limit;
use crate::groups::{Group, GroupTest, PeopleMap};
use crate::structure::Structure;
use crate::uncertainty::{Estimate, Uncertainty};
use crate::{Disclosure, Error, Panel, Result, thinned, walks};

/// The most scenarios on one page.
pub const MAX_SCENARIOS: usize = 20;
const MOST_CONCEPTS: usize = 20;
const MOST_GROUP_MAPS: usize = 8;

/// What a report is made from.
#[derive(Clone, Debug)]
pub struct StudyReport<'a> {
    /// Its heading.
    pub title: String,
    /// The maps. If they are in groups, those are compared.
    pub panel: &'a Panel,
    /// The groups that the panel was narrowed to, if it was.
    pub only: &'a [String],
    /// How the map is drawn. Its chosen concepts are also those of the charts.
    pub drawing: &'a Drawing,
    /// How the maps run.
    pub settings: &'a Settings,
    /// There may be none.
    pub scenarios: &'a [Scenario],
    /// How the maps are combined, and the intervals drawn.
    pub uncertainty: Uncertainty,
    /// How often people are shuffled among the groups.
    pub permutations: usize,
    /// The concept whose result is traced. See [`Sensitivity::of`](crate::sensitivity::Sensitivity::of).
    pub target: Option<usize>,
    /// As in [`PreferenceScore::of`](crate::preference::PreferenceScore::of).
    pub preferred: &'a [(usize, f64)],
    /// Whether it may tell of single people.
    pub disclosure: Disclosure,
    /// For the section on methods.
    pub provenance: &'a Provenance,
}

/// The part on groups.
#[derive(Default)]
struct GroupSection {
    finding: Option<String>,
    blocks: Vec<Block>,
}

impl StudyReport<'_> {
    /// Runs every analysis, and gives the page.
    ///
    /// # Errors
    /// For more than [`MAX_SCENARIOS`], [`Error::SmallGroup`], or as [`Uncertainty::run`] and [`GroupTest::run`] fail.
    pub fn page(&self) -> Result<Page> {
        self.page_watched(unwatched())
    }

    /// As [`page`](Self::page), with an observer.
    ///
    /// # Errors
    /// Also [`Cancelled`](crate::Error::Cancelled).
    pub fn page_watched(&self, watch: Watch<'_>) -> Result<Page> {
        let Self { panel, settings, scenarios, uncertainty, .. } = *self;
        check_limit("scenarios in a report", scenarios.len(), MAX_SCENARIOS)?;
        self.check_disclosure()?;
        let map = &thinned(
            &panel.aggregate(uncertainty.pooling)?,
            settings.conventions.weight_threshold,
        )?;
        let estimates =
            uncertainty.run_watched(panel, settings, scenarios, &mut part(watch, 0.0..0.5))?;
        let estimates: Vec<_> = estimates.into_iter().map(Estimate::withholding).collect();
        let groups = self.groups(&mut part(watch, 0.5..0.55))?;
        let (heading, has_comparison) =
            (|text: &str| Block::Heading(text.into()), !groups.blocks.is_empty());

        let mut blocks = vec![Block::Text(self.introduction(map))];
        let headlines = scenarios
            .iter()
            .zip(&estimates)
            .map(|(scenario, found)| scenarios::headline(map, scenario, found));
        blocks.extend(headlines.chain(groups.finding).map(Block::Finding));
        let caveat = uncertainty.caveat(panel).filter(|_| !scenarios.is_empty());
        blocks.extend(caveat.map(|caveat| Block::Text(format!("Take care: {caveat}."))));
        let compared = self.scenarios_compared(map, &estimates);
        blocks.extend((!compared.is_empty()).then(|| heading("The scenarios compared")));
        blocks.extend(compared);
        blocks.push(heading(if panel.people().len() == 1 {
            "The map"
        } else {
            "The combined map"
        }));
        blocks.push(self.map_figure(map)?);
        let mut shape = structure(map, &Structure::of(map)?, MOST_CONCEPTS);
        shape.extend(loops(map, &walks::loops(map)?));
        blocks.push(Block::Folded("Structure and feedback loops".into(), shape));
        if scenarios.is_empty() {
            blocks.push(self.drivers(map, &Scenario::default(), &mut part(watch, 0.55..0.95))?);
        }
        blocks.extend(self.convergence(map)?);
        blocks.extend(self.scenario_sections(map, &estimates, &mut part(watch, 0.55..0.95))?);
        blocks.extend(groups.blocks);
        blocks.extend(self.disagreement(map)?);
        blocks.push(heading("Methods"));
        blocks.extend(self.methods(has_comparison));
        Ok(Page { title: self.title.clone(), blocks })
    }

    /// Small groups can be joined, but not where one of them makes up the combined map, or a fixed share of it.
    fn check_disclosure(&self) -> Result<()> {
        let panel = self.panel;
        let small = panel.groups().iter().find(|group| !self.may_name(group));
        match small
            .filter(|_| panel.are_groups_equal || !self.disclosure.allows(panel.people().len()))
        {
            Some(group) => Err(Error::SmallGroup(group.clone())),
            None => Ok(()),
        }
    }

    fn may_name(&self, group: &String) -> bool {
        let members =
            self.panel.people().iter().filter(|person| self.panel.group_of(person) == Some(group));
        self.disclosure.allows(members.count())
    }

    fn introduction(&self, map: &Map) -> String {
        let edges = map.lags().iter().map(|weights| weights.pairs().len()).sum();
        let size = format!("{} and {}", counted(map.size(), "concept"), counted(edges, "edge"));
        let source = match self.panel.people().len() {
            1 => format!("One map, with {size}."),
            count => format!("{count} maps were combined into one, with {size}."),
        };
        let selection = match self.only {
            [] => String::new(),
            groups if self.panel.groups().iter().all(|name| self.may_name(name)) => {
                format!(" Only these groups count: {}.", groups.join(", "))
            }
            _ => " Only some of the groups count.".into(),
        };
        format!(
            "{source}{selection} The results follow from what the maps say; they are no measurement or forecast. A change is \
             where a concept ends under a scenario, minus where it ends without. Compare changes by their direction \
             and relative size."
        )
    }

    fn map_figure(&self, map: &Map) -> Result<Block> {
        let clamps = self.scenarios.iter().flat_map(|scenario| &scenario.clamps);
        let mut drawing = Drawing {
            marked: clamps.map(|&(concept, _)| concept).collect(),
            ..self.drawing.clone()
        };
        drawing.marked.sort_unstable();
        drawing.marked.dedup();
        let marking = if drawing.marked.is_empty() {
            ""
        } else {
            "Concepts with a heavy border are clamped. "
        };
        drawing.note = format!("{marking}On a screen, point at a concept to see its edges.");
        Ok(Block::Figure(drawing.network(map, Some(self.panel), String::new())?.to_svg()))
    }

    fn groups(&self, watch: Watch<'_>) -> Result<GroupSection> {
        let Self { settings, scenarios, disclosure, permutations, .. } = *self;
        if self.panel.groups().len() < 2 {
            return Ok(GroupSection::default());
        }
        let panel = &match disclosure {
            Disclosure::Anonymous => groups::with_small_groups_joined(self.panel)?,
            Disclosure::Named => self.panel.clone(),
        };
        if panel.groups().len() < 2 {
            let finding =
                "The groups are not compared, as that would describe fewer than three people.";
            return Ok(GroupSection { finding: Some(finding.into()), blocks: Vec::new() });
        }
        let test = GroupTest { permutations, pooling: self.uncertainty.pooling };
        let comparison = &test.run_watched(panel, settings, scenarios, watch)?;
        let report = GroupReport {
            comparison,
            panel,
            scenarios,
            disclosure,
            absent: test.pooling.absent,
            chosen: &self.drawing.chosen,
        };
        let mut blocks = vec![Block::Heading("How the groups differ".into())];
        if panel.groups() != self.panel.groups() {
            blocks.push(Block::Text("Groups of fewer than three were joined with others.".into()));
        }
        let structures =
            comparison.groups.iter().map(Group::structure).collect::<Result<Vec<_>>>()?;
        let tables = [report.structure(&structures), report.edges(), report.results()].concat();
        match comparison.groups.len() > groups::MOST_COLUMNS {
            true => blocks.push(Block::Folded("Structure, edges and results".into(), tables)),
            false => blocks.extend(tables),
        }
        blocks.push(Block::Figure(
            report.people_chart(&PeopleMap::of(panel)?, "People by similarity".into()).to_svg(),
        ));
        blocks.push(Block::Folded("Concepts".into(), report.concepts()));
        let (mut drawn, mut drawing) = (report.with_shown_edges()?, self.drawing.clone());
        drawn.truncate(MOST_GROUP_MAPS);
        if disclosure == Disclosure::Anonymous {
            drawing.note =
                "Only edges that three or more of the group drew are shown and counted here."
                    .into();
        }
        let maps = drawing
            .group_networks(&drawn, panel)?
            .into_iter()
            .map(|map| Block::Figure(map.to_svg()));
        let heading = if drawn.len() < comparison.groups.len() {
            "The first groups' maps"
        } else {
            "Each group's map"
        };
        blocks.push(Block::Folded(heading.into(), maps.collect()));
        Ok(GroupSection { finding: Some(report.finding()), blocks })
    }

    fn disagreement(&self, map: &Map) -> Result<Vec<Block>> {
        let (panel, count) = (self.panel, self.panel.people().len());
        if count == 1 || !self.disclosure.allows(count) {
            return Ok(Vec::new());
        }
        let mut blocks = vec![
            Block::Heading("Where people disagree".into()),
            Block::Text(edge_counts(map, panel, self.uncertainty.pooling)?),
        ];
        blocks.extend(agreement(map, panel, &Agreement::of(panel), self.disclosure));
        let chart = Block::Figure(accumulation_chart(panel, "Accumulation".into()).to_svg());
        blocks.push(Block::Text(accumulation_in_words(panel)));
        blocks.push(Block::Folded("Would more interviews add concepts?".into(), vec![chart]));
        Ok(blocks)
    }
}
