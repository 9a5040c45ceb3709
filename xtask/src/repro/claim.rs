//! One row of an experiment's table.

pub struct Claim {
    pub what: String,
    /// What the source says, or what else our figure stands beside.
    pub published: String,
    pub ours: Measured,
    /// `None` where the source makes no claim.
    pub holds: Option<bool>,
}

/// Our figures, and what they were when they were recorded.
pub struct Measured {
    values: Vec<f64>,
    recorded: Vec<f64>,
    tolerance: f64,
    /// A further tolerance, as a share of the recorded figure.
    share: f64,
    decimals: usize,
}

impl Measured {
    /// Figures that must equal the recorded ones in the decimals shown.
    pub fn exact(values: &[f64], recorded: &[f64], decimals: usize) -> Self {
        let tolerance = 0.6 * 0.1_f64.powi(decimals as i32);
        Self { values: values.into(), recorded: recorded.into(), tolerance, share: 0.0, decimals }
    }

    /// Figures that may differ from the recorded ones by `tolerance`.
    pub fn within(values: &[f64], recorded: &[f64], decimals: usize, tolerance: f64) -> Self {
        Self { tolerance, ..Self::exact(values, recorded, decimals) }
    }

    /// Figures that may differ from the recorded ones by a share of those.
    pub fn roughly(values: &[f64], recorded: &[f64], decimals: usize, share: f64) -> Self {
        Self { share, ..Self::exact(values, recorded, decimals) }
    }

    /// Percentages of seeded maps. Another processor's rounding may move a few borderline ones.
    pub fn percentages(values: &[f64], recorded: &[f64]) -> Self {
        Self::within(values, recorded, 1, 0.25)
    }

    fn shown(&self, values: &[f64]) -> String {
        values
            .iter()
            .map(|value| format!("{value:.0$}", self.decimals))
            .collect::<Vec<_>>()
            .join(" / ")
    }
}

impl Claim {
    pub fn new(
        what: impl Into<String>,
        published: impl Into<String>,
        ours: Measured,
        holds: impl Into<Option<bool>>,
    ) -> Self {
        Self { what: what.into(), published: published.into(), ours, holds: holds.into() }
    }

    pub fn drift(&self) -> Option<String> {
        let Measured { values, recorded, tolerance, share, .. } = &self.ours;
        let is_same = values.len() == recorded.len()
            && values
                .iter()
                .zip(recorded)
                .all(|(a, b)| (a - b).abs() <= tolerance + share * b.abs());
        let [now, then] = [values, recorded].map(|values| self.ours.shown(values));
        (!is_same).then(|| format!("{}: {now}, and {then} was recorded", self.what))
    }
}

pub fn table(claims: &[Claim]) -> String {
    if claims.iter().all(|claim| claim.published.is_empty()) {
        let row = |claim: &Claim| {
            format!("| {} | {} |\n", claim.what, claim.ours.shown(&claim.ours.values))
        };
        return format!(
            "| What | Ours |\n|---|---|\n{}",
            claims.iter().map(row).collect::<String>()
        );
    }
    let row = |Claim { what, published, ours, holds }: &Claim| {
        let holds = holds.map_or("", |holds| if holds { "yes" } else { "**no**" });
        format!("| {what} | {published} | {} | {holds} |\n", ours.shown(&ours.values))
    };
    let rows: String = claims.iter().map(row).collect();
    format!("| What | Published | Ours | Holds |\n|---|---|---|---|\n{rows}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drift_is_a_change_in_our_figure_and_not_a_false_claim() {
        let claim = |ours| Claim::new("x", "2", Measured::exact(&[ours], &[1.23], 2), false);
        assert_eq!(claim(1.234).drift(), None);
        assert_eq!(claim(1.24).drift().unwrap(), "x: 1.24, and 1.23 was recorded");
        assert!(claim(f64::NAN).drift().is_some());
        assert!(table(&[claim(1.234)]).ends_with("| x | 2 | 1.23 | **no** |\n"));
    }
}
