//! One HTML page that needs no network and no script.

use std::ops::Range;

use crate::text::escape;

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
figure { margin: 1em 0 }
figure, tr { break-inside: avoid }
figure > svg { max-width: 100%; height: auto }
@page { margin: 15mm }
@media print { body { font-size: 10pt; margin: 0; max-width: none } nav { display: none } figure > svg { max-height: 230mm } }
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
    Table {
        /// One for each column.
        headings: Vec<String>,
        /// The columns that hold numbers, and are aligned to the right.
        numbers: Range<usize>,
        /// The cells.
        rows: Vec<Vec<String>>,
    },
    /// The SVG of one of this crate's charts, which is taken as it is.
    Figure(String),
}

impl Block {
    /// A [`Block::Table`].
    pub fn table(
        headings: &[&str],
        numbers: Range<usize>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        Self::Table {
            headings: headings.iter().map(|&heading| heading.into()).collect(),
            numbers,
            rows: rows.into_iter().collect(),
        }
    }

    fn to_html(&self, number: usize) -> String {
        match self {
            Self::Heading(text) => format!("<h2 id=\"s{number}\">{}</h2>\n", escape(text)),
            Self::Subheading(text) => format!("<h3>{}</h3>\n", escape(text)),
            Self::Text(text) => format!("<p>{}</p>\n", escape(text)),
            Self::Finding(text) => format!("<p class=\"finding\">{}</p>\n", escape(text)),
            Self::Figure(svg) => format!("<figure>{svg}</figure>\n"),
            Self::Table { rows, .. } if rows.is_empty() => String::new(),
            Self::Table { headings, numbers, rows } => {
                let row = |tag: &str, cells: &[String]| {
                    let class = |at| if numbers.contains(&at) { " class=\"number\"" } else { "" };
                    let cells = cells
                        .iter()
                        .enumerate()
                        .map(|(at, cell)| format!("<{tag}{}>{}</{tag}>", class(at), escape(cell)));
                    format!("<tr>{}</tr>\n", cells.collect::<String>())
                };
                let body: String = rows.iter().map(|cells| row("td", cells)).collect();
                format!(
                    "<table>\n<thead>{}</thead>\n<tbody>\n{body}</tbody></table>\n",
                    row("th", headings)
                )
            }
        }
    }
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
        let body: String =
            self.blocks.iter().enumerate().map(|(number, block)| block.to_html(number)).collect();
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<link rel=\"icon\" href=\"data:,\">\n\
             <title>{title}</title>\n<style>{STYLE}</style>\n</head>\n<body>\n<h1>{title}</h1>\n<nav>{links}</nav>\n{body}</body>\n</html>\n"
        )
    }
}
