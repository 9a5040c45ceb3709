//! A step allocates nothing. This is a test binary of its own because it replaces the allocator.

use fcm_core::activation::Tanh;
use fcm_core::rule::Quasi;
use fcm_core::{Batch, Engine, Map, Matrix, Outcome, Product, Settings, Step, Stop};

#[test]
fn more_steps_make_no_more_allocations() {
    // A rotation by an irrational angle never settles.
    let (sin, cos) = 1.0_f64.sin_cos();
    let map = Map::unnamed(Matrix::from_rows(&[[cos, sin], [-sin, cos]]).unwrap()).unwrap();
    let step = Step::new(&map, &Settings::new(Quasi { phi: 0.99 }, Tanh::new(1.1))).unwrap();
    let batch = Batch::from_starts(2, (1..=400).map(|i| f64::from(i) / 4000.0).collect()).unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for product in [Product::Dense, Product::Sparse] {
        let engine = Engine::with_product(&step, product);
        let allocations = |max_steps| {
            let work = || {
                engine.advance(&batch, max_steps).unwrap();
                let runs = engine.settle(&batch, Stop { tolerance: 1e-12, max_steps }).unwrap();
                assert!(runs.outcomes().all(|outcome| outcome == Outcome::Undecided));
            };
            pool.install(|| allocation_counter::measure(work).count_total)
        };
        assert!(allocations(5) > 0, "the counter must see the engine's thread");
        assert_eq!(allocations(5), allocations(500));
    }
}
