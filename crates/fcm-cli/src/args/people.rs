//! The flags that say whose maps are read, and how they are matched, grouped and combined.

use std::path::PathBuf;

use clap::Args;
use fcm_analysis::{Absent, Average};

use super::{Assignment, Reading, assignment, choice};

#[derive(Args)]
pub struct Maps {
    #[command(flatten)]
    pub people: People,

    #[command(flatten)]
    pub combining: Combining,
}

#[derive(Args)]
pub struct People {
    /// Map files, or folders of them. Each sheet of a workbook is a map, and so is each value of an edge
    /// list's "map" column
    #[arg(required = true, value_name = "MAP")]
    pub paths: Vec<PathBuf>,

    #[command(flatten)]
    pub groups: Groups,

    #[command(flatten)]
    pub merging: Merging,

    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
#[command(next_help_heading = "Groups of people")]
pub struct Groups {
    /// The column that has each person's group: of the edge list, or of the --people table
    #[arg(long, value_name = "COLUMN")]
    pub by: Option<String>,

    /// A table with a row for each person: their map's name, and their group
    #[arg(long, value_name = "FILE")]
    pub people: Option<PathBuf>,

    /// Pass over people in that table who have no map
    #[arg(long, requires = "people")]
    pub skip_unmapped: bool,

    /// Take only the people of this group; may be repeated
    #[arg(long, value_name = "GROUP")]
    pub only: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Merging concepts")]
pub struct Merging {
    /// A table of names to merge: in each row, the name to keep and then the others
    #[arg(long, value_name = "FILE", visible_alias = "groups")]
    pub synonyms: Option<PathBuf>,

    /// The column of that table whose names are kept [default: by its heading, or else the first]
    #[arg(long, value_name = "COLUMN", requires = "synonyms")]
    pub merge_into: Option<String>,

    /// A merged name that means the opposite of the one that is kept, so its edges change sign; may be repeated
    #[arg(long, value_name = "NAME")]
    pub opposite: Vec<String>,

    /// Merge the concepts of each named group that the files store, as Mental Modeler's do
    #[arg(long)]
    pub merge_groups: bool,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Combining the maps")]
pub struct Combining {
    /// How people's weights are averaged
    #[arg(long, default_value = "mean")]
    #[arg(value_parser = choice([("mean", Average::Mean), ("median", Average::Median)]))]
    pub average: Average,

    /// Whether an edge that someone did not draw counts as 0, or only those who drew it count
    /// [default: zero, but skip under --preset fcmconfr]
    #[arg(long, value_parser = choice([("zero", Absent::Zero), ("skip", Absent::Skip)]))]
    pub absent: Option<Absent>,

    /// How much a map counts, by its file's or sheet's name; may be repeated [default: 1]
    #[arg(long, value_name = "NAME=W", value_parser = assignment)]
    pub weight: Vec<Assignment>,

    /// The same, from a table with a name and a number in each row
    #[arg(long, value_name = "FILE")]
    pub weights: Option<PathBuf>,

    /// Let each group of people count the same, however large it is
    #[arg(long)]
    pub equal_groups: bool,
}

impl People {
    /// Whether anything here makes sense only for a panel.
    pub fn is_panel(&self) -> bool {
        let (Groups { by, people, only, .. }, Merging { synonyms, opposite, merge_groups, .. }) =
            (&self.groups, &self.merging);
        let has_groups = by.is_some() || people.is_some() || !only.is_empty();
        let merges = synonyms.is_some() || *merge_groups || !opposite.is_empty();
        self.paths.len() > 1 || self.paths[0].is_dir() || has_groups || merges
    }
}
