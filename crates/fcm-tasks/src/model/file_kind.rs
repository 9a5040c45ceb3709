use std::fmt;

use fcm_efs::inference::RuleBase;
use fcm_io::native::Document;
use fcm_io::{Input, ReadOptions, WeightRange};

use crate::whole_series::WholeSeriesModel;
use crate::{Model, forecast, stream};

/// What a file that fcm writes holds, so that a front end need not replace one kind with another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is what it is named after")]
pub enum FileKind {
    Map,
    /// A workbook or an edge list that has more than the one map.
    Collection,
    Model,
    Forecaster,
    /// A stream's model, whose rows may be gone, so that it cannot be trained again.
    Checkpoint,
    Rules,
    /// One site's part of a joint fit.
    Summary,
    MaskedColumns,
    /// A secret key, a public one or a pad.
    Key,
    Chart,
    Page,
    /// Rows of data. [`of`](Self::of) never gives it, so none is replaced unasked.
    Table,
}

impl FileKind {
    /// How many of a file's first bytes [`of`](Self::of) looks at.
    pub const HEAD: u64 = 512;

    /// Goes by the content: the file's `head`, and all of it as often as `open` is called.
    /// `None` for a table of data, and all else that fcm does not write.
    pub fn of(head: &[u8], open: impl Fn() -> fcm_io::Result<Input>) -> Option<Self> {
        if head.starts_with(b"%PDF") {
            return fcm_plot::is_chart_pdf(&open().and_then(Input::into_bytes).ok()?)
                .then_some(Self::Chart);
        }
        if let Ok(document) = open().and_then(Document::open) {
            return match document.kind()?.as_str() {
                "map" => Some(Self::Map),
                kind if Model::is_kind(kind) => Some(Self::Model),
                WholeSeriesModel::KIND => Some(Self::Model),
                forecast::KIND => Some(Self::Forecaster),
                stream::KIND => Some(Self::Checkpoint),
                kind => crate::share::kind_of(kind),
            };
        }
        let rules = || {
            let text = open().and_then(Document::open_or_text).ok()?.err()?;
            text.parse::<RuleBase>().ok().map(|_| Self::Rules)
        };
        let map = || {
            let options = ReadOptions { weights: WeightRange::Any, ..ReadOptions::default() };
            let loaded = fcm_io::read_map(open().ok()?, &options).ok()?;
            Some(if loaded.sheet.is_some() { Self::Collection } else { Self::Map })
        };
        Self::by_head(head).or_else(rules).or_else(map)
    }

    fn by_head(head: &[u8]) -> Option<Self> {
        let text = String::from_utf8_lossy(head).trim_start().to_lowercase();
        let has_tag = |tag| text.starts_with('<') && text.contains(tag);
        if has_tag("<html") {
            Some(Self::Page)
        } else if head.starts_with(b"\x89PNG") || has_tag("<svg") {
            Some(Self::Chart)
        } else {
            (text.starts_with("digraph") || has_tag("<graphml")).then_some(Self::Map)
        }
    }
}

impl fmt::Display for FileKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Map => "a map",
            Self::Collection => "several sheets or maps",
            Self::Model => "a fitted model",
            Self::Forecaster => "a forecaster",
            Self::Checkpoint => "a stream model",
            Self::Rules => "a rule base",
            Self::Summary => "a summary",
            Self::MaskedColumns => "masked columns",
            Self::Key => "a key or a pad",
            Self::Chart => "a chart",
            Self::Page => "a web page",
            Self::Table => "a table",
        })
    }
}
