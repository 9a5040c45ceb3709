//! The findings as JSON and CSV.

use std::io::Write;

use fcm_io::spreadsheet_text;
use fcm_theory::{Attractor, Proof, SweepPoint};
use serde_json::{Value, json};

use super::{Findings, counts};
use crate::settings::settings_as_json;

pub(super) fn json(findings: &Findings) -> Value {
    let (report, concepts) = (&findings.report, findings.map.concepts());
    let proof = |proof: Option<Proof>| {
        proof.map(|own| {
            [if own.needs_affine_bounds { "affine-" } else { "" }, own.test.name()].concat()
        })
    };
    let point = |point: &SweepPoint| {
        let attractors: Value = point.search.attractors.iter().map(attractor).collect();
        json!({"lambda": point.lambda, "verdict": point.verdict.name(), "attractors": attractors})
    };
    let mut json = json!({
        "concepts": concepts.iter().map(|concept| concept.name.as_str()).collect::<Value>(),
        "ids": concepts.iter().map(|concept| concept.id.as_str()).collect::<Value>(),
        "settings": settings_as_json(&findings.map, &findings.settings),
        "verdict": report.verdict.name(),
        "proof": proof(report.proof),
        "proof_for_baseline": proof(report.proof_for_baseline),
        "bounds": report.bounds.iter().map(|own| json!([own.low, own.high])).collect::<Value>(),
        "lambda": {"near_linear": findings.near_linear, "safe": findings.safe, "auto": findings.auto_lambda()},
        "unproved": report.unproved,
        "starts": report.search.starts,
        "unsettled": report.search.unsettled.len(),
        "attractors": report.search.attractors.iter().map(attractor).collect::<Value>(),
    });
    if !findings.sweep.is_empty() {
        json["sweep"] = findings.sweep.iter().map(point).collect();
    }
    json
}

fn attractor(found: &Attractor) -> Value {
    let mut json = json!({
        "outcome": found.run.outcome.name(),
        "period": found.run.outcome.period(),
        "share": found.share,
        "start": found.start,
        "anchor": found.anchor,
        "state": found.run.state,
    });
    if let Some(range) = &found.run.range {
        (json["low"], json["high"]) = (json!(range.low), json!(range.high));
    }
    json
}

/// A row for each concept or, after a sweep, for each λ.
pub(super) fn csv(out: impl Write, findings: &Findings) -> csv::Result<()> {
    let mut out = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    if findings.sweep.is_empty() {
        out.write_record(["concept", "verdict", "low", "high"])?;
        for (label, bounds) in findings.map.labels().iter().zip(&findings.report.bounds) {
            out.serialize((
                spreadsheet_text(label),
                findings.report.verdict.name(),
                bounds.low,
                bounds.high,
            ))?;
        }
    } else {
        out.write_record(["lambda", "verdict", "fixed_points", "cycles"])?;
        for point in &findings.sweep {
            out.serialize((point.lambda, point.verdict.name(), counts(&point.search)))?;
        }
    }
    Ok(out.flush()?)
}
