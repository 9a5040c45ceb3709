//! VMD and the empirical wavelets, beside `vmdpy` and `ewtpy`.

use std::f64::consts::TAU;

use fcm_ml::forecast::{Decomposition, Ewt, Vmd, VmdSweeps};
use serde_json::Value;

use crate::gap;
use crate::reference::get;

fn cases(fixture: &str) -> Vec<Value> {
    get(&serde_json::from_str::<Value>(fixture).unwrap()["cases"])
}

/// The peer returns the state before its last sweep, and copies the highest bin that it keeps into Nyquist's.
/// That adds a small wave of period 2 to each mode, which is taken out here.
#[test]
fn vmd_gives_vmdpys_modes() {
    let cases = cases(include_str!("../fixtures/vmd.json"));
    for case in &cases {
        let (vmd, signal): (_, Vec<f64>) =
            (Vmd { modes: get(&case["modes_wanted"]) }, get(&case["signal"]));
        let sweeps = VmdSweeps {
            narrowness: get(&case["alpha"]),
            ascent: get(&case["tau"]),
            holds_first: get(&case["first_mode_at_zero"]),
            sweeps: 499,
            tolerance: get(&case["tolerance"]),
        };
        let (modes, centres): (Vec<Vec<f64>>, Vec<f64>) =
            (get(&case["modes"]), get(&case["centre_frequencies"]));
        assert!(gap(&vmd.decompose(&signal, sweeps).modes.concat(), &modes.concat()) < 0.006);

        let found = vmd
            .decompose(&signal, VmdSweeps { sweeps: get::<usize>(&case["sweeps"]) - 1, ..sweeps });
        assert!(gap(&found.centres, &centres) < 1e-9);
        for (found, expected) in found.modes.iter().zip(&modes) {
            let wave = (0..)
                .zip(found)
                .map(|(row, value)| value + (expected[0] - found[0]) * (-1_f64).powi(row));
            assert!(gap(&wave.collect::<Vec<_>>(), expected) < 1e-8);
        }
    }
    assert_eq!(cases.len(), 3);
}

/// The peer adds one bin to each boundary, and its last filter wrongly falls off after its rise.
#[test]
fn ewt_gives_ewtpys_boundaries_and_filters() {
    let cases = cases(include_str!("../fixtures/ewt.json"));
    for case in &cases {
        let (ewt, signal): (_, Vec<f64>) =
            (Ewt { bands: get(&case["bands"]) }, get(&case["signal"]));
        let (boundaries, filters): (Vec<f64>, Vec<Vec<f64>>) =
            (get(&case["boundaries"]), get(&case["filters"]));
        let moved: Vec<_> =
            ewt.boundaries(&signal).iter().map(|at| at + TAU / signal.len() as f64).collect();
        assert!(gap(&moved, &boundaries) < 1e-9);

        let (found, last) = (Ewt::filters(&boundaries, signal.len()), ewt.bands - 1);
        assert!(gap(&found[..last].concat(), &filters[..last].concat()) < 1e-8);
        let risen = fcm_data::argmax(&filters[last]);
        assert!(gap(&found[last][..=risen], &filters[last][..=risen]) < 1e-8);
    }
    assert_eq!(cases.len(), 2);
}

#[test]
fn modes_and_bands_add_up_to_a_window_of_any_length() {
    for rows in [41, 48] {
        let window: Vec<_> =
            (0..rows).map(|row| f64::from(row * row).sin() + f64::from(row) / 9.0).collect();
        let (ewt, vmd) = (Ewt { bands: 4 }, Vmd { modes: 3 });
        for concepts in [
            ewt.split(window.clone(), &ewt.learn(&window, &[]).unwrap()),
            vmd.split(window.clone(), &[]),
        ] {
            let sums: Vec<f64> = (0..window.len())
                .map(|row| concepts.iter().map(|concept| concept[row]).sum())
                .collect();
            assert!(gap(&sums, &window) < 1e-12);
        }
    }
}
