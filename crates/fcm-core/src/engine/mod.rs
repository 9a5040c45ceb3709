mod batch;
mod cycle;
mod extrapolation;
mod kernel;
mod lanes;
mod settle;
mod tile;

use batch::Ending;
pub use batch::{Batch, EdgeChange, Runs};
use kernel::Kernel;
pub use kernel::Product;
use rayon::prelude::*;
pub use settle::Stop;
use settle::{Results, Settler};
use tile::Tile;

use crate::curves::CurvedStep;
use crate::error::check_len;
use crate::simd::GROUP;
use crate::step::AnyStep;
use crate::{Error, Map, Outcome, Result, Settings, Step};

/// The most values in one trajectory.
const MAX_TRAJECTORY: usize = 20_000_000;
/// With fewer rows, a tile is done sooner than another thread wakes.
const LEAST_SHARED: usize = 200;

/// Steps many runs of one map at once, in activation units.
///
/// Runs are cut into tiles that stay in cache, and tiles are spread over rayon's current thread
/// pool. Results do not depend on the number of threads, and a step allocates nothing.
///
/// ```
/// use fcm_core::{Batch, Engine, Map, Outcome, Settings, Stop};
///
/// let map = Map::from_rows(["A", "B"], &[[0.0, 0.7], [-0.4, 0.0]])?;
/// let engine = Engine::new(&map, &Settings::default())?;
/// let starts = Batch::from_starts(2, vec![0.0, 0.0, 1.0, 0.0, 0.3, 0.9])?;
/// let runs = engine.settle(&starts, Stop::default())?;
/// assert!(runs.outcomes().eq([Outcome::FixedPoint; 3]));
/// # Ok::<(), fcm_core::Error>(())
/// ```
#[derive(Debug)]
pub struct Engine {
    kernel: Kernel,
}

impl Engine {
    /// An engine for the map under the settings' rule, activation and weight threshold.
    ///
    /// # Errors
    /// If the weights are neither crisp nor curves, or a setting is out of range for this map.
    pub fn new(map: &Map, settings: &Settings) -> Result<Self> {
        if let Some(step) = CurvedStep::of(map, settings)? {
            return Ok(Self { kernel: Kernel::curved(step) });
        }
        Ok(match AnyStep::new(map, settings)? {
            AnyStep::Lowered(step) => Self::from_step(&step),
            AnyStep::Custom { step, bias, activation } => {
                Self { kernel: Kernel::custom(step, map.lags().len(), bias, activation) }
            }
        })
    }

    /// An engine for a lowered step, with the product that suits it.
    pub fn from_step(step: &Step) -> Self {
        Self::with_product(step, Product::best_for(step))
    }

    /// An engine for a lowered step, with a product of the caller's choice.
    pub fn with_product(step: &Step, product: Product) -> Self {
        Self { kernel: Kernel::lowered(step, product) }
    }

    /// The state of each run after exactly `steps` steps, end to end.
    ///
    /// # Errors
    /// If the batch is for a map of another size.
    pub fn advance(&self, batch: &Batch, steps: usize) -> Result<Vec<f64>> {
        let (size, width) = self.layout(batch)?;
        let mut states = vec![0.0; batch.len() * size];
        states.par_chunks_mut(width * size).enumerate().for_each_init(
            || Tile::new(&self.kernel, batch, width),
            |tile, (index, states)| {
                tile.load(index * width..index * width + states.len() / size);
                (0..steps).for_each(|_| tile.step());
                states.chunks_exact_mut(size).enumerate().for_each(|(lane, s)| tile.read(lane, s));
            },
        );
        Ok(states)
    }

    /// Steps each run until it reaches a fixed point, a cycle or the step limit.
    ///
    /// # Errors
    /// If the batch is for a map of another size.
    pub fn settle(&self, batch: &Batch, stop: Stop) -> Result<Runs> {
        self.settle_by(batch, stop, false)
    }

    /// As [`settle`](Self::settle), for runs that are known to have one fixed point, which draws every state.
    /// It jumps ahead along their paths, so slow ones take far fewer steps. Without that knowledge it could
    /// land on a fixed point that no run reaches.
    ///
    /// # Errors
    /// If the batch is for a map of another size.
    pub fn settle_unique(&self, batch: &Batch, stop: Stop) -> Result<Runs> {
        self.settle_by(batch, stop, true)
    }

    fn settle_by(&self, batch: &Batch, stop: Stop, extrapolates: bool) -> Result<Runs> {
        let (size, width) = self.layout(batch)?;
        let mut states = vec![0.0; batch.len() * size];
        let unfinished = Ending { outcome: Outcome::Undecided, steps: 0, range: None };
        let mut endings = vec![unfinished; batch.len()];
        let tiles = states.par_chunks_mut(width * size).zip(endings.par_chunks_mut(width));
        let rows = self.kernel.rows();
        tiles.enumerate().for_each_init(
            || Settler::new(Tile::new(&self.kernel, batch, width), rows, width, stop, extrapolates),
            |settler, (index, (states, endings))| {
                let runs = index * width..index * width + endings.len();
                settler.settle(Results { runs, size, states, endings });
            },
        );
        Ok(Runs { size, states, endings })
    }

    /// The states of one run of the batch at steps 0 to `steps`.
    ///
    /// # Errors
    /// If the batch does not fit the map or has no such run, or the states would pass 20 million values.
    pub fn trajectory(&self, batch: &Batch, run: usize, steps: usize) -> Result<Vec<Vec<f64>>> {
        let (size, _) = self.layout(batch)?;
        if run >= batch.len() {
            let allowed = format!("below {}", batch.len());
            return Err(Error::invalid("the run's index", run as f64, allowed));
        }
        let values = steps.saturating_add(1).saturating_mul(size);
        if values > MAX_TRAJECTORY {
            return Err(Error::TrajectoryTooLong { values, limit: MAX_TRAJECTORY });
        }
        let mut tile = Tile::new(&self.kernel, batch, 1);
        tile.load(run..run + 1);
        let mut states = vec![batch.start(run).to_vec(); steps + 1];
        for state in &mut states[1..] {
            tile.step();
            tile.read(0, state);
        }
        Ok(states)
    }

    /// The number of concepts, and of runs in a tile.
    fn layout(&self, batch: &Batch) -> Result<(usize, usize)> {
        check_len("concepts in the batch", self.kernel.size, batch.size())?;
        if batch.has_changes() && self.kernel.is_custom() {
            return Err(Error::NotLowerable("custom".into()));
        }
        // No run's result depends on its tile, so a small batch of a large map may be shared among threads.
        let threads =
            if self.kernel.rows() < LEAST_SHARED { 1 } else { rayon::current_num_threads() };
        let share = batch.len().div_ceil(threads).next_multiple_of(GROUP);
        Ok((self.kernel.size, self.kernel.tile_width().min(share).min(batch.len()).max(1)))
    }
}
