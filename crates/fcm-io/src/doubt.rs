//! Where a map or a survey can be read in two ways, and only its owner knows which is meant.

/// What a reader will not guess. A field of [`ReadOptions`](crate::ReadOptions),
/// [`SurveyOptions`](crate::SurveyOptions) or an argument of the reader settles each.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Doubt {
    /// A weight is written as a word, a letter or a run of signs that has no value yet.
    #[error("{0:?} is not a number, and no scale gives it a weight")]
    WeightWord(String),

    /// Nothing shows whether a lone dash is a blank or a minus sign.
    #[error("a dash could be no edge or a negative one")]
    Dash,

    /// An edge list has no column that is known to hold weights.
    #[error("the edge list has no column \"weight\", nor \"lower\" and \"upper\"")]
    NoWeightColumn,

    /// The column with this heading may hold the weights, and so may another.
    #[error("the column {0:?} could be the weight, and so could another")]
    WeightColumn(String),

    /// The column with this heading may say which edges are negative.
    #[error("the column {0:?} could hold signs that the weights lack, or mere remarks")]
    SignColumn(String),

    /// A cell of the column of signs is not known as either sign.
    #[error("{0:?} could be a positive sign or a negative one")]
    SignWord(String),

    /// The column with this heading may say which way edges run.
    #[error("the column {0:?} could say which way the edges run, or hold mere remarks")]
    DirectionColumn(String),

    /// The column with this heading may say whose map each edge is in.
    #[error("the column {0:?} could divide the edges into several maps, or describe those of one")]
    MapColumn(String),

    /// The column with this heading may say how late edges act.
    #[error("the column {0:?} could hold lags in steps, or mere remarks")]
    LagColumn(String),

    /// A map is named as programs write a blank.
    #[error("{name:?} could be a map's name, or a blank")]
    BlankMap {
        /// Such as `NA`.
        name: String,
        /// The heading above it.
        column: String,
    },

    /// The column with this heading sorts the edges into a few kinds.
    #[error("the column {0:?} could give each edge's direction or its map, or hold mere remarks")]
    KindColumn(String),

    /// A table of people has several columns that could hold their groups. These are its headings.
    #[error("the groups could be in any of the columns {0}")]
    GroupColumn(String),

    /// One map of several is wanted, but together they could be one.
    #[error("each name under {0:?} could have a map, or have supplied some edges of one map")]
    OneMapOrSeveral(String),

    /// An edge list has an edge twice.
    #[error("the edge from {from:?} to {to:?} is also in row {row}")]
    RepeatedEdge {
        /// The cause.
        from: String,
        /// The effect.
        to: String,
        /// Where it first is.
        row: usize,
        /// The heading of a skipped column in which the two rows differ.
        differs_under: Option<String>,
    },

    /// This text in or around a matrix may mean that its columns are the causes.
    #[error("by {0:?}, the columns could be the causes, though usually the rows are")]
    Orientation(String),

    /// The rows above a table's header hold weights too.
    #[error("the rows above this header could be a title, or another map")]
    RowsAbove,

    /// The last concept of a matrix, which has this name, is the sum of the others.
    #[error("{0:?} adds up the other columns, so it could be a concept or a total")]
    Totals(String),

    /// The cells do not make a matrix, for the reason given, though a part of them may.
    #[error("{0}")]
    NoMatrix(String),

    /// The sheet with this name may be someone's, and cannot be read with the others.
    #[error("sheet {0:?} could be someone's, in a layout that cannot be read, or something else")]
    UnreadSheet(String),

    /// The sheet with this name is hidden, and holds what the others do.
    #[error("sheet {0:?} is hidden, so it could be meant to count or to be left out")]
    HiddenSheet(String),

    /// Of a table of names to merge, either of these two columns may be the one to keep.
    #[error("the names could be merged into those under {0:?} or those under {1:?}")]
    KeptColumn(String, String),

    /// A survey's answer is `NA`.
    #[error("NA could be a blank, as R writes it, or \"no causality\", as in FCMpy")]
    NotAvailable,

    /// A survey's headings begin with this text.
    #[error("{0:?} could be the wording of a question, or a part of a cause's name")]
    Stem(String),

    /// A survey's column with this heading holds ratings, and has no arrow.
    #[error("{0:?} has no arrow, so it could be an edge or another question")]
    RatedColumn(String),
}
