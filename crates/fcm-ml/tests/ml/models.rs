//! The maps that models export, and the types of their errors.

use fcm_core::{Scenario, Simulator};
use fcm_ml::svm::Svm;
use fcm_ml::{
    ClusterCentres, Error, Estimator, IfFcm, InnerMap, LowLevel, Ltcn, Outputs, Predictor, Result,
    Rltcn, SvmFcm, Szwed,
};

use crate::{classes, gap, uniform, values};

#[test]
fn exported_maps_take_the_models_steps_in_the_engine() {
    let two = classes(uniform(80, 3, 1), |row| usize::from(row[0] + row[1] > 0.0));
    let numbers = values(uniform(80, 3, 1), |row| [40.0 + row[0] - row[2]]);
    let row = two.features().pick(&[5]);
    let last = |inner: Result<InnerMap>| {
        let inner = inner.unwrap();
        let given: Vec<_> = row.row(0).iter().copied().enumerate().collect();
        let (starts, clamps) =
            if inner.clamps_features { (Vec::new(), given) } else { (given, Vec::new()) };
        let scenario = Scenario { starts, clamps, ..Scenario::default() };
        let state = Simulator::new(&inner.map, &inner.settings)
            .unwrap()
            .advance(&[scenario], inner.steps)
            .unwrap()
            .remove(0);
        (state, inner.map)
    };

    let model = Rltcn::default().fit(&two).unwrap();
    let (state, map) = last(model.inner_map(&two.names()));
    let mut expected = model.states(&row).unwrap().row(0)[60..63].to_vec();
    map.to_user_units(&mut expected);
    assert!(gap(&state, &expected) < 1e-12);

    let outputs = |inner| last(inner).0[3..].to_vec();
    let model = Ltcn::default().fit(&numbers).unwrap();
    assert!(gap(&outputs(model.inner_map(&numbers.names())), model.scores(&row).row(0)) < 1e-9);
    let model = LowLevel::new(Outputs::ClassPerOutput).fit(&two).unwrap();
    assert!(gap(&outputs(model.inner_map(&two.names())), model.scores(&row).row(0)) < 1e-12);
    let model = ClusterCentres::default().fit(&two).unwrap();
    let active = outputs(model.inner_map(&two.names()));
    let score = |centre: &[f64]| -(active[0] - centre[0]).hypot(active[1] - centre[1]);
    let expected: Vec<_> = model.centres().rows().map(score).collect();
    assert!(gap(&expected, model.scores(&row).row(0)) < 1e-12);
    let series = crate::if_fcm::series(300, 1);
    let model = IfFcm { particles: 10, iterations: 10, ..IfFcm::default() }.fit(&series).unwrap();
    // The model stops once it has settled, and the engine takes all the steps.
    assert!(gap(&outputs(model.inner_map(&series.names())), model.scores(&row).row(0)) < 1e-3);
    let model = Szwed::default().fit(&two).unwrap();
    let expected: Vec<_> = model.scores(&row).values().iter().map(|raw| raw.tanh()).collect();
    assert!(gap(&outputs(model.inner_map(&two.names())), &expected) < 1e-12);
    let model = SvmFcm::default().fit(&two).unwrap();
    let expected = model.map().latents(&row).unwrap();
    assert!(gap(&outputs(model.inner_map(&two.names())), expected.row(0)) < 1e-12);
}

#[test]
fn errors_keep_their_types() {
    let data = classes(uniform(20, 2, 1), |row| usize::from(row[0] > 0.0));
    let unknown = Rltcn { activation: fcm_core::Named::new("wavy"), ..Rltcn::default() };
    let Err(Error::Cause(cause)) = unknown.fit(&data) else { panic!("it has no typed cause") };
    assert!(cause.downcast_ref::<fcm_core::Error>().is_some());
    for gamma in [0.0, f64::NAN] {
        let error = Svm { cost: 1.0, gamma: Some(gamma) }.fit(&data).unwrap_err();
        assert!(matches!(error, Error::Setting { name, .. } if name == "gamma"));
    }
}
