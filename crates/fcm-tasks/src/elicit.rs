//! A map from experts' linguistic ratings.

use fcm_analysis::near_duplicates;
use fcm_analysis::survey::{
    Aggregation, Answer, Defuzzifier, Elicitation, Elicited, FuzzySet, RatedEdge, TNorm, TermShape,
};
use fcm_core::Map;
use fcm_io::{NaAnswer, Survey};
use fcm_plot::{Block, ResultTable, cells};
use serde::{Deserialize, Serialize};

use crate::figure::Figure;
use crate::{About, Context, ErrorKind, NoteKind, Result};

/// How ratings become weights. See [`Elicitation`].
///
/// ```
/// let input = fcm_io::Input::from_bytes("survey.csv", b"Rain -> Floods (+)\nH\nH\n".to_vec());
/// let request = fcm_tasks::elicit::ElicitRequest::default();
/// let found = request.run(&fcm_io::read_survey(input)?, &mut fcm_tasks::Context::default())?;
/// assert!((found.edges[0].weight - 0.75).abs() < 1e-9);
/// # Ok::<(), fcm_tasks::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ElicitRequest {
    /// The shape of the usual terms.
    pub membership: TermShape,
    /// Further terms, each with its sign. One replaces the usual term of its name.
    pub terms: Vec<(String, FuzzySet)>,
    /// Cuts a term by its share of the experts.
    pub implication: TNorm,
    /// Joins the terms.
    pub aggregation: Aggregation,
    /// Makes a weight of them.
    pub defuzzifier: Defuzzifier,
    /// Whether to count as FCMpy does, where "no causality" does not weaken an edge.
    pub as_fcmpy: bool,
}

/// A map, and what the experts said of its edges.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ElicitedMap {
    /// The map.
    #[serde(skip)]
    pub map: Map,
    /// Its concepts' labels.
    pub concepts: Vec<String>,
    /// How many took part.
    pub experts: usize,
    /// Each that has an answer.
    pub edges: Vec<RatedEdge>,
}

impl ElicitRequest {
    /// What the answer `NA` means in a survey that is read for this request, if that settles it.
    pub fn na_answer(&self) -> Option<NaAnswer> {
        self.as_fcmpy.then_some(NaAnswer::NoCausality)
    }

    /// Makes the map.
    ///
    /// # Errors
    /// For an answer that is no term, with its place, or a term whose numbers are out of order.
    pub fn run(&self, survey: &Survey, context: &mut Context<'_>) -> Result<ElicitedMap> {
        let Survey { experts, ratings, .. } = survey;
        let method = Elicitation {
            terms: [self.terms.clone(), self.membership.terms()].concat(),
            implication: self.implication,
            aggregation: self.aggregation,
            defuzzifier: self.defuzzifier,
            fcmpy_experts: self.as_fcmpy.then_some(*experts),
        };
        let answers = ratings.iter().map(|rating| Answer {
            from: &rating.from,
            to: &rating.to,
            term: &rating.term,
        });
        let placed = |error| match error {
            fcm_analysis::Error::UnknownTerm { answer, .. } => {
                ErrorKind::within(ratings[answer].place.clone(), error)
            }
            _ => error.into(),
        };
        let Elicited { map, edges } =
            method.run(&answers.collect::<Vec<_>>()).map_err(placed).about("survey")?;
        let concepts = map.labels().to_vec();
        for [first, second] in near_duplicates(&concepts) {
            context
                .note(NoteKind::ConceptsAlike(concepts[first].clone(), concepts[second].clone()));
        }
        Ok(ElicitedMap { map, concepts, experts: *experts, edges })
    }
}

impl ElicitedMap {
    /// A row for each edge.
    pub fn table(&self) -> ResultTable {
        let rows = self.edges.iter().map(|edge| {
            let (from, to) = (&self.concepts[edge.from], &self.concepts[edge.to]);
            cells![from, to, edge.weight, edge.rated, edge.denied, edge.unsure, edge.entropy]
        });
        ResultTable::from_rows(
            ["from", "to", "weight", "rated", "denied", "unsure", "entropy"],
            rows,
        )
    }

    /// For people: the edges, if there are any.
    pub fn blocks(&self) -> Vec<Block> {
        use fcm_plot::Style::{Figures, Fixed, Label, Signed};
        let headings = ["From", "To", "Weight", "Rated", "No causality", "Unsure", "Entropy"];
        let styles = [Label, Label, Signed(3), Figures, Figures, Figures, Fixed(2)];
        let table = self.table().headed(headings).styled(styles);
        if self.edges.is_empty() { Vec::new() } else { vec![Block::Table(table)] }
    }

    /// The map as SVG. `source` names it.
    ///
    /// # Errors
    /// For a map that is too large to analyse.
    pub fn chart(&self, figure: &Figure, source: &str) -> Result<String> {
        let drawing = figure.drawing(&self.map, &Default::default(), &[])?;
        Ok(drawing.network(&self.map, None, figure.title("Map", source))?.to_svg())
    }
}
