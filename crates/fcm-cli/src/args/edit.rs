//! The arguments of `fcm edit`.

use std::path::PathBuf;

use clap::Args;
use fcm_core::Preset;

use super::Reading;

#[derive(Args)]
pub struct Edit {
    /// A map in any format, a new file to save to, or several people's maps in a file or folder
    pub map: Option<PathBuf>,

    /// Only print the page's address, and open no browser
    #[arg(long)]
    pub no_open: bool,

    /// The port on 127.0.0.1; 0 is any free one [default: the same each time for one file]
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,

    /// Begin from a tool's conventions, in place of the file's settings
    #[arg(long, value_name = "TOOL", requires = "map")]
    pub preset: Option<Preset>,

    #[command(flatten)]
    pub reading: Reading,
}
