//! A map as serde data, for requests and settings that hold one. `fcm-io` has the files that users keep.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Concept, Map, Matrix, Weights};

/// `(cause, effect, weight)`.
type Edges = Vec<(usize, usize, f64)>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct MapData {
    concepts: Vec<Concept>,
    /// For each lag, the matrices of [`Weights::parts`].
    lags: Vec<Vec<Edges>>,
}

impl Serialize for Map {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let parts =
            |weights: &Weights| weights.parts().iter().map(|part| part.edges().collect()).collect();
        MapData { concepts: self.concepts.clone(), lags: self.lags.iter().map(parts).collect() }
            .serialize(out)
    }
}

impl<'de> Deserialize<'de> for Map {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let MapData { concepts, lags } = MapData::deserialize(input)?;
        let weights = |parts: Vec<Edges>| {
            let parts = parts.into_iter().map(|edges| Matrix::sparse(concepts.len(), edges));
            Weights::from_parts(parts.collect::<Result<_, _>>().map_err(D::Error::custom)?)
                .ok_or_else(|| D::Error::custom("a lag must have one, two or three matrices"))
        };
        let lags = lags.into_iter().map(weights).collect::<Result<_, _>>()?;
        Self::new(concepts, lags).map_err(D::Error::custom)
    }
}
