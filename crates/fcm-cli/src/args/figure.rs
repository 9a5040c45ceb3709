//! The flags that shape a map's drawing or chart.

use clap::Args;
use fcm_tasks::figure::Figure;

#[derive(Args)]
#[command(next_help_heading = "Figures")]
pub struct ChartFlags {
    /// The heading [default: from the first file's name]
    #[arg(long)]
    title: Option<String>,

    /// Show just this concept; may be repeated [default: those that matter most]
    #[arg(long, value_name = "NAME")]
    show: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Figures")]
pub struct DrawingFlags {
    #[command(flatten)]
    chart: ChartFlags,

    /// Write each arrow's weight on it
    #[arg(long)]
    show_weights: bool,

    /// Draw up to 120 concepts and 1,500 edges, and not just the best-supported part that is legible on a page
    #[arg(long, conflicts_with = "show")]
    show_all: bool,
}

impl ChartFlags {
    pub fn request(&self) -> Figure {
        Figure { title: self.title.clone(), show: self.show.clone(), ..Figure::default() }
    }
}

impl DrawingFlags {
    pub fn request(&self) -> Figure {
        Figure { show_weights: self.show_weights, show_all: self.show_all, ..self.chart.request() }
    }
}
