//! Makes one site's part of a joint fit. [`LearnRequest::run_summaries`](crate::learn::LearnRequest::run_summaries)
//! joins the parts.
//!
//! ```
//! use fcm_io::Input;
//! use fcm_learn::ConceptRange;
//! use fcm_tasks::Context;
//! use fcm_tasks::share::{ShareInput, ShareRequest};
//!
//! let rows: String = (0..60).map(|step| format!("{}\n", f64::from(step).sin())).collect();
//! let open = || Ok(Input::from_bytes("tide.csv", format!("Tide\n{rows}")));
//! let input = ShareInput::new(vec![Box::new(open)], vec![ConceptRange::new("Tide", [-1.0, 1.0])]);
//! let shared = ShareRequest::default().run(input, &mut Context::default())?;
//! assert_eq!(shared.steps, 59);
//! # Ok::<(), fcm_tasks::Error>(())
//! ```

mod reading;
mod result;
mod secrets;

use std::path::PathBuf;

use fcm_io::native::{self, Document};
use fcm_io::{Input, SeriesOptions};
use fcm_learn::federation::vertical::{MaskedColumns, Pad};
use fcm_learn::federation::{Blocks, Masking, Privacy, Refusal, SiteKey, Terms};
use fcm_learn::{ConceptRange, Scale, Setup};
pub use result::{ShareResult, Shared};
pub(crate) use secrets::{COLUMNS, SUMMARY, kind_of};
pub use secrets::{DealRequest, DealResult, KeyResult, key};
use secrets::{PUBLIC_KEY, Secret};
use serde::{Deserialize, Serialize};

use crate::reasoning::{Lambda, Reasoning};
use crate::{About, Context, Misuse, NoteKind, Result};

/// How a site's rows become a summary.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ShareRequest {
    /// What all sites must give alike.
    pub form: SharedForm,
    /// Makes the summary differentially private for each person.
    pub epsilon: Option<f64>,
    /// That guarantee's δ; 1e-6 by default.
    pub delta: Option<f64>,
    /// The column that names each row's person, where several name its run.
    pub person: Option<String>,
    /// Under a key, a name that all sites give and none has given before.
    pub round: Option<String>,
}

/// The kind of map that the sites will learn, and how their sums are divided.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SharedForm {
    /// How many past steps act on the next.
    pub order: usize,
    /// How the ranges become activations.
    pub scale: Scale,
    /// Into how many folds the sums are divided, at most. Under a key, just so many.
    pub folds: usize,
    /// Whether sums that give rows away are made, and not refused.
    pub reveal_rows: bool,
    /// The rule and the activation. No seed has a say in any noise.
    pub reasoning: Reasoning,
}

/// Opens a table, as often as it is needed. A pipe is opened once.
pub type Opener<'a> = Box<dyn Fn() -> fcm_io::Result<Input> + 'a>;

/// What a summary is made from.
pub struct ShareInput<'a> {
    /// The site's tables.
    pub series: Vec<Opener<'a>>,
    /// How they are read.
    pub reading: SeriesOptions,
    /// The agreed concepts. A pad has its own.
    pub ranges: Vec<ConceptRange>,
    /// The file of the site's secret key, or of its pad. It is rewritten, so that no mask is used twice.
    pub key: Option<PathBuf>,
    /// The other sites' public keys or, with a pad, their masked columns.
    pub peers: Vec<Document>,
}

impl Default for SharedForm {
    fn default() -> Self {
        let (Setup { order, scale, .. }, Blocks { folds, may_reveal }) = Default::default();
        Self { order, scale, folds, reveal_rows: may_reveal, reasoning: Reasoning::default() }
    }
}

impl<'a> ShareInput<'a> {
    /// Tables that are read as they show, without a mask.
    pub fn new(series: Vec<Opener<'a>>, ranges: Vec<ConceptRange>) -> Self {
        Self { series, reading: SeriesOptions::default(), ranges, key: None, peers: Vec::new() }
    }
}

/// Reads a table with the columns `concept`, `low` and `high`.
///
/// # Errors
/// Those of [`fcm_io::read_ranges`], or a concept that comes twice.
pub fn read_ranges(input: Input) -> Result<Vec<ConceptRange>> {
    let ranges =
        fcm_io::read_ranges(input)?.into_iter().map(|(name, ends)| ConceptRange::new(name, ends));
    let ranges: Vec<_> = ranges.collect();
    ConceptRange::places(&ranges, &[]).about("ranges")?;
    Ok(ranges)
}

impl ShareRequest {
    /// Checks all that needs no file.
    ///
    /// # Errors
    /// A [`Misuse`].
    pub fn check(&self) -> Result<()> {
        self.form.check()?;
        self.privacy().map_or(Ok(()), Privacy::check).map_err(Misuse::Learner)?;
        let others = [("delta", self.delta.is_some()), ("person", self.person.is_some())];
        match others.into_iter().find(|&(_, is_given)| is_given && self.epsilon.is_none()) {
            Some((field, _)) => Err(Misuse::MustBe("given with an epsilon")).about(field),
            None => Ok(()),
        }
    }

    /// Makes the file to send, and writes nothing but the key's own record.
    ///
    /// # Errors
    /// Tables that do not suit the ranges, or a [`Refusal`] of sums that would give rows away, or of the mask.
    pub fn run(&self, input: ShareInput<'_>, context: &mut Context<'_>) -> Result<ShareResult> {
        self.check()?;
        let secret = input.key.as_deref().map(Secret::open).transpose()?;
        let rules = [
            ("peer", input.peers.is_empty() || secret.is_some(), "given with a key"),
            (
                "round",
                self.round.is_none() || matches!(secret, Some(Secret::Key(_))),
                "given with a site's own key",
            ),
            (
                "epsilon",
                self.epsilon.is_none() || !matches!(secret, Some(Secret::Pad(_))),
                "left out with a pad, since no site has all of a person's values",
            ),
            (
                "ranges",
                !input.ranges.is_empty() || matches!(secret, Some(Secret::Pad(_))),
                "given, as all sites have agreed on it",
            ),
        ];
        if let Some((field, _, allowed)) = rules.into_iter().find(|(_, holds, _)| !holds) {
            return Err(Misuse::MustBe(allowed)).about(field);
        }
        match secret {
            Some(Secret::Pad(pad)) => self.with_pad(pad, &input, context),
            Some(Secret::Key(key)) => self.summarise(Some(key), &input, context),
            None => self.summarise(None, &input, context),
        }
    }

    fn privacy(&self) -> Option<Privacy> {
        let usual = Privacy::new(self.epsilon?);
        Some(Privacy { delta: self.delta.unwrap_or(usual.delta), ..usual })
    }

    fn summarise(
        &self,
        mut key: Option<SiteKey>,
        input: &ShareInput<'_>,
        context: &mut Context<'_>,
    ) -> Result<ShareResult> {
        let terms =
            Terms { privacy: self.privacy(), ..self.form.terms(input.ranges.clone(), context)? };
        let peers = input
            .peers
            .iter()
            .map(|peer| peer.content(PUBLIC_KEY))
            .collect::<Result<Vec<_>, _>>()?;
        let round = self.round.as_deref().unwrap_or_default();
        if let Some(key) = &mut key {
            Masking { key, peers: &peers, round }.check()?;
        }
        let summing = reading::sum(input, &terms, self.person.as_deref(), context)?;
        let masking = key.as_mut().map(|key| Masking { key, peers: &peers, round });
        let (summary, counts) = summing.finish(self.form.blocks(), masking)?;
        context.notes_about(
            "series",
            (counts.clipped > 0).then_some(NoteKind::Clipped(counts.clipped)),
        );
        context.notes_about("series", counts.exposure.clone().map(NoteKind::ExposedInTotal));
        let bytes = native::save(SUMMARY, &summary)?;
        key.map(Secret::Key)
            .zip(input.key.as_deref())
            .map_or(Ok(()), |(key, path)| key.save_again(path))?;
        ShareResult::of_summary(&summary, &counts, &peers, bytes)
    }

    /// Without peers it is the first turn, and gives the masked columns.
    fn with_pad(
        &self,
        mut pad: Box<Pad>,
        input: &ShareInput<'_>,
        context: &mut Context<'_>,
    ) -> Result<ShareResult> {
        let terms = pad.terms();
        let asked = self.form.over(terms.setup()?)?;
        terms.check_setup(&Setup { ranges: input.ranges.clone(), ..asked })?;
        let aligned = reading::aligned(input, &terms, context)?;
        let (shared, bytes) = if input.peers.is_empty() {
            (Shared::Columns, native::save(COLUMNS, &pad.mask_columns(aligned.rows())?)?)
        } else {
            let read = |peer: &Document| {
                Ok((peer.name().to_owned(), peer.content::<MaskedColumns>(COLUMNS)?))
            };
            let peers = input.peers.iter().map(read).collect::<Result<Vec<_>>>()?;
            (Shared::Summary, native::save(SUMMARY, &pad.summarise(aligned.rows(), &peers)?)?)
        };
        let result = ShareResult::of_pad(&pad, shared, aligned.rows().series, bytes);
        input.key.as_deref().map_or(Ok(()), |path| Secret::Pad(pad).save_again(path))?;
        Ok(result)
    }
}

impl SharedForm {
    fn check(&self) -> Result<()> {
        self.reasoning.check()?;
        self.blocks().check().map_err(Misuse::Learner)?;
        match self.reasoning.lambda {
            Some(Lambda::Auto) => {
                Err(Misuse::MustBe("a number, as auto needs a map")).about("lambda")
            }
            _ => Ok(()),
        }
    }

    fn blocks(&self) -> Blocks {
        Blocks { folds: self.folds, may_reveal: self.reveal_rows }
    }

    fn terms(&self, ranges: Vec<ConceptRange>, context: &mut Context<'_>) -> Result<Terms> {
        let setup = self.over(Setup { ranges, ..Setup::default() })?;
        self.reasoning.note_unused(&setup.settings.spec(), context);
        Ok(Terms::of(&setup))
    }

    /// A setup with whatever of this form is not the default.
    pub(crate) fn over(&self, base: Setup) -> Result<Setup> {
        let usual = Self::default();
        Ok(Setup {
            order: if self.order == usual.order { base.order } else { self.order },
            scale: if self.scale == usual.scale { base.scale } else { self.scale },
            settings: self.reasoning.apply(&base.settings.spec()).resolve()?,
            ..base
        })
    }
}

impl From<Refusal> for crate::ErrorKind {
    fn from(refusal: Refusal) -> Self {
        Self::Learning(refusal.into())
    }
}
