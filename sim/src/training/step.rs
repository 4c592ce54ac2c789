//! What a trainer says as it goes.

use picorec::factors::{Epoch, Predictor, Trial};

/// What training has to report.
pub enum Step<'a> {
    /// Of `als` or `sgd`, with a way to get the model so far.
    Epoch(&'a Epoch, Box<dyn FnOnce() -> Option<Predictor<'a>> + 'a>),
    /// Of `implicit`, which has no error to report.
    Swept(u32, &'a Predictor<'a>),
    Tried(&'a Trial),
    Chose(&'a Trial),
    /// The power that the inverse propensities were raised to.
    Weighed(f32),
}

impl<'a> Step<'a> {
    /// The number of an epoch, and the model after it.
    pub fn into_model(self) -> Option<(u32, Predictor<'a>)> {
        match self {
            Self::Epoch(epoch, model) => Some((epoch.number, model()?)),
            Self::Swept(number, model) => Some((number, *model)),
            _ => None,
        }
    }

    /// What a user should know of how the model came about.
    pub fn in_words(&self) -> Option<String> {
        match *self {
            Self::Chose(&Trial { confidence, regularization, ndcg }) => {
                let how = ndcg.map(|ndcg| {
                    format!(", chosen at an NDCG@10 of {ndcg:.4} on a holdout of the training data")
                });
                Some(format!(
                    "implicit: --alpha {confidence} --reg {regularization}{}",
                    how.unwrap_or_default()
                ))
            }
            Self::Weighed(power) => {
                Some(format!("training weighs each row by 1 / propensity to the power {power:.2}"))
            }
            Self::Epoch(..) | Self::Swept(..) | Self::Tried(_) => None,
        }
    }
}
