use serde::{Deserialize, Serialize, Serializer};

/// A figure for a model and for its two baselines, on the same rows. It is written as a list of the three.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub struct Comparison<T> {
    /// The model's.
    pub model: T,
    /// That of repeating the last target.
    pub last_value: T,
    /// That of plain recursive least squares.
    pub rls: T,
}

impl<T> Comparison<T> {
    /// Another figure from each.
    pub fn map<U>(&self, figure: impl Fn(&T) -> U) -> Comparison<U> {
        let Self { model, last_value, rls } = self;
        Comparison { model: figure(model), last_value: figure(last_value), rls: figure(rls) }
    }

    /// The three in the order of the fields.
    pub fn each(&self) -> [&T; 3] {
        [&self.model, &self.last_value, &self.rls]
    }
}

impl<T: Serialize> Serialize for Comparison<T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.each().serialize(out)
    }
}
