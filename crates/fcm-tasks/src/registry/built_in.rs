//! The built-in models: a line for each.

use super::Registry;
use crate::Result;

pub(super) fn add_all(registry: &mut Registry) -> Result<()> {
    add_estimators(registry)?;
    add_stream_learners(registry)?;
    add_forecasters(registry)?;
    add_series_classifiers(registry)?;
    add_map_learners(registry)
}

#[rustfmt::skip]
fn add_estimators(registry: &mut Registry) -> Result<()> {
    use fcm_efs::boosted::BoostedRules;
    use fcm_efs::learners::{FwAdaBoost, S3ofis};
    use fcm_ml::baselines::{Forest, Lda, Mlp, Tree, Trivial};
    use fcm_ml::labels::{MlLtcn, Pgcm};
    use fcm_ml::svm::Svm;
    use fcm_ml::{ClusterCentres, ClusterCentresModel, IfFcm, IfFcmModel, PolynomialWeights, Rcn, StreamlinedFrcn, WaveletMap};
    use fcm_ml::{CorrelationMap, CorrelationModel, FcmMp, FcmMpModel, Frcn, FrcnModel, Ltcn, LtcnModel, Outputs};
    use fcm_ml::{Rltcn, RltcnModel, SvmFcm, SvmFcmModel, Szwed, SzwedModel};

    use super::Evidence::{Description, Figure, Ours, Program};
    use super::{Entry, ModelRules, low_level};

    const NONLINEAR: &[&str] = &["inner", "activation", "phi", "steps", "hidden", "sharpness", "standardises", "penalty", "seed"];
    registry.add_estimator(Entry::new("boosted-rules", Ours, BoostedRules::default(), "A sum of short fuzzy rules, with a curve for each column; the best first choice"))?;
    registry.add_estimator(Entry::new("rltcn", Description, Rltcn::default(), "Recurrence-aware long-term cognitive network: a map of the features, with a linear read-out").with_preset("package", Rltcn::package()).with_inner_map(RltcnModel::inner_map))?;
    registry.add_estimator(Entry::new("ltcn", Description, Ltcn::default(), "A map with learned activations, for numbers").with_inner_map(LtcnModel::inner_map))?;
    registry.add_estimator(Entry::new("fcm-mp", Program, FcmMp::default(), "A map with a pseudoinverse read-out, for numbers").with_inner_map(FcmMpModel::inner_map))?;
    registry.add_estimator(Entry::new("szwed", Description, Szwed::default(), "A fully connected map that is trained by gradients, for classes").with_inner_map(SzwedModel::inner_map))?;
    registry.add_estimator(low_level::entry("class-per-output", Outputs::ClassPerOutput, "A map with an output for each class"))?;
    registry.add_estimator(low_level::entry("thresholds", Outputs::Thresholds, "A map with one output, cut into classes"))?;
    registry.add_estimator(Entry::new("cluster-centres", Description, ClusterCentres::default(), "A map fitted by least squares, with a centre among its outputs for each class").also_called(&["cluster-centers"]).with_inner_map(ClusterCentresModel::inner_map))?;
    registry.add_estimator(Entry::new("polynomial-weights", Ours, PolynomialWeights::default(), "Weights that are linear in the features, after the network with functional weights"))?;
    registry.add_estimator(Entry::new("wavelet-map", Description, WaveletMap::default(), "A map whose activation is a wavelet, so that each class is a band"))?;
    registry.add_estimator(Entry::new("if-fcm", Description, IfFcm::default(), "A map of the edges along which information flows, for classes of rows in time order").with_inner_map(IfFcmModel::inner_map))?;
    registry.add_estimator(Entry::new("frcn", Description, Frcn::default(), "Fuzzy-rough cognitive network, for classes").with_inner_map(FrcnModel::inner_map))?;
    registry.add_estimator(Entry::new("streamlined-frcn", Description, StreamlinedFrcn, "The fuzzy-rough network's positive regions alone, for classes"))?;
    registry.add_estimator(Entry::new("rcn", Description, Rcn::default(), "Crisp rough cognitive network, for classes").fixing(&["selects_features"]))?;
    registry.add_estimator(Entry::new("rcn-reduct", Ours, Rcn { selects_features: true, ..Rcn::default() }, "The crisp rough network on the features that tell the classes apart, after the neighbourhood one").fixing(&["selects_features"]))?;
    registry.add_estimator(Entry::new("ml-ltcn", Description, MlLtcn::default(), "Multi-label long-term cognitive network, for several yes/no labels or for classes"))?;
    registry.add_estimator(Entry::new("pgcm", Description, Pgcm::default(), "Partitive granular cognitive map, from fuzzy clusters to several labels"))?;
    registry.add_estimator(Entry::new("svm-fcm", Figure, SvmFcm::default(), "A map of correlations, whose output feeds an SVM").with_inner_map(SvmFcmModel::inner_map))?;
    registry.add_estimator(Entry::new("correlation-map", Description, CorrelationMap::default(), "A map of correlations alone").with_inner_map(CorrelationModel::inner_map))?;
    registry.add_estimator(Entry::new("s3ofis", Description, S3ofis::default(), "Semi-supervised SOFIS: prototypes for classes, which also learn from rows without a target").with_rules(|model| ModelRules { base: model.rules(), is_exact: false }))?;
    registry.add_estimator(Entry::new("fwadaboost", Description, FwAdaBoost::default(), "FWAdaBoost: SOFIS classifiers, boosted by their confidence"))?;
    registry.add_estimator(Entry::new("linear-svm", Figure, Svm::default(), "Linear support vector machine").also_called(&["svm"]).fixing(&["gamma"]))?;
    registry.add_estimator(Entry::new("kernel-svm", Description, Svm { cost: 1.0, gamma: Some(1.0) }, "Support vector machine with a Gaussian kernel").also_called(&["rbf-svm"]))?;
    #[cfg(feature = "linfa")]
    registry.add_estimator(Entry::new("knn", Description, fcm_ml::baselines::Neighbours::default(), "Weighted nearest neighbours"))?;
    registry.add_estimator(Entry::new("lda", Description, Lda::default(), "Linear discriminant analysis, for classes"))?;
    registry.add_estimator(Entry::new("tree", Description, Tree::default(), "Decision tree"))?;
    registry.add_estimator(Entry::new("forest", Description, Forest::default(), "Random forest").also_called(&["random-forest"]))?;
    registry.add_estimator(Entry::new("mlp", Description, Mlp::default(), "Multilayer perceptron, trained by resilient backpropagation"))?;
    registry.add_estimator(Entry::new("linear", Ours, Rltcn::linear(), "Ridge regression").fixing(NONLINEAR).with_inner_map(RltcnModel::inner_map))?;
    registry.add_estimator(Entry::new("trivial", Ours, Trivial, "The most common class, or the mean").also_called(&["majority", "mean"]))
}

#[rustfmt::skip]
fn add_stream_learners(registry: &mut Registry) -> Result<()> {
    use fcm_efs::{evolutionary::Evolutionary, evolving::named::*, learners::*};
    use super::{Entry, Evidence::*};
    registry.add_stream_learner(Entry::new("short-rules", Ours, ShortRules::default(), "A linear rule and a few short ones, reviewed on recent rows; the best first choice for a stream"))?;
    registry.add_stream_learner(Entry::new("layered", Ours, Layered::default(), "A global rule with local corrections"))?;
    registry.add_stream_learner(Entry::new("almmo", Program, Almmo::default(), "ALMMo-1, with Cauchy densities").fixing(&["density"]).also_called(&["almmo-1", "almmo1"]))?;
    registry.add_stream_learner(Entry::new("almmo-gaussian", Program, Almmo { density: CloudDensity::Gaussian, ..Almmo::default() }, "ALMMo-1, with Gaussian densities").fixing(&["density"]))?;
    registry.add_stream_learner(Entry::new("almmo-0", Program, Almmo0::default(), "ALMMo-0: prototypes of directions, for classes").also_called(&["almmo0"]))?;
    registry.add_stream_learner(Entry::new("sofis", Program, Sofis::default(), "Self-organising prototypes, for classes"))?;
    registry.add_stream_learner(Entry::new("safl", Program, Safl::default(), "Self-adaptive fuzzy learning system"))?;
    registry.add_stream_learner(Entry::new("pso-almmo", Description, PsoAlmmo::default(), "ALMMo-1, tuned by a particle swarm"))?;
    registry.add_method(Entry::new(super::meefis::NAME, Description, super::meefis::MeefisSettings::default(), "MEEFIS: three layers of any other stream learner"))?;
    registry.add_stream_learner(Entry::new("ets", Description, Ets::default(), "eTS: focal points by potential"))?;
    registry.add_stream_learner(Entry::new("simpl-ets", Description, SimplEts::default(), "Simpl_eTS: by scatter, pruned by population"))?;
    registry.add_stream_learner(Entry::new("simpl-ets-plus", Description, SimplEtsPlus::default(), "Simpl_eTS+: pruned by utility, with input selection").also_called(&["simpl-ets+"]))?;
    registry.add_stream_learner(Entry::new("eclass0", Description, Eclass0::default(), "eClass0: focal points for each class").fixing(&["forgetting"]))?;
    registry.add_stream_learner(Entry::new("eclass1", Description, Eclass1::default(), "eClass1: by potential, pruned by age"))?;
    registry.add_stream_learner(Entry::new("denfis", Description, Denfis::default(), "DENFIS: growing balls, of which the nearest three answer"))?;
    registry.add_stream_learner(Entry::new("flexfis", Description, Flexfis::default(), "FLEXFIS: by vigilance, merged by overlap"))?;
    registry.add_stream_learner(Entry::new("gs-efs", Description, GsEfs::default(), "GS-EFS: ellipsoids that merge and split"))?;
    registry.add_stream_learner(Entry::new("emg", Description, Emg::default(), "eMG: ellipsoids, by participatory learning"))?;
    registry.add_stream_learner(Entry::new("safis", Description, Safis::default(), "SAFIS: constant rules, by statistical contribution").fixing(&["forgetting"]))?;
    registry.add_stream_learner(Entry::new("panfis", Description, Panfis::default(), "PANFIS: ellipsoids, by statistical contribution; without its self-organising map"))?;
    registry.add_stream_learner(Entry::new("cefns", Description, Cefns::default(), "CEFNS: resists outliers by correntropy"))?;
    registry.add_stream_learner(Entry::new("sofmls", Description, Sofmls::default(), "SOFMLS: constant rules, by firing strength; without its modified least squares").fixing(&["forgetting"]))?;
    registry.add_stream_learner(Entry::new("palm", Description, Palm::default(), "PALM: rules that fire by their hyperplanes"))?;
    registry.add_stream_learner(Entry::new("jecfs", Description, Jecfs::default(), "JECFS: data clouds whose consequents see compressed inputs"))?;
    registry.add_stream_learner(Entry::new("mcfis", Description, Mcfis::default(), "McFIS: constant rules, and a choice of which samples to learn").fixing(&["forgetting"]))?;
    registry.add_stream_learner(Entry::new("efumo", Description, Efumo::default(), "EFuMo: ellipsoids that wait for a run of far samples, merge and split"))?;
    registry.add_stream_learner(Entry::new("epfm", Description, Epfm::default(), "ePFM: ellipsoids, by possibilistic clustering"))?;
    registry.add_stream_learner(Entry::new("rmcefs", Description, Rmcefs::default(), "RMCEFS: one RLS for all rules, weighted by correntropy"))?;
    registry.add_stream_learner(Entry::new("sofnn", Description, Sofnn::default(), "SOFNN: by error, with shared sets that widen"))?;
    registry.add_stream_learner(Entry::new("efunn", Description, Efunn::default(), "EFuNN: many constant rules, of which the most active answers"))?;
    registry.add_stream_learner(Entry::new("scfnn", Description, Scfnn::default(), "SCFNN: constant rules, tuned by backpropagation").fixing(&["forgetting"]))?;
    registry.add_stream_learner(Entry::new("efs-slat", Description, EfsSlat::default(), "EFS-SLAT: ellipsoids, with thresholds that follow the error"))?;
    registry.add_stream_learner(Entry::new("infur", Description, Infur::default(), "InFuR: samples go to the hyperplane that fits them"))?;
    registry.add_stream_learner(Entry::new("sefis", Description, Sefis::default(), "SEFIS: by error, and removes a needless winner; without its Kalman filter"))?;
    registry.add_stream_learner(Entry::new("gsetsk", Description, Gsetsk::default(), "GSETSK: shared sets, and rules that fade"))?;
    registry.add_stream_learner(Entry::new("leoa", Description, Leoa::default(), "LEOA: by firing, merged by overlap and pruned by utility"))?;
    registry.add_stream_learner(Entry::new("sefs", Description, Sefs::default(), "SEFS: by a threshold that follows the error, merged by similarity"))?;
    registry.add_stream_learner(Entry::new("enfm", Description, Enfm::default(), "ENFM: ellipsoids, by recursive Gath-Geva clustering"))?;
    registry.add_stream_learner(Entry::new("spatfis", Description, Spatfis::default(), "SPATFIS: recurrent rules, with a memory of fixed weight"))?;
    registry.add_stream_learner(Entry::new("esafis", Description, Esafis::default(), "ESAFIS: SAFIS with slopes and one RLS for all rules"))?;
    registry.add_stream_learner(Entry::new("genefis", Description, Genefis::default(), "GENEFIS: ellipsoids with a Bayesian winner, and input selection"))?;
    registry.add_stream_learner(Entry::new("genetic", Description, Evolutionary::default(), "A few short rules in words, found by a genetic search"))?;
    registry.add_stream_learner(Entry::new("wang-mendel", Description, Evolutionary::wang_mendel(), "A rule in words for each combination of terms that occurs").fixing(&["steps", "evaluations", "seed"]))?;
    registry.add_stream_learner(Entry::new("rls", Description, Linear::default(), "Plain recursive least squares"))
}

#[rustfmt::skip]
fn add_series_classifiers(registry: &mut Registry) -> Result<()> {
    use fcm_ml::whole_series::{Decision::*, NearestSeries, SeriesClassifier};
    use super::{Entry, Evidence::*};
    let by = |name, decision, about| Entry::new(name, Ours, SeriesClassifier::by(decision), about).fixing(&["decision"]);
    registry.add_series_classifier(by("map-weights", MapWeights, "Ridge on the weights of each series' own maps; the best first choice for whole series"))?;
    registry.add_series_classifier(by("nearest-map", NearestMap, "The class of the training series whose maps are nearest"))?;
    registry.add_series_classifier(by("class-maps", ClassMaps, "The class whose maps predict the series' steps best"))?;
    registry.add_series_classifier(by("series-maps", SeriesMaps, "The class of the training series whose maps predict its steps best"))?;
    registry.add_series_classifier(Entry::new("nearest-series", Description, NearestSeries {}, "The class of the training series at the least Euclidean distance"))
}

#[rustfmt::skip]
fn add_forecasters(registry: &mut Registry) -> Result<()> {
    use fcm_ml::forecast::*;
    use super::{Entry, Evidence::*};
    registry.add_forecaster(Entry::new("lstcn", Program, Lstcn::default(), "A long short-term cognitive network, which forecasts all steps at once"))?;
    registry.add_forecaster(Entry::new("hfcm", Description, Hfcm::new(Undivided::Columns, 2), "A high-order map of the columns").fixing(&["concepts"]))?;
    registry.add_forecaster(Entry::new("wavelet-hfcm", Description, Hfcm::new(Haar { levels: 3 }, 2), "A high-order map of each column's causal Haar wavelet"))?;
    registry.add_forecaster(Entry::new("emd-hfcm", Description, Hfcm::new(Emd { modes: 1 }, 2), "A high-order map of each column's empirical modes"))?;
    registry.add_forecaster(Entry::new("cmeans-hfcm", Description, Hfcm::new(CMeans { clusters: 5 }, 2), "A high-order map of each column's fuzzy c-means memberships"))?;
    registry.add_forecaster(Entry::new("vmd-hfcm", Description, Hfcm::new(Vmd { modes: 3 }, 2), "A high-order map of each column's variational modes"))?;
    registry.add_forecaster(Entry::new("ewt-hfcm", Description, Hfcm::new(Ewt { bands: 3 }, 2), "A high-order map of each column's empirical wavelet bands"))?;
    registry.add_forecaster(Entry::new("kernel-hfcm", Description, Hfcm::new(Kernels { kernels: 5 }, 2), "A high-order map of Gaussian kernels over each column's range"))?;
    registry.add_forecaster(Entry::new("autoencoder-hfcm", Description, Hfcm::new(Autoencoder::default(), 2), "A high-order map of a sparse autoencoder's units, after SAE-FCM"))?;
    registry.add_forecaster(Entry::new("granule-hfcm", Description, Granules::default(), "A high-order map of the level, slope and scatter of equal pieces"))?;
    registry.add_forecaster(Entry::new("r-hfcm", Description, RandomisedHfcm::default(), "Random high-order maps with a learned read-out"))?;
    registry.add_forecaster(Entry::new("linear", Description, Autoregression::default(), "Autoregression of each column, on values or differences"))?;
    registry.add_forecaster(Entry::new("smoothing", Ours, Smoothing { season: 1 }, "Exponential smoothing of level, slope and season, averaged over its forms").also_called(&["holt-winters"]))?;
    registry.add_forecaster(Entry::new("theta", Description, Theta { season: 1 }, "The Theta method: simple smoothing with half the long-run slope"))?;
    registry.add_forecaster(Entry::new("intermittent", Description, Intermittent::default(), "The chance of demand times its size, for series that are often 0").also_called(&["tsb"]))?;
    registry.add_forecaster(Entry::new("seasonal-naive", Description, SeasonalNaive::default(), "The last season again"))?;
    registry.add_forecaster(Entry::new("last-value", Description, LastValue {}, "The last row again"))
}

#[rustfmt::skip]
fn add_map_learners(registry: &mut Registry) -> Result<()> {
    use fcm_learn::{curved::*, gradient::*, hebbian::*, optimise::*, regression::*, search::*};
    use super::{Entry, Evidence::*};
    registry.add_map_learner(Entry::new("ridge", Ours, Ridge::default(), "Regression that drops needless edges; fast, and the best first choice"))?;
    registry.add_map_learner(Entry::new("lasso", Description, ElasticNet::LASSO, "Regression that sets weights to 0").fixing(&["l1_share"]))?;
    registry.add_map_learner(Entry::new("elastic-net", Description, ElasticNet::default(), "Between ridge and lasso"))?;
    registry.add_map_learner(Entry::new("mcp", Description, MinimaxConcave::default(), "The minimax concave penalty: as the lasso, with far fewer false edges").also_called(&["minimax-concave"]))?;
    registry.add_map_learner(Entry::new("adaptive-loss", Description, AdaptiveLoss::default(), "Ridge regression with a loss that resists outliers"))?;
    registry.add_map_learner(Entry::new("bayesian-ridge", Description, BayesianRidge, "Regression where each concept finds its own penalty"))?;
    registry.add_map_learner(Entry::new("pseudoinverse", Description, Pseudoinverse, "Least squares without a penalty").also_called(&["pinv"]))?;
    registry.add_map_learner(Entry::new("bounded-least-squares", Description, BoundedLeastSquares::default(), "Least squares with weights from -1 to 1"))?;
    registry.add_map_learner(Entry::new("max-entropy", Description, MaximumEntropy::default(), "Bounded least squares with a reward for entropy").also_called(&["maximum-entropy"]))?;
    registry.add_map_learner(Entry::new("rule-edges", Ours, RuleEdges::default(), "Edges that bend: each is a few Takagi-Sugeno-Kang rules, and is drawn as a curve").also_called(&["tsk-edges"]))?;
    registry.add_map_learner(Entry::new("dfcm", Description, Dfcm::default(), "Deep FCM: a small network for each concept, and outside causes with a period").also_called(&["deep-fcm"]))?;
    registry.add_map_learner(Entry::new("lbfgs", Description, Gradient::default(), "Exact gradients and L-BFGS").fixing(&["optimiser", "rate"]).also_called(&["l-bfgs"]))?;
    registry.add_map_learner(Entry::new("adam", Description, Gradient::adam(), "Exact gradients and Adam").fixing(&["optimiser"]))?;
    registry.add_map_learner(Entry::new("levenberg-marquardt", Description, LevenbergMarquardt::default(), "Damped Gauss-Newton steps: few, and each dear").also_called(&["lm"]))?;
    registry.add_map_learner(Entry::new("nonsynaptic", Description, Nonsynaptic::default(), "Keeps the prior's weights, and fits each concept's activation").fixing(&["optimiser", "rate"]))?;
    registry.add_map_learner(Entry::new("rcga", Description, SearchSettings::<Genetic>::default(), "A real-coded genetic algorithm").fixing(&["selects_edges"]).also_called(&["ga"]))?;
    registry.add_map_learner(Entry::new("de", Description, SearchSettings::<DifferentialEvolution>::default(), "Differential evolution"))?;
    registry.add_map_learner(Entry::new("pso", Description, SearchSettings::<ParticleSwarm>::default(), "A particle swarm"))?;
    registry.add_map_learner(Entry::new("cma-es", Description, SearchSettings::<CmaEs>::default(), "Covariance matrix adaptation").fixing(&["strategy"]))?;
    registry.add_map_learner(Entry::new("abc", Description, SearchSettings::<BeeColony>::default(), "An artificial bee colony"))?;
    registry.add_map_learner(Entry::new("ant-colony", Description, SearchSettings::<AntColony>::default(), "An ant colony for continuous values").also_called(&["aco"]))?;
    registry.add_map_learner(Entry::new("jaya", Description, SearchSettings::<Jaya>::default(), "Steps toward the best and away from the worst"))?;
    registry.add_map_learner(Entry::new("harmony", Description, SearchSettings::<Harmony>::default(), "Improved harmony search"))?;
    registry.add_map_learner(Entry::new("glowworm", Description, SearchSettings::<Glowworms>::default(), "A glowworm swarm"))?;
    registry.add_map_learner(Entry::new("cat-swarm", Description, SearchSettings::<CatSwarm>::default(), "A cat swarm"))?;
    registry.add_map_learner(Entry::new("multi-agent-ga", Description, SearchSettings::<MultiAgent>::default(), "A genetic algorithm of agents on a torus").also_called(&["maga"]))?;
    registry.add_map_learner(Entry::new("idea", Description, SearchSettings::<Directional>::default(), "The individually directional evolutionary algorithm"))?;
    registry.add_map_learner(Entry::new("memetic", Description, SearchSettings::<Memetic>::default(), "Differential evolution, polished by L-BFGS"))?;
    registry.add_map_learner(Entry::new("multitask", Description, SearchSettings::<Multitask>::default(), "A genetic algorithm in which the concepts lend each other parents"))?;
    registry.add_map_learner(Entry::new("niching", Description, SearchSettings::<Niching>::default(), "Differential evolution with crowding, which gives several distinct maps"))?;
    registry.add_map_learner(Entry::new("soga", Description, SearchSettings::soga(), "A genetic algorithm that also selects the edges").fixing(&["selects_edges"]))?;
    registry.add_map_learner(Entry::new("consonance", Description, SearchSettings::consonance(), "A genetic algorithm for few, strong and consonant edges: the survey's Eq. 17").fixing(&["selects_edges", "objective", "decomposes", "l1_share"]).also_called(&["eq17"]))?;
    registry.add_map_learner(Entry::new("nsga2", Description, Front::default(), "The front of error against the number of edges").also_called(&["nsga-ii"]))?;
    registry.add_map_learner(Entry::new("dhl", Description, Differential::default(), "Differential Hebbian learning"))?;
    registry.add_map_learner(Entry::new("nhl", Program, Nonlinear::default(), "Nonlinear Hebbian learning, which tunes the prior toward a goal, as FCMpy does"))?;
    registry.add_map_learner(Entry::new("ahl", Program, Active::default(), "Active Hebbian learning, which also adds edges, as FCMpy does"))
}
