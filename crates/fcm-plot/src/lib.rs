#![doc = include_str!("../README.md")]

mod axis;
mod bars;
mod canvas;
mod effects;
mod grid;
mod network;
pub mod numbers;
mod page;
mod render;
mod scatter;
mod table;
mod text;
mod xy;

pub use bars::{Bar, BarChart};
pub use effects::{Effect, EffectChart, Values};
pub use network::{Link, Network, Node, place_boxes};
pub use page::{Block, Page};
pub use render::{RenderError, first_without_font, is_chart_pdf, to_pdf, to_png};
pub use scatter::{Dot, Scatter};
pub use table::{Cell, ResultColumn, ResultTable, Style};
pub use xy::{Mark, Vertical, XyChart, XySeries};

/// The words around a chart.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Caption {
    /// The heading.
    pub title: String,
    /// Smaller paragraphs below the chart.
    pub notes: Vec<String>,
}

/// One of a chart's plots. All of them share its labels.
#[derive(Clone, Debug, PartialEq)]
pub struct Panel<T> {
    /// Its heading.
    pub title: String,
    /// A smaller line below the heading.
    pub subtitle: String,
    /// One item for each of the chart's labels.
    pub items: Vec<T>,
}

impl<T> Panel<T> {
    /// A panel with a heading, a line below that, and its items.
    pub fn new(title: impl Into<String>, subtitle: impl Into<String>, items: Vec<T>) -> Self {
        Self { title: title.into(), subtitle: subtitle.into(), items }
    }
}
