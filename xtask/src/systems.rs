//! Writes the page that lists every system of the two reviews.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use fcm_tasks::Registry;
use serde::Deserialize;

const INTRODUCTION: &str = "\
# Every system of the two reviews

`cargo xtask systems` writes this page from `xtask/systems.toml` and the registry; do not edit it.

The survey is the FCM survey, and numbers in brackets are its references. The review is *Autonomous learning for fuzzy
systems: a review*. A name in the second column is a `--model` or `--method`, unless it is a command or a flag, and
`fcm models NAME` lists its settings. [Reproduction](reproduction.md) has the scores, and [Departures](departures.md) the
corrections to printed formulas.

| Evidence | Means |
|---|---|
| program | It matches its authors' program |
| figure | It matches a published figure |
| description | It was built from a description, and compared with neither |
| ours | It does what the paper's does, by a design of ours, and does not bear its name |
| absent | It is not built, for the reason given |
";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Catalogue {
    section: Vec<Section>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Section {
    title: String,
    /// The manual's page on these.
    page: String,
    systems: Vec<System>,
}

/// It has either a `model`, or a `feature` with its `evidence`, or is `absent`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct System {
    name: String,
    /// An entry of the registry, which gives the evidence.
    model: Option<String>,
    /// Any other way to it, in Markdown.
    feature: Option<String>,
    evidence: Option<String>,
    /// The reason.
    absent: Option<String>,
    #[serde(default)]
    note: String,
}

pub fn run() -> Result<()> {
    fcm_io::replace_file(&path(), page()?.as_bytes())?;
    println!("Wrote {}", path().display());
    Ok(())
}

fn path() -> PathBuf {
    crate::root().join("docs/systems.md")
}

fn catalogue() -> Result<Catalogue> {
    Ok(toml::from_str(&std::fs::read_to_string(crate::root().join("xtask/systems.toml"))?)?)
}

fn page() -> Result<String> {
    let (mut text, registry) = (INTRODUCTION.to_owned(), Registry::built_in());
    for Section { title, page, systems } in catalogue()?.section {
        ensure!(crate::root().join("docs").join(&page).is_file(), "there is no page {page}");
        text += &format!("\n## {title}\n\nSee [{page}]({page}).\n\n");
        text += "| System | Here | Evidence | Note |\n|---|---|---|---|\n";
        for system in &systems {
            text += &system.row(&registry)?;
        }
    }
    Ok(text)
}

impl System {
    fn row(&self, registry: &Registry) -> Result<String> {
        let Self { name, model, feature, evidence, absent, note } = self;
        let (here, evidence, note) = match (model, feature, evidence.as_deref(), absent) {
            (Some(model), None, None, None) => {
                let [listing] = registry.find_all(model)?[..] else {
                    bail!("{model} is of several kinds")
                };
                (format!("`{}`", listing.name()), listing.evidence().to_string(), note)
            }
            (
                None,
                Some(feature),
                Some(evidence @ ("program" | "figure" | "description" | "ours")),
                None,
            ) => (feature.clone(), evidence.to_owned(), note),
            (None, None, None, Some(reason)) => (String::new(), "absent".to_owned(), reason),
            _ => bail!(
                "{name} needs a model, a feature with its evidence, or the reason that it is absent"
            ),
        };
        Ok(format!("| {name} | {here} | {evidence} | {note} |\n").replace("|  |", "| |"))
    }
}

#[cfg(test)]
mod tests {
    use fcm_tasks::registry::Evidence;

    use super::*;

    #[test]
    fn the_page_is_current() {
        let written = std::fs::read_to_string(path()).unwrap().replace('\r', "");
        assert!(written == page().unwrap(), "run `cargo xtask systems`");
    }

    #[test]
    fn every_model_from_a_paper_is_listed_and_so_are_all_34_evolving_systems() {
        // Textbook baselines, which neither review describes.
        let baselines = [
            "knn",
            "lda",
            "tree",
            "nearest-series",
            "linear",
            "rls",
            "theta",
            "intermittent",
            "seasonal-naive",
            "last-value",
        ];
        let (page, registry) = (page().unwrap(), Registry::built_in());
        let from_papers =
            registry.listings().filter(|listing| listing.evidence() != Evidence::Ours);
        let missing: Vec<_> = from_papers
            .map(|listing| listing.name())
            .filter(|name| !baselines.contains(name) && !page.contains(&format!("`{name}`")))
            .collect();
        assert!(missing.is_empty(), "{missing:?}");

        let sections = catalogue().unwrap().section;
        let evolving = sections.iter().find(|section| section.title.contains("evolving")).unwrap();
        assert_eq!(evolving.systems.iter().filter(|system| system.model.is_some()).count(), 34);
    }
}
