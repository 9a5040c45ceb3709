//! Classes and clusters of whole series, from a long table or a `.ts` file.
//!
//! ```
//! use fcm_io::{FrameReader, Input};
//! use fcm_tasks::Context;
//! use fcm_tasks::whole_series::{SeriesFitRequest, SeriesPredictRequest};
//!
//! let open = |text| FrameReader::open(Input::from_bytes("waves.ts", text), None);
//! let training = open("@classLabel true slow fast\n@data\n0,1,2,3,2,1,0,1:slow\n0,3,0,3,0,3,0:fast\n")?;
//! let request = SeriesFitRequest { target: "class".into(), ..Default::default() };
//! let model = request.run(training, &mut Context::default())?.model;
//!
//! let new = open("@classLabel false\n@data\n3,0,3,0,3\n")?;
//! let found = SeriesPredictRequest::default().run(&model, new, &mut Context::default())?;
//! assert_eq!(found.predictions[0].as_deref(), Some("fast"));
//! # Ok::<(), fcm_tasks::Error>(())
//! ```

mod cluster;
mod evaluate;
mod fit;
mod model;
mod predict;
mod reading;

pub use cluster::{Agreement, Cluster, ClusterRequest, ClusterResult, ClusteredSeries};
pub use evaluate::SeriesEvaluateRequest;
pub use fit::{DEFAULT_SERIES_MODEL, FittedSeries, SeriesFitRequest};
pub use model::WholeSeriesModel;
pub use predict::{SeriesPredictRequest, SeriesPredictions};
pub use reading::SeriesColumns;
