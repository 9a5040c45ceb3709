//! A map as serde data, for requests and settings that hold one. `fcm-io` has the files that users keep.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Concept, Map, Matrix, Weights};
use crate::curves::Curves;

/// `(cause, effect, weight)`.
type Edges = Vec<(usize, usize, f64)>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct MapData {
    concepts: Vec<Concept>,
    /// For each lag, the matrices of [`Weights::parts`].
    lags: Vec<Vec<Edges>>,
    /// In place of the lags.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    curves: Option<Curves>,
}

impl Serialize for Map {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let parts =
            |weights: &Weights| weights.parts().iter().map(|part| part.edges().collect()).collect();
        let lags = self.straight_lags().unwrap_or_default().iter().map(parts).collect();
        MapData { concepts: self.concepts.clone(), lags, curves: self.curves().cloned() }
            .serialize(out)
    }
}

impl<'de> Deserialize<'de> for Map {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let MapData { concepts, lags, curves } = MapData::deserialize(input)?;
        match curves {
            Some(curves) if lags.is_empty() => {
                return Self::curved(concepts, curves).map_err(D::Error::custom);
            }
            Some(_) => return Err(D::Error::custom("a map has lags or curves, and not both")),
            None => {}
        }
        let weights = |parts: Vec<Edges>| {
            let parts = parts.into_iter().map(|edges| Matrix::sparse(concepts.len(), edges));
            Weights::from_parts(parts.collect::<Result<_, _>>().map_err(D::Error::custom)?)
                .ok_or_else(|| D::Error::custom("a lag must have one, two or three matrices"))
        };
        let lags = lags.into_iter().map(weights).collect::<Result<_, _>>()?;
        Self::new(concepts, lags).map_err(D::Error::custom)
    }
}
