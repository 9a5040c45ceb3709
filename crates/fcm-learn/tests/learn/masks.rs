//! Sums that only their total shows: of sites with the same columns, and of sites with the same rows.

use fcm_learn::federation::vertical::{MaskedColumns, Pad, Rows, deal};
use fcm_learn::federation::{
    Blocks, Masking, PublicKey, Refusal, SiteKey, Summary, Summing, Terms, Total,
};
use fcm_learn::synthetic::map_with_causes;
use fcm_learn::{Result, Series};

use crate::federation::{RIDGE, changed, named, refusal, site, terms, total_of};
use crate::{distance, fitted};

struct Study {
    terms: Terms,
    sites: Vec<Series>,
    keys: Vec<SiteKey>,
    peers: Vec<PublicKey>,
}

impl Study {
    /// Each site alone has too few steps for plain sums.
    fn new(count: u64) -> Self {
        let map = map_with_causes(20, 3, 1).unwrap();
        let keys: Vec<_> =
            (0..count).map(|at| SiteKey::generate(format!("site {at}")).unwrap()).collect();
        let (sites, peers) = (
            (0..count).map(|seed| site(&map, 20, seed)).collect(),
            keys.iter().map(|key| key.public().unwrap()).collect(),
        );
        Self { terms: terms(&map), sites, keys, peers }
    }

    fn masked(&mut self, at: usize, round: &str, folds: usize) -> Result<Summary> {
        let masking = Masking { key: &mut self.keys[at], peers: &self.peers, round };
        Ok(Summing::of(&self.sites[at], &self.terms)?
            .finish(Blocks { folds, may_reveal: false }, Some(masking))?
            .0)
    }
}

/// The share of the bits that are set in the numbers of what is sent.
fn share_of_ones(sent: &impl serde::Serialize) -> f64 {
    let text = serde_json::to_value(sent).unwrap()["numbers"].as_str().unwrap().to_owned();
    let digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    f64::from(
        text.chars().filter_map(|digit| digits.find(digit)).map(usize::count_ones).sum::<u32>(),
    ) / (6 * text.len()) as f64
}

#[test]
fn a_masked_total_is_the_plain_one_to_the_bit_and_each_part_looks_random() {
    let mut study = Study::new(4);
    assert!(matches!(
        refusal(Summary::of(&study.sites[0], &study.terms)),
        Refusal::TooFewSteps { .. }
    ));
    let parts = named((0..4).map(|at| study.masked(at, "spring", 2).unwrap()));
    let (masked, plain) = (Total::of(&parts).unwrap(), total_of(&study.sites, &study.terms));
    assert_eq!(masked.sums(), plain.sums());
    let [masked, plain] = [masked, plain]
        .map(|total| total.learn(&study.terms.setup().unwrap(), &RIDGE).unwrap().fit.map);
    assert_eq!(masked, plain);
    assert!(parts.iter().all(|(_, part)| (share_of_ones(part) - 0.5).abs() < 0.01));
}

#[test]
fn a_part_that_is_missing_repeated_or_of_another_round_is_named() {
    let mut study = Study::new(3);
    let [a, b, c] = [0, 1, 2].map(|at| study.masked(at, "spring", 1).unwrap());
    let refused = |parts: &[&Summary]| refusal(Total::of(&named(parts.iter().copied().cloned())));
    assert_eq!(refused(&[&a, &c]), Refusal::MissingSites(vec!["site 1".into()]));
    assert_eq!(refused(&[&a, &b, &c, &b]), Refusal::Twice("b".into(), "d".into()));
    let late = study.masked(2, "summer", 1).unwrap();
    assert_eq!(
        refused(&[&a, &b, &late]).to_string(),
        "c does not go with a: it is of the round \"summer\", not \"spring\""
    );
    let mut damaged = serde_json::to_value(&b).unwrap();
    let numbers = damaged["numbers"].as_str().unwrap();
    damaged["numbers"] =
        format!("{}{}", if numbers.starts_with('A') { 'B' } else { 'A' }, &numbers[1..]).into();
    assert_eq!(
        refused(&[&a, &serde_json::from_value(damaged).unwrap(), &c]),
        Refusal::Damaged("b".into())
    );

    let first = study.masked(0, "autumn", 1).unwrap();
    study.peers[2] = SiteKey::generate("site 2").unwrap().public().unwrap();
    assert!(
        refused(&[&first, &study.masked(1, "autumn", 1).unwrap()])
            .to_string()
            .ends_with("the same key for \"site 2\"")
    );
}

#[test]
fn a_site_refuses_a_mask_that_would_not_hide_it() {
    let mut study = Study::new(3);
    assert_eq!(
        refusal(study.masked(0, "spring", 5)),
        Refusal::TooFewForFolds { steps: 60, folds: 5, needed: 28 }
    );
    study.masked(0, "spring", 1).unwrap();
    assert_eq!(refusal(study.masked(0, " spring", 1)), Refusal::RoundUsed("spring".into()));
    study.peers[1].key = "00".repeat(32);
    assert_eq!(refusal(study.masked(0, "summer", 1)), Refusal::DamagedKey("site 1".into()));
    study.peers[1].key = study.peers[2].key.to_uppercase();
    assert!(matches!(refusal(study.masked(0, "summer", 1)), Refusal::SameSite(..)));
    study.peers.remove(1);
    assert_eq!(refusal(study.masked(0, "summer", 1)), Refusal::TooFewSites(2));
}

const OWN: [&[usize]; 3] = [&[4, 0], &[1], &[2, 5, 3]];

fn columns(series: &Series, own: &[usize]) -> Series {
    let pick = |values: &[f64]| {
        values.chunks(series.width()).flat_map(|row| own.iter().map(|&at| row[at])).collect()
    };
    Series::from_runs(
        own.iter().map(|&at| &series.names()[at]),
        series.runs().iter().map(|run| pick(&run.values)),
    )
    .unwrap()
}

/// All rows, each site's columns of them, the terms with the concepts as the sites list them, and the pads.
fn dealt(order: usize) -> (Series, [Series; 3], Terms, Vec<Pad>) {
    let map = map_with_causes(6, 3, 1).unwrap();
    let (series, ranges) = (site(&map, 100, 1), terms(&map).ranges);
    let sites: Vec<(_, Vec<_>)> = ["lab", "ward", "home"]
        .iter()
        .zip(OWN)
        .map(|(name, own)| (name.to_string(), own.iter().map(|&at| ranges[at].clone()).collect()))
        .collect();
    let terms =
        Terms { order, ..Terms::new(sites.iter().flat_map(|site| site.1.clone()).collect()) };
    let pads = deal(&terms, &sites, 100 * (4 - order), Blocks::default()).unwrap();
    (columns(&series, &OWN.concat()), OWN.map(|own| columns(&series, own)), terms, pads)
}

fn swap(pads: &mut [Pad], own: &[Series]) -> Vec<(String, MaskedColumns)> {
    pads.iter_mut()
        .zip(own)
        .map(|(pad, own)| (pad.site().to_owned(), pad.mask_columns(Rows::unnamed(own)).unwrap()))
        .collect()
}

#[test]
fn sites_with_different_columns_get_the_pooled_map() {
    for order in [1, 2] {
        let (all, own, terms, mut pads) = dealt(order);
        let swapped = swap(&mut pads, &own);
        let parts = named(
            pads.iter_mut()
                .zip(&own)
                .map(|(pad, own)| pad.summarise(Rows::unnamed(own), &swapped).unwrap()),
        );
        assert!(swapped.iter().all(|(_, sent)| (share_of_ones(sent) - 0.5).abs() < 0.02));
        assert!(parts.iter().all(|(_, sent)| (share_of_ones(sent) - 0.5).abs() < 0.02));
        let (total, setup) = (Total::of(&parts).unwrap(), terms.setup().unwrap());
        let joint = total.learn(&setup, &RIDGE).unwrap();
        assert!(distance(&joint.fit.map, &fitted(&RIDGE, &all, &setup).map) < 1e-10);
        assert!(
            total.runs() == 100
                && joint.held_out.unwrap().errors.iter().all(|rmse| rmse.map < rmse.last_step)
        );
        assert_eq!(refusal(Total::of(&parts[1..])), Refusal::MissingSites(vec!["lab".into()]));
    }
}

#[test]
fn a_pad_serves_once_and_only_for_the_same_rows() {
    let (_, own, _, mut pads) = dealt(1);
    let (mut fresh, swapped) = (pads[0].clone(), swap(&mut pads, &own));
    let (pad, rows) = (&mut pads[0], Rows::unnamed(&own[0]));
    assert_eq!(
        refusal(pad.mask_columns(Rows::unnamed(&changed(&own[0], |_, value| value * 0.9)))),
        Refusal::PadUsed
    );
    assert_eq!(
        refusal(pad.summarise(rows, &swapped[..2])),
        Refusal::MissingSites(vec!["home".into()])
    );
    assert_eq!(
        refusal(pad.summarise(rows, &swap(&mut dealt(1).3, &own))),
        Refusal::OtherDeal("lab".into())
    );
    assert_eq!(
        refusal(pad.mask_columns(Rows::unnamed(&own[0].heads(&[4; 99]).unwrap()))),
        Refusal::OtherSteps { dealt: 300, steps: 297 }
    );
    let flagged =
        changed(&own[0], |at, value| if at % 2 == 0 { f64::from(at == 50) } else { value });
    assert!(matches!(
        refusal(fresh.mask_columns(Rows::unnamed(&flagged))),
        Refusal::StandsOut { .. }
    ));

    let later = [(
        "ward".to_owned(),
        pads[1].mask_columns(Rows { first_times: &[2.0; 100], ..Rows::unnamed(&own[1]) }).unwrap(),
    )];
    let timed = Rows { first_times: &[1.0; 100], ..rows };
    assert_eq!(
        refusal(pads[0].summarise(timed, &later)),
        Refusal::OtherRows("ward".into(), "times")
    );
}
