//! A site's two turns.

use super::{Deal, Hand, Layout, MaskedColumns, Pad, Rows, Sender, column, dot};
use crate::Result;
use crate::federation::coding::{Coding, FRACTION_BITS};
use crate::federation::mask::Cover;
use crate::federation::sealed::{Sealed, digest, hex};
use crate::federation::slices::{Run, Site, Slice};
use crate::federation::steps::Steps;
use crate::federation::summary::Header;
use crate::federation::{PublicKey, Refusal, Summary};

/// Values are integers that count in so small a unit that their products count as sums do.
const VALUE_UNIT: f64 = (1_u64 << (FRACTION_BITS / 2)) as f64;

impl Pad {
    /// The first turn: the site's columns, for each other site. The pad is from then on good for these values alone.
    ///
    /// # Errors
    /// Rows that do not suit the deal, a row that would stand out in the total, or [`Refusal::PadUsed`].
    pub fn mask_columns(&mut self, rows: Rows<'_>) -> Result<MaskedColumns> {
        let (layout, own) = self.values(rows)?;
        let hand = &self.dealt.about;
        let random = hand.random_columns(&layout)?;
        let masked = own[hand.deal.steps..]
            .iter()
            .zip(random)
            .map(|(value, random)| value.wrapping_add(random));
        Ok(MaskedColumns(Sealed::new(hand.sender(rows), masked.collect())))
    }

    /// The second turn: the site's summary, given the others' columns, each with what messages call it. Its own may
    /// be among them.
    ///
    /// # Errors
    /// Also a [`Refusal`] that names columns which are missing, damaged, given twice, or of other rows.
    pub fn summarise(
        &mut self,
        rows: Rows<'_>,
        peers: &[(String, MaskedColumns)],
    ) -> Result<Summary> {
        let (layout, own) = self.values(rows)?;
        let hand @ Hand { deal, site, .. } = &self.dealt.about;
        let (masked, random) = (hand.checked(peers, rows, &layout)?, hand.random_columns(&layout)?);
        let mut numbers = Vec::new();
        for steps in deal.folds() {
            let own = |at: usize| column(&own, at + 1, deal, &steps);
            let theirs = |(site, at): (usize, usize)| column(masked[site], at, deal, &steps);
            // With A + R and B + Q swapped, -R·(B + Q), (A + R)·B and the dealer's R·Q add up to A·B.
            numbers.extend(layout.pairs().map(|[a, b]| match (a.0 == *site, b.0 == *site) {
                (true, true) => dot(own(a.1), own(b.1)),
                (true, false) => dot(column(&random, a.1, deal, &steps), theirs(b)).wrapping_neg(),
                (false, true) => dot(theirs(a), own(b.1)),
                (false, false) => 0,
            }));
            let counts_runs = *site == 0 && steps.start == 0;
            numbers.push(if counts_runs {
                (rows.series.runs().len() as i128) << FRACTION_BITS
            } else {
                0
            });
        }
        let shares = numbers.into_iter().chain([0]).zip(&self.dealt.numbers);
        let sites =
            deal.sites.iter().map(|(name, _)| PublicKey { name: name.clone(), key: String::new() });
        let cover = Cover { round: deal.round(), sites: sites.collect(), site: *site };
        let header = Header { terms: deal.terms.clone(), folds: deal.folds, mask: Some(cover) };
        Ok(Summary(Sealed::new(
            header,
            shares.map(|(own, dealt)| own.wrapping_add(*dealt)).collect(),
        )))
    }

    /// All of the site's columns as integers, end to end, once the pad is bound to them.
    fn values(&mut self, rows: Rows<'_>) -> Result<(Layout, Vec<i128>)> {
        self.dealt.check("the pad")?;
        let Hand { deal, site, .. } = &self.dealt.about;
        let layout = deal.layout()?;
        let coding = layout.sites.get(*site).ok_or_else(|| Refusal::Damaged("the pad".into()))?;
        let (mut steps, mut run_ends) =
            (Steps::new(coding.clone(), rows.series.names(), false)?, Vec::new());
        for run in rows.series.runs() {
            steps.begin_run();
            steps.push(&run.values)?;
            run_ends.push(steps.ready.len() / coding.width());
        }
        let (all, width) = (&steps.ready, coding.width());
        if all.len() != deal.steps * width {
            return Err(Refusal::OtherSteps { dealt: deal.steps, steps: all.len() / width }.into());
        } else if !deal.may_reveal {
            check_exposure(all, &run_ends, deal, coding)?;
        }
        let columns = (0..width).flat_map(|at| all[at..].iter().step_by(width));
        let values: Vec<_> = columns.map(|value| (value * VALUE_UNIT).round() as i128).collect();
        let used_for = hex(&digest(&deal.salt, &values));
        match *self.used_for.get_or_insert_with(|| used_for.clone()) == used_for {
            true => Ok((layout, values)),
            false => Err(Refusal::PadUsed.into()),
        }
    }
}

impl Deal {
    /// What the collector may know it by.
    fn round(&self) -> String {
        format!("deal {}", hex(&digest(&self.salt, &[])[..8]))
    }
}

impl Hand {
    fn sender(&self, Rows { series, run_names, first_times }: Rows<'_>) -> Sender {
        let (salt, lengths): (_, Vec<_>) = (&self.deal.salt, series.lengths().collect());
        let rows = [
            Some(digest(&(salt, lengths), &[])),
            (!run_names.is_empty()).then(|| digest(&(salt, run_names), &[])),
            (!first_times.is_empty()).then(|| digest(&(salt, first_times), &[])),
        ];
        Sender {
            round: self.deal.round(),
            site: self.site,
            rows: rows.map(|digest| digest.map(|bytes| hex(&bytes))),
        }
    }

    /// Each other site's masked columns, by its place.
    fn checked<'a>(
        &self,
        peers: &'a [(String, MaskedColumns)],
        rows: Rows<'_>,
        layout: &Layout,
    ) -> Result<Vec<&'a [i128]>, Refusal> {
        let (own, mut found) = (self.sender(rows), vec![None; self.deal.sites.len()]);
        for (name, MaskedColumns(sent)) in peers {
            sent.check(name)?;
            let mut traits = sent.about.rows.iter().zip(&own.rows).zip([
                "lengths of the runs",
                "names of the runs",
                "times",
            ]);
            if sent.about.round != own.round {
                return Err(Refusal::OtherDeal(name.clone()));
            } else if let Some((_, what)) =
                traits.find(|((a, b), _)| a.is_some() && b.is_some() && a != b)
            {
                return Err(Refusal::OtherRows(name.clone(), what));
            } else if sent.about.site >= found.len()
                || sent.numbers.len() != layout.sent_len(sent.about.site, &self.deal)
            {
                return Err(Refusal::Damaged(name.clone()));
            } else if let Some((earlier, _)) =
                found[sent.about.site].replace((name, &sent.numbers[..]))
            {
                return Err(Refusal::Twice(earlier.clone(), name.clone()));
            }
        }
        let missing = (0..found.len()).filter(|&site| site != self.site && found[site].is_none());
        match Vec::from_iter(missing.map(|site| self.deal.sites[site].0.clone())) {
            missing if missing.is_empty() => {
                Ok(found.iter().map(|sent| sent.map_or(&[][..], |sent| sent.1)).collect())
            }
            missing => Err(Refusal::MissingSites(missing)),
        }
    }
}

/// The total is read fold by fold, so no row may stand out in any.
fn check_exposure(
    steps: &[f64],
    run_ends: &[usize],
    deal: &Deal,
    coding: &Coding,
) -> Result<(), Refusal> {
    let (width, mut scratch) = (coding.width(), coding.scratch());
    let spans = || [0].into_iter().chain(run_ends.iter().copied()).zip(run_ends.iter().copied());
    let run_of = |number, (start, end): (usize, usize)| {
        let mut run = Run::new(coding, number);
        run.add(&steps[start * width..end * width], width);
        run
    };
    let mut site = Site::new(coding);
    spans().for_each(|span| site.add(&run_of(0, span)));
    deal.folds().try_for_each(|fold| {
        let mut slice = Slice::new(coding);
        for (number, (start, end)) in spans().enumerate() {
            let (first, last) = (start.max(fold.start), end.min(fold.end));
            if first < last {
                let mut run = run_of(number, (start, end));
                slice.watch(&steps[first * width..last * width], width, &mut run);
                slice.credit(&run);
            }
        }
        coding.add_steps(
            &steps[fold.start * width..fold.end * width],
            &mut scratch,
            &mut slice.sums,
        );
        slice.check_exposure(coding, &site)
    })
}
