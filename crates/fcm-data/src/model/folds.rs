use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::Targets;

/// Which fold holds out each row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folds {
    of_row: Vec<usize>,
    count: usize,
}

impl Folds {
    /// Folds as given, numbered from 0.
    pub fn new(of_row: Vec<usize>) -> Self {
        let mut used = of_row.clone();
        used.sort_unstable();
        used.dedup();
        Self {
            of_row: of_row
                .iter()
                .map(|fold| used.partition_point(|earlier| earlier < fold))
                .collect(),
            count: used.len(),
        }
    }

    /// Deals each class's rows to the folds in turn, or all rows if the targets are numbers. With a
    /// seed, the rows are shuffled first.
    pub fn stratified(targets: &Targets, count: usize, seed: Option<u64>) -> Self {
        let mut groups = groups(targets);
        let mut random = seed.map(ChaCha8Rng::seed_from_u64);
        random
            .iter_mut()
            .for_each(|random| groups.iter_mut().for_each(|rows| rows.shuffle(random)));
        Self::assign(&groups, |place, _| place % count.max(1))
    }

    /// Blocks of consecutive rows. If one block would hold a whole class, as in a file that is sorted
    /// by class, each class's rows are cut into blocks instead.
    pub fn blocked(targets: &Targets, count: usize) -> Self {
        let groups = groups(targets);
        let (rows, block) =
            (groups.iter().map(Vec::len).sum(), |place, all| place * count.max(1) / all);
        let is_confined = |members: &Vec<usize>| {
            let blocks = members.chunk_by(|&a, &b| block(a, rows) == block(b, rows));
            groups.len() > 1
                && members.len() > 1
                && 10 * blocks.map(<[usize]>::len).max().unwrap_or(0) > 9 * members.len()
        };
        let is_sorted =
            groups.iter().all(|members| members.windows(2).all(|pair| pair[1] == pair[0] + 1));
        match is_sorted || groups.iter().any(is_confined) {
            true => Self::assign(&groups, block),
            false => Self::assign(&[(0..rows).collect()], block),
        }
    }

    /// Folds in which the rows of each group stay together. `deal` is given the first row of each.
    pub fn of_groups(
        targets: &Targets,
        groups: Option<&[usize]>,
        deal: impl Fn(&Targets) -> Self,
    ) -> Self {
        let Some(groups) = groups else { return deal(targets) };
        let (mut firsts, mut places) = (Vec::new(), std::collections::HashMap::new());
        for (row, group) in groups.iter().enumerate() {
            places.entry(group).or_insert_with(|| {
                firsts.push(row);
                firsts.len() - 1
            });
        }
        let dealt = deal(&targets.pick(&firsts));
        Self::new(groups.iter().map(|group| dealt.of_row[places[group]]).collect())
    }

    /// The number of folds. Each holds out at least one row.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The rows to train on, and those to test on.
    pub fn split(&self, fold: usize) -> (Vec<usize>, Vec<usize>) {
        (0..self.of_row.len()).partition(|&row| self.of_row[row] != fold)
    }

    fn assign(groups: &[Vec<usize>], fold: impl Fn(usize, usize) -> usize) -> Self {
        let mut of_row = vec![0; groups.iter().map(Vec::len).sum()];
        for rows in groups {
            rows.iter().enumerate().for_each(|(place, &row)| of_row[row] = fold(place, rows.len()));
        }
        Self::new(of_row)
    }
}

fn groups(targets: &Targets) -> Vec<Vec<usize>> {
    match targets {
        Targets::Values(values) => vec![(0..values.len()).collect()],
        Targets::Classes { labels, .. } => {
            let mut rows: Vec<_> = (0..labels.len()).collect();
            rows.sort_by_key(|&row| labels[row]);
            rows.chunk_by(|&a, &b| labels[a] == labels[b]).map(<[usize]>::to_vec).collect()
        }
    }
}
