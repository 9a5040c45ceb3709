//! What was learned, for other programs.

use std::io::Write;

use fcm_io::spreadsheet_text;
use fcm_learn::Prediction;
use serde_json::{Value, json};

use super::Findings;
use crate::settings::settings_as_json;

pub(super) fn json(findings: &Findings) -> Value {
    let (fit, labels) = (&findings.learned.fit, findings.learned.fit.map.labels());
    let errors = |prediction: &Prediction| {
        let ([rmse, last_step_rmse], each) = (prediction.overall_errors(), prediction.errors());
        let [own, trivial] =
            [0, 1].map(|which| each.iter().map(|own| own[which]).collect::<Vec<_>>());
        json!({"rmse": rmse, "last_step_rmse": last_step_rmse, "concepts": {"rmse": own, "last_step_rmse": trivial}})
    };
    let held_out = findings.learned.held_out.as_ref().map(|own| {
        let (one_step, free_running) = (errors(&own.one_step), errors(&own.free_running));
        json!({"rows": own.one_step.rows.len(), "one_step": one_step, "free_running": free_running})
    });
    let edge = |(lag, from, to, weight): (usize, usize, usize, f64)| {
        let strength = fit.strengths.get(lag - 1).map(|own| own.get(from, to));
        json!({"from": labels[from], "to": labels[to], "lag": lag, "weight": weight, "standardised": strength})
    };
    let front = fit.front.iter().map(|own| json!({"edges": own.edges, "rmse": own.error.sqrt()}));
    json!({
        "roles": crate::table_advice::roles(&findings.schema),
        "concepts": labels,
        "method": findings.method,
        "penalty": fit.penalty,
        "settings": settings_as_json(&fit.map, &fit.settings),
        "held_out": held_out,
        "refitted": findings.learned.is_refitted,
        "interrupted": fit.is_cancelled,
        "edges": findings.edges().map(edge).collect::<Vec<_>>(),
        "loss": fit.losses.last(),
        "front": front.collect::<Vec<_>>(),
    })
}

/// A row for each concept, with its held-out errors in its own units.
pub(super) fn csv(out: &mut impl Write, findings: &Findings) -> csv::Result<()> {
    let mut out = csv::Writer::from_writer(out);
    out.write_record(["concept", "rmse", "last_step_rmse", "free_rmse", "free_last_step_rmse"])?;
    let errors = findings
        .learned
        .held_out
        .as_ref()
        .map(|own| [own.one_step.errors(), own.free_running.errors()]);
    for (concept, label) in findings.learned.fit.map.labels().iter().enumerate() {
        let cells = [0, 1, 2, 3].map(|at| errors.as_ref().map(|own| own[at / 2][concept][at % 2]));
        out.serialize((spreadsheet_text(label), cells))?;
    }
    Ok(out.flush()?)
}
