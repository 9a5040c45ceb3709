//! From flags to a model's settings. Each model takes the flags that it uses, and the rest get a note.

use std::mem::take;

use fcm_core::Map;
use fcm_ml::baselines::{Lda, Neighbours, Tree};
use fcm_ml::rltcn::Readout;
use fcm_ml::svm::{Kernel, Svm};
use fcm_ml::{
    CorrelationMap, Edges, FcmMp, Frcn, Inner, LowLevel, Ltcn, Method, Outputs, Rltcn, SvmFcm,
    Szwed,
};

use super::any;
use crate::args::{AnyName, ModelFlags, ModelName, Training};
use crate::console::Console;
use crate::failure::Failure;

/// The flags that are still unused, with the prior's map in place of its path.
#[derive(Default)]
struct Choices {
    flags: ModelFlags,
    prior: Option<Map>,
    seed: u64,
}

pub(super) fn chosen(args: &Training, console: &Console) -> Result<any::Method, Failure> {
    let load = |path| args.weights.load(path, (&args.prior_sheet, "--prior-sheet"), console);
    let prior = args.flags.prior.as_deref().map(load).transpose()?.map(|own| own.file.map);
    let mut choices = Choices {
        flags: args.flags.clone(),
        prior,
        seed: args.seed.unwrap_or(fcm_core::DEFAULT_SEED),
    };
    let with = format!("--model {}", args.model.name());
    let method = match args.model {
        AnyName::Map(name) => {
            let own = choices.build(name)?;
            any::Method::Map(if args.tune { own.tuned() } else { own }.into())
        }
        AnyName::Fuzzy(_) if args.tune => {
            return Err(Failure::Usage(format!("--tune has nothing to choose among with {with}")));
        }
        AnyName::Fuzzy(name) => {
            let listing = any::REGISTRY.find_all(name).map_err(|error| console.failure(error))?[0];
            let mut params = args.fuzzy.given(listing, console)?;
            params.extend(listing.param("seed").map(|_| ("seed".into(), choices.seed.into())));
            any::Method::Fuzzy(
                any::REGISTRY.estimator(name, &params).map_err(|error| console.failure(error))?,
            )
        }
    };
    for flag in
        args.fuzzy.flags().filter(|_| matches!(args.model, AnyName::Map(_))).chain(choices.unused())
    {
        console.note(format!("--{flag} has no effect with {with}"));
    }
    Ok(method)
}

pub(super) fn plain(model: AnyName) -> Result<any::Method, Failure> {
    Ok(match model {
        AnyName::Map(name) => any::Method::Map(Choices::default().build(name)?.into()),
        AnyName::Fuzzy(name) => any::Method::Fuzzy(
            any::REGISTRY
                .estimator(name, &Default::default())
                .map_err(|error| Failure::Usage(error.to_string()))?,
        ),
    })
}

impl Choices {
    fn build(&mut self, model: ModelName) -> Result<Method, Failure> {
        Ok(match model {
            ModelName::Rltcn => Method::Rltcn(self.rltcn()),
            ModelName::Linear => Method::Rltcn(Rltcn::linear()),
            ModelName::Ltcn => {
                let mut own = Ltcn::default();
                self.shape(&mut own.inner, &mut own.phi);
                set(&mut own.steps, &mut self.flags.steps);
                set(&mut own.iterations, &mut self.flags.iterations);
                Method::Ltcn(own)
            }
            ModelName::FcmMp => {
                let mut own = FcmMp::default();
                self.shape(&mut own.inner, &mut own.phi);
                set(&mut own.steps, &mut self.flags.steps);
                Method::FcmMp(own)
            }
            ModelName::Szwed => {
                let mut own = Szwed { seed: self.seed, ..Szwed::default() };
                set(&mut own.steps, &mut self.flags.steps);
                set(&mut own.penalty, &mut self.flags.penalty);
                set(&mut own.iterations, &mut self.flags.iterations);
                Method::Szwed(own)
            }
            ModelName::ClassPerOutput => Method::LowLevel(self.low_level(Outputs::ClassPerOutput)?),
            ModelName::Thresholds => Method::LowLevel(self.low_level(Outputs::Thresholds)?),
            ModelName::Frcn => Method::Frcn(
                self.flags.steps.take().map_or_else(Frcn::default, |steps| Frcn { steps }),
            ),
            ModelName::SvmFcm => {
                let gamma = self.flags.gamma.take();
                Method::SvmFcm(SvmFcm {
                    map: self.correlation_map(),
                    svm: self.svm(gamma),
                    map_only: Vec::new(),
                })
            }
            ModelName::CorrelationMap => Method::CorrelationMap(self.correlation_map()),
            ModelName::LinearSvm => Method::Svm(self.svm(None)),
            ModelName::KernelSvm => {
                let gamma = self.flags.gamma.take().unwrap_or(1.0);
                Method::Svm(self.svm(Some(gamma)))
            }
            ModelName::Knn => Method::Neighbours(Neighbours::default()),
            ModelName::Lda => Method::Lda(Lda::default()),
            ModelName::Tree => Method::Tree(Tree::default()),
            ModelName::Trivial => Method::Trivial,
        })
    }

    fn rltcn(&mut self) -> Rltcn {
        let mut own =
            if take(&mut self.flags.package) { Rltcn::package() } else { Rltcn::default() };
        self.shape(&mut own.inner, &mut own.phi);
        let flags = &mut self.flags;
        set(&mut own.hidden, &mut flags.hidden);
        set(&mut own.activation, &mut flags.activation);
        let exact = take(&mut flags.pseudoinverse).then_some(Readout::Pseudoinverse);
        set(&mut own.readout, &mut flags.penalty.take().map(Readout::Ridge).or(exact));
        Rltcn { steps: flags.steps.take().or(own.steps), seed: self.seed, ..own }
    }

    fn shape(&mut self, inner: &mut Inner, phi: &mut f64) {
        set(inner, &mut self.prior.take().map(Inner::Expert));
        set(phi, &mut self.flags.phi);
    }

    fn low_level(&mut self, outputs: Outputs) -> Result<LowLevel, Failure> {
        let method = self.flags.method.take().unwrap_or("ridge".into());
        let learner = fcm_tasks::Registry::built_in().map_learner(&method, &Default::default());
        let learner = learner.map_err(|error| Failure::Usage(error.to_string()))?;
        if !learner.fits_targets() {
            return Err(Failure::Usage("this --method does not fit weights to targets; take a regression, a gradient or a search".into()));
        }
        Ok(LowLevel { outputs, learner: learner.into(), seed: self.seed })
    }

    fn correlation_map(&mut self) -> CorrelationMap {
        let strongest = take(&mut self.flags.strongest).then_some(Edges::Strongest);
        let edges = self.prior.take().map(Edges::Expert).or(strongest).unwrap_or_default();
        CorrelationMap { edges, ..CorrelationMap::default() }
    }

    fn svm(&mut self, gamma: Option<f64>) -> Svm {
        let kernel = gamma.map_or(Kernel::Linear, |gamma| Kernel::Gaussian { gamma });
        Svm { c: self.flags.cost.take().unwrap_or(Svm::default().c), kernel }
    }

    fn unused(&self) -> impl Iterator<Item = &'static str> {
        let flags = &self.flags;
        let all = [
            ("prior", self.prior.is_some()),
            ("package", flags.package),
            ("pseudoinverse", flags.pseudoinverse),
            ("hidden", flags.hidden.is_some()),
            ("activation", flags.activation.is_some()),
            ("steps", flags.steps.is_some()),
            ("phi", flags.phi.is_some()),
            ("penalty", flags.penalty.is_some()),
            ("iterations", flags.iterations.is_some()),
            ("method", flags.method.is_some()),
            ("strongest", flags.strongest),
            ("cost", flags.cost.is_some()),
            ("gamma", flags.gamma.is_some()),
        ];
        all.into_iter().filter_map(|(name, is_given)| is_given.then_some(name))
    }
}

/// Takes a flag, if it was given.
fn set<T>(setting: &mut T, flag: &mut Option<T>) {
    if let Some(value) = flag.take() {
        *setting = value;
    }
}
