use crate::learner::first_few;

/// Why a site's part was not made, or the parts were not joined.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Refusal {
    // At a site
    #[error("the ranges name {}, which the series lack", first_few(.0))]
    NoColumn(Vec<String>),
    #[error(
        "sums of so few rows would give them away: there are {steps} steps, and it takes {needed}"
    )]
    TooFewSteps { steps: usize, needed: usize },
    #[error(
        "the total's sums could give rows away: this site has {steps} steps, and each of {folds} folds \
         takes about {needed} from it"
    )]
    TooFewForFolds { steps: usize, folds: usize, needed: usize },
    #[error(
        "one {} makes nearly all the variation of {concept:?}, so the sums would give away its other values",
        if *is_run { "run" } else { "row" }
    )]
    StandsOut { concept: String, is_run: bool },
    #[error("{concept:?} reaches {value}, where the activation has no inverse")]
    NoInverse { concept: String, value: f64 },
    #[error("the operating system gave no random numbers: {0}")]
    NoRandomness(String),

    // Masks
    #[error(
        "masks take three sites or more, since either of two could work out the other's sums; there are {0}"
    )]
    TooFewSites(usize),
    #[error("the sites {0:?} and {1:?} have one name or one key")]
    SameSite(String, String),
    #[error("the key of {0:?} is damaged")]
    DamagedKey(String),
    #[error(
        "this key has masked a summary for the round {0:?}, and a second would reveal their difference"
    )]
    RoundUsed(String),

    // Sites with different columns
    #[error("{concept:?} is at both {first:?} and {second:?}; each concept belongs to one site")]
    SharedConcept { concept: String, first: String, second: String },
    #[error("the pads were dealt for {dealt} steps, and the series have {steps}")]
    OtherSteps { dealt: usize, steps: usize },
    #[error("this pad has masked other values, and a second use would reveal their difference")]
    PadUsed,
    #[error("{0} is masked by a pad of another deal")]
    OtherDeal(String),
    #[error("{0} holds other rows than this site: the {1} differ")]
    OtherRows(String, &'static str),

    // At the collector
    #[error("{0} is damaged, or was edited; have it sent again")]
    Damaged(String),
    #[error("{other} does not go with {first}: {difference}")]
    Mismatch { first: String, other: String, difference: String },
    #[error("{1} is {0} again, and would count twice")]
    Twice(String, String),
    #[error("the part of {} is missing, and without it the masks do not cancel", first_few(.0))]
    MissingSites(Vec<String>),
    #[error("the masks of {} do not cancel; make all parts again, in a new round", first_few(.0))]
    MasksRemain(Vec<String>),
    #[error("the sites have agreed on {0}, which cannot be changed now")]
    Settled(String),
    #[error(
        "{rule} takes at least {needed} sites to withstand {bad} bad ones, and there are {sites}"
    )]
    TooManyBadSites { rule: &'static str, sites: usize, bad: usize, needed: usize },
}
