use std::collections::HashMap;

/// Texts that often repeat, each stored once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labels {
    levels: Vec<String>,
    codes: Vec<Option<u32>>,
    lookup: HashMap<String, u32>,
    is_exact: bool,
}

impl Labels {
    /// No rows yet, of declared categories: no two are ever merged, and none is taken for a date.
    pub fn exact() -> Self {
        Self { is_exact: true, ..Self::default() }
    }

    /// Declared categories, as for [`exact`](Self::exact), from each row's index among the `levels`. A row whose
    /// index is no level's has no value.
    pub fn from_codes(levels: &[String], codes: impl Iterator<Item = usize>) -> Self {
        let (mut labels, mut known) = (Self::exact(), vec![None; levels.len()]);
        for code in codes {
            let own = known
                .get_mut(code)
                .map(|own| *own.get_or_insert_with(|| labels.code(&levels[code])));
            labels.codes.push(own);
        }
        labels
    }

    /// Adds a row, which may have no value.
    pub fn push(&mut self, label: Option<&str>) {
        let code = label.map(|label| self.code(label));
        self.codes.push(code);
    }

    /// The different texts, in the order in which they first appear.
    pub fn levels(&self) -> &[String] {
        &self.levels
    }

    /// Each row's index among the [`levels`](Self::levels).
    pub fn codes(&self) -> &[Option<u32>] {
        &self.codes
    }

    /// One row's text.
    pub fn get(&self, row: usize) -> Option<&str> {
        Some(&self.levels[self.codes[row]? as usize])
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// How many rows each level has.
    pub(crate) fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.levels.len()];
        self.codes.iter().flatten().for_each(|&code| counts[code as usize] += 1);
        counts
    }

    /// The first row of a level.
    pub(crate) fn first_row(&self, level: usize) -> usize {
        self.codes.iter().position(|&code| code == Some(level as u32)).unwrap_or(0)
    }

    /// The same rows, with each level under a new name or missing.
    pub(crate) fn renamed<'a>(&self, name: impl Fn(usize) -> Option<&'a str>) -> Self {
        let mut renamed = Self { is_exact: self.is_exact, ..Self::default() };
        let codes: Vec<_> =
            (0..self.levels.len()).map(|level| Some(renamed.code(name(level)?))).collect();
        renamed.codes = self.codes.iter().map(|&code| codes[code? as usize]).collect();
        renamed
    }

    pub(crate) fn pick(&self, rows: &[usize]) -> Self {
        let mut picked = Self { is_exact: self.is_exact, ..Self::default() };
        rows.iter().for_each(|&row| picked.push(self.get(row)));
        picked
    }

    fn code(&mut self, label: &str) -> u32 {
        self.lookup.get(label).copied().unwrap_or_else(|| {
            self.lookup.insert(label.to_owned(), self.levels.len() as u32);
            self.levels.push(label.to_owned());
            self.levels.len() as u32 - 1
        })
    }
}

impl<S: AsRef<str>> FromIterator<S> for Labels {
    fn from_iter<I: IntoIterator<Item = S>>(texts: I) -> Self {
        let mut labels = Self::default();
        texts.into_iter().for_each(|text| labels.push(Some(text.as_ref())));
        labels
    }
}
