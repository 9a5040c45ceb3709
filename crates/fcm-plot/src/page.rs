//! One HTML page that needs no network and no script.

use std::ops::Range;

use crate::text::escape;
use crate::{Cell, ResultColumn, ResultTable, Style};

/// In print, a unit of a figure is 0.645 points, so its smallest text has 7.
const STYLE: &str = "
body { font: 15px/1.5 system-ui, 'Segoe UI', Helvetica, Arial, sans-serif; color: #222; background: #fff; max-width: 1100px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h1 { font-size: 1.7em; line-height: 1.2 }
h2 { font-size: 1.25em; margin-top: 2em; border-bottom: 1px solid #ccc }
h2, h3 { break-after: avoid }
p { max-width: 52em; margin: .6em 0 }
p.finding { background: #eef5fa; border-left: 4px solid #0072b2; padding: .6em .9em }
nav a { color: #005a8d; margin-right: 1.2em; display: inline-block }
table { border-collapse: collapse; margin: 1.2em 0; font-size: .93em }
th, td { text-align: left; vertical-align: top; padding: .2em .8em; border-bottom: 1px solid #e4e4e4 }
th { border-bottom-color: #888; vertical-align: bottom }
.number { text-align: right; font-variant-numeric: tabular-nums; overflow-wrap: normal }
td:first-child { min-width: 7em }
figure { margin: 1em 0 }
figure, tr { break-inside: avoid }
figure > svg { max-width: 100%; height: auto }
details { margin: .6em 0 }
details[open] { border-left: 2px solid #e4e4e4; padding-left: 1em }
summary { color: #005a8d; cursor: pointer }
@page { margin: 15mm }
@media print { body { font-size: 9.5pt; line-height: 1.35; margin: 0; padding: 0; max-width: none } nav, details:not([open]) { display: none } details[open] { border: 0; padding: 0 } h2 { margin-top: 1.2em } h2 + p { break-after: avoid } th, td { padding: .1em .6em } figure { margin: .3em 0 } table { margin: .6em 0; break-inside: avoid } figure > svg { zoom: .86 } }
";

/// A page with a heading and a list of contents.
#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    /// Its heading.
    pub title: String,
    /// Its content, from the top.
    pub blocks: Vec<Block>,
}

/// A part of a page. All text is escaped, except a figure's.
#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    /// Begins a section.
    Heading(String),
    /// Begins a part of one.
    Subheading(String),
    /// A paragraph.
    Text(String),
    /// A paragraph that stands out.
    Finding(String),
    /// A table. One without rows is left out.
    Table(ResultTable),
    /// The SVG of one of this crate's charts, which is taken as it is.
    Figure(String),
    /// Detail under a heading, which a reader opens. It prints only if it is open.
    Folded(String, Vec<Block>),
}

impl Block {
    /// A [`Block::Table`], in which the columns in `figures` are aligned to the right.
    pub fn table(
        headings: &[&str],
        figures: Range<usize>,
        rows: impl IntoIterator<Item: IntoIterator<Item: Into<Cell>>>,
    ) -> Self {
        let rows = rows.into_iter().map(|row| row.into_iter().map(Into::into));
        let styles =
            (0..).map(|at| if figures.contains(&at) { Style::Figures } else { Style::Label });
        Self::Table(ResultTable::from_rows(headings.iter().copied(), rows).styled(styles))
    }

    /// Some blocks as HTML without any style, for a page of another's, such as a notebook.
    pub fn all_to_html(blocks: &[Self]) -> String {
        blocks.iter().enumerate().map(|(number, block)| block.to_html(number)).collect()
    }

    fn to_html(&self, number: usize) -> String {
        match self {
            Self::Heading(text) => format!("<h2 id=\"s{number}\">{}</h2>\n", escape(text)),
            Self::Subheading(text) => format!("<h3>{}</h3>\n", escape(text)),
            Self::Text(text) => format!("<p>{}</p>\n", escape(text)),
            Self::Finding(text) => format!("<p class=\"finding\">{}</p>\n", escape(text)),
            Self::Figure(svg) => format!("<figure>{svg}</figure>\n"),
            Self::Folded(heading, blocks) => {
                let body: String = blocks.iter().map(|block| block.to_html(number)).collect();
                format!("<details><summary>{}</summary>\n{body}</details>\n", escape(heading))
            }
            Self::Table(table) if table.rows() == 0 => String::new(),
            Self::Table(table) => {
                let head = html_row(table, "th", |column| column.name.clone());
                let rows =
                    (0..table.rows()).map(|row| html_row(table, "td", |column| column.text(row)));
                let body: String = rows.collect();
                format!("<table>\n<thead>{head}</thead>\n<tbody>\n{body}</tbody></table>\n")
            }
        }
    }
}

fn html_row(table: &ResultTable, tag: &str, text: impl Fn(&ResultColumn) -> String) -> String {
    let cells = table.columns.iter().map(|column| {
        let class = if column.is_text() { "" } else { " class=\"number\"" };
        format!("<{tag}{class}>{}</{tag}>", escape(&text(column)))
    });
    format!("<tr>{}</tr>\n", cells.collect::<String>())
}

impl Page {
    /// The page as an HTML document.
    pub fn to_html(&self) -> String {
        let link = |(number, block): (usize, &Block)| match block {
            Block::Heading(text) => Some(format!("<a href=\"#s{number}\">{}</a>", escape(text))),
            _ => None,
        };
        let (title, links) = (
            escape(&self.title),
            self.blocks.iter().enumerate().filter_map(link).collect::<String>(),
        );
        let body = Block::all_to_html(&self.blocks);
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<link rel=\"icon\" href=\"data:,\">\n\
             <title>{title}</title>\n<style>{STYLE}</style>\n</head>\n<body>\n<h1>{title}</h1>\n<nav>{links}</nav>\n{body}</body>\n</html>\n"
        )
    }
}
