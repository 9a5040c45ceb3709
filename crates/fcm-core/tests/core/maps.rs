use fcm_core::{Concept, Error, Map, Matrix, Settings, Simulator, Weights};

fn edgeless(names: &[&str]) -> Map {
    let weights = Matrix::sparse(names.len(), []).unwrap();
    Map::new(Concept::numbered(names.iter().copied()), vec![weights.into()]).unwrap()
}

#[test]
fn names_match_across_case_spaces_and_accent_encodings() {
    let map = edgeless(&["C1", " Fish  stock ", "Coût (€)"]);
    assert_eq!(map.find("c1"), Ok(0));
    assert_eq!(map.find("fish\u{a0}stock"), Ok(1));
    assert_eq!(map.find("COU\u{302}T (€) "), Ok(2));
}

#[test]
fn an_unknown_name_gets_the_nearest_one() {
    let map = edgeless(&["Fish", "Fishing effort", "Pollution"]);
    let message = |name| map.find(name).unwrap_err().to_string();
    assert_eq!(message("Fsh"), r#"the map has no concept "Fsh"; did you mean "Fish"?"#);
    assert!(message("effort").contains("Fishing effort"));
    assert_eq!(message("Tourism"), r#"the map has no concept "Tourism""#);
}

#[test]
fn repeated_and_empty_names_are_told_apart_by_id() {
    let map = edgeless(&["Fish", "Fish", "", "cod", "Cod"]);
    assert_eq!(map.labels(), ["Fish #1", "Fish #2", "#3", "cod", "Cod"]);
    for (index, label) in map.labels().iter().enumerate() {
        assert_eq!(map.find(label), Ok(index));
        assert_eq!(map.find(&format!("#{}", index + 1)), Ok(index));
    }
    for name in ["Fish", "COD"] {
        assert!(matches!(map.find(name), Err(Error::AmbiguousConcept { .. })));
    }
    assert!(map.find("").is_err());
}

#[test]
fn a_name_that_looks_like_a_label_keeps_its_own_concept() {
    let map = edgeless(&["A", "A", "A #1"]);
    assert_eq!(map.labels(), ["A #1'", "A #2", "A #1"]);
    assert_eq!(map.find("A #1"), Ok(2));
}

#[test]
fn malformed_maps_are_refused() {
    let nan = Matrix::from_rows(&[[0.0, 0.0], [f64::NAN, 0.0]]).unwrap_err();
    assert!(nan.to_string().contains("row 2, column 1"));
    assert!(Matrix::from_rows(&[[0.0, 1.0]]).is_err());
    assert!(Matrix::sparse(2, [(0, 2, 1.0)]).is_err());
    assert!(Matrix::sparse(2, [(0, 1, 1.0), (0, 1, 0.0)]).is_err());
    assert!(Map::from_rows(["A"], &[[0.0; 2]; 2]).is_err());
    assert!(Map::unnamed(Matrix::sparse(0, []).unwrap()).is_err());
    let twins = vec![Concept::new("1", "A"), Concept::new("1", "B")];
    let error = Map::new(twins, vec![Matrix::sparse(2, []).unwrap().into()]).unwrap_err();
    assert_eq!(error, Error::DuplicateId("1".into()));
}

#[test]
fn interval_weights_must_be_ordered_and_are_not_simulated() {
    let interval = |lower, upper| {
        let parts = [lower, upper].map(|weight| Matrix::from_rows(&[[weight]]).unwrap());
        Map::new(Concept::numbered(["A"]), vec![Weights::from_parts(parts.into()).unwrap()])
    };
    assert!(matches!(interval(0.0, -0.1), Err(Error::UnorderedWeight { .. })));
    let map = interval(-0.6, 0.0).unwrap();
    let error = Simulator::new(&map, &Settings::default()).unwrap_err();
    assert_eq!(error, Error::NotCrisp("interval"));
}

#[test]
fn weights_whose_sum_overflows_are_refused() {
    let map = Map::from_rows(["A", "B"], &[[1e308, 0.0], [1e308, 0.0]]).unwrap();
    assert_eq!(
        Simulator::new(&map, &Settings::default()).unwrap_err(),
        Error::Overflow("A".into())
    );
}
