//! Gives each of the core's trainers its buffers.

mod buffers;
mod descent;
mod settings;

pub use buffers::{RatedBuffers, SparseBuffers, store};
pub use settings::{Algo, Settings, algorithm_name, share, within};

use anyhow::{Result, ensure};
use picorec::factors::{self, Als, Epoch, Implicit, Observations, Predictor, Progress, Trial};
use picorec::model::{Algorithm, Feedback, Survey};
use picorec::neighbours::Nearest;
use picorec::ratings::Scale;
use picorec::{Model, Rating, exposure};

use crate::finishing::finish;
use crate::input::attributes::ItemAttributes;
use crate::input::catalogue::Catalogue;
use crate::input::ratings::Dataset;
use crate::new_items::with_catalogue;
use crate::output::terminal;
use crate::threads::Threads;

const RANK: u8 = 32;
const SVD_RANK: u8 = 10;
const NEAREST_USERS: u16 = 100;
const NEAREST_ITEMS: u16 = 50;
/// At most this many ratings measure a model's errors, for folding in and for surveys.
const PROBES: usize = 100_000;

/// Pads rows with zeros to a width that the core is compiled for, which changes no bit.
macro_rules! padded {
    ($training:ident.$method:ident($rank:expr, $($argument:expr),*)) => {
        match usize::from($rank) {
            rank @ ..=8 => $training.$method::<8, _>(rank, $($argument),*),
            rank @ ..=16 => $training.$method::<16, _>(rank, $($argument),*),
            rank @ ..=32 => $training.$method::<32, _>(rank, $($argument),*),
            rank @ ..=64 => $training.$method::<64, _>(rank, $($argument),*),
            rank => $training.$method::<128, _>(rank, $($argument),*),
        }
    };
}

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

struct Training<'a> {
    settings: &'a Settings,
    users: usize,
    items: usize,
    threads: &'a Threads,
    observe: &'a mut dyn FnMut(Step),
}

/// Everything but the data that decides a model.
#[derive(Clone, Copy)]
pub struct Recipe<'a> {
    pub algo: Algo,
    pub settings: &'a Settings,
    pub catalogue: Option<&'a Catalogue>,
    pub threads: &'a Threads,
}

impl Recipe<'_> {
    /// Trains, and lends the finished model to `then`.
    pub fn train<T>(
        self,
        dataset: Dataset,
        observe: &mut dyn FnMut(Step),
        then: impl FnOnce(Model) -> Result<T>,
    ) -> Result<T> {
        let Self { algo, settings, catalogue, threads } = self;
        let Dataset { users, items, ratings, inverse_propensities: mut weights, is_events, .. } =
            dataset;
        let rated = RatedBuffers::of(&ratings, users.count(), items.count());
        if settings.estimates_propensities() {
            weights = estimated_weights(&ratings, &rated.item_counts);
        }
        if algo.takes_weights() && !weights.is_empty() {
            observe(Step::Weighed(exposure::for_training(&mut weights)));
        }
        let attributes = catalogue.map(|catalogue| ItemAttributes::learn(catalogue, items.view()));
        let attributes = attributes.transpose()?.unwrap_or_default();
        let probes: Vec<Rating> =
            ratings.iter().copied().step_by(ratings.len() / PROBES + 1).collect();
        let named = Model {
            algorithm: settings.algorithm(algo),
            item_counts: &rated.item_counts,
            rated: rated.view(),
            user_names: users.view(),
            item_names: items.view(),
            ..Model::default()
        };
        let deliver = |model: Model, feedback: Option<Feedback>| {
            let measured =
                || Feedback::of_ratings(&model.predictor, Some(&model.predictor.errors(&probes)));
            let mut noise = Vec::new();
            if feedback.is_none() && model.predictor.rank > 0 {
                noise.resize(items.count(), 0.0);
                Survey::measure_noise(
                    &model.predictor,
                    &probes,
                    &mut noise,
                    &mut vec![0; items.count()],
                );
            }
            finish(
                Model { item_noise: &noise, ..model },
                feedback.unwrap_or_else(measured),
                &attributes,
                |model| match catalogue {
                    Some(catalogue) => with_catalogue(model, catalogue, then),
                    None => then(model),
                },
            )
        };

        let training =
            Training { settings, users: users.count(), items: items.count(), threads, observe };
        let rank = settings.rank.unwrap_or(if algo == Algo::Svd { SVD_RANK } else { RANK });
        match algo {
            Algo::Sgd => {
                padded!(training.descend(rank, ratings, |predictor| deliver(
                    Model { predictor, ..named },
                    None
                )))
            }
            Algo::Svd => {
                let Training { users, items, .. } = training;
                let mut memory =
                    vec![0.0; factors::svd_memory(ratings.len(), users, items, rank.into())];
                let predictor =
                    factors::fit_svd(&store(&ratings)?, users, items, rank.into(), &mut memory)?;
                deliver(Model { predictor, ..named }, None)
            }
            Algo::Als | Algo::Implicit => {
                let mut buffers = SparseBuffers::default();
                let by_user = buffers.by_user(&store(&ratings)?, training.users)?;
                drop(ratings);
                let data = Observations {
                    by_user,
                    items: training.items,
                    weights: &weights,
                    attributes: attributes.view(),
                };
                if algo == Algo::Als {
                    return training
                        .alternate(&data, |predictor| deliver(Model { predictor, ..named }, None));
                }
                // A deviation says that it learned from ratings, so that a history's count alike.
                let scale = Scale {
                    deviation: if is_events { 0.0 } else { Scale::of(&probes).deviation },
                    ..Scale::EVENTS
                };
                let then = |predictor: Predictor, feedback| {
                    deliver(
                        Model { predictor: Predictor { scale, ..predictor }, ..named },
                        Some(feedback),
                    )
                };
                padded!(training.weigh_events(rank, &data, then))
            }
            _ => training.count_votes(algo, &ratings, is_events, named, deliver),
        }
    }
}

/// Each rating's inverse propensity, from its item's popularity in training.
pub fn estimated_weights(ratings: &[Rating], item_counts: &[u32]) -> Vec<f32> {
    let count = |rating: &Rating| item_counts.get(rating.item.index()).copied().unwrap_or(0);
    ratings.iter().map(count).map(exposure::from_popularity).collect()
}

/// A model from a catalogue's attributes alone.
pub fn from_catalogue<T>(
    catalogue: &Catalogue,
    rank: Option<u8>,
    then: impl FnOnce(Model) -> Result<T>,
) -> Result<T> {
    let attributes = ItemAttributes::learn(catalogue, catalogue.ids.view())?;
    ensure!(
        attributes.names.count() > 0,
        "{} has no attribute that two items share: with no ratings, a model needs columns of tags, flags or numbers",
        catalogue.name
    );
    let rank = rank.unwrap_or(RANK).into();
    let mut memory = vec![0.0; factors::content_memory(&attributes.view(), rank)];
    let (predictor, feedback) = factors::fit_content(&attributes.view(), rank, &mut memory)?;
    let model = Model {
        algorithm: Algorithm::Content,
        predictor,
        item_names: catalogue.ids.view(),
        ..Model::default()
    };
    finish(model, feedback, &attributes, |model| with_catalogue(model, catalogue, then))
}

impl Training<'_> {
    fn alternate<T>(
        self,
        data: &Observations,
        then: impl FnOnce(Predictor) -> Result<T>,
    ) -> Result<T> {
        let usual = Als::default();
        let als = Als {
            rank: self.settings.rank.map_or(usual.rank, Into::into),
            sweeps: self.settings.epochs.unwrap_or(usual.sweeps),
        };
        let (mut memory, progress) =
            (vec![0.0; als.memory(data)], terminal::progress("training", Some(als.sweeps.into())));
        let predictor = als.fit(data, &mut memory, self.threads, &mut |epoch, snapshot| {
            progress.inc(1);
            (self.observe)(Step::Epoch(epoch, Box::new(|| snapshot.predictor().ok())));
        })?;
        drop(progress);
        then(predictor)
    }

    fn weigh_events<const K: usize, T>(
        self,
        rank: usize,
        data: &Observations,
        then: impl FnOnce(Predictor, Feedback) -> Result<T>,
    ) -> Result<T> {
        let &Settings { epochs, alpha, reg, seed, .. } = self.settings;
        let sweeps = epochs.unwrap_or(Implicit::default().sweeps);
        let implicit = Implicit { rank, sweeps, confidence: alpha, regularization: reg };
        let (mut memory, progress) =
            (vec![0.0; implicit.memory::<K>(data)], terminal::progress("training", None));
        let fitted = implicit.fit::<K>(
            data,
            &mut memory,
            &mut picorec::seeded(seed),
            self.threads,
            &mut |step| match step {
                Progress::Tried(trial) => {
                    let Trial { confidence, regularization, .. } = trial;
                    progress.set_message(format!("tried α {confidence}, λ {regularization:.1}"));
                    (self.observe)(Step::Tried(trial));
                }
                Progress::Swept(number, model) => (self.observe)(Step::Swept(number, model)),
            },
        )?;
        drop(progress);
        (self.observe)(Step::Chose(&fitted.settings));
        then(fitted.predictor, fitted.feedback)
    }

    /// The biases, and the neighbours that vote on what they leave over.
    fn count_votes<T>(
        self,
        algo: Algo,
        ratings: &[Rating],
        is_events: bool,
        named: Model,
        then: impl FnOnce(Model, Option<Feedback>) -> Result<T>,
    ) -> Result<T> {
        let biased_users = if algo == Algo::Popular { 0 } else { self.users };
        let mut memory = vec![0.0; factors::biases_memory(biased_users, self.items)];
        let (predictor, feedback) = if is_events && matches!(algo, Algo::UserKnn | Algo::ItemKnn) {
            let feedback = Feedback::Events { confidence: 1.0, ridge: 0.0, growth: 0.0 };
            (Predictor { scale: Scale::EVENTS, ..Predictor::default() }, Some(feedback))
        } else {
            (factors::fit_biases(ratings, biased_users, self.items, &mut memory)?, None)
        };
        if matches!(algo, Algo::Baseline | Algo::Popular) {
            return then(Model { predictor, ..named }, feedback);
        }
        let (ratings, [mut by_user, mut by_item]) =
            (store(ratings)?, <[SparseBuffers; 2]>::default());
        let (by_user, by_item) =
            (by_user.by_user(&ratings, self.users)?, by_item.by_item(&ratings, self.items)?);
        let model = Model { predictor, by_user, by_item, ..named };
        match algo {
            Algo::UserKnn => {
                let count = self.settings.neighbours.unwrap_or(NEAREST_USERS).into();
                then(Model { nearest: Nearest::users(&count), ..model }, feedback)
            }
            Algo::ItemKnn => {
                let count =
                    usize::from(self.settings.neighbours.unwrap_or(NEAREST_ITEMS)).min(self.items);
                let mut memory = vec![0.0; Nearest::memory(self.items, count)];
                let nearest = Nearest::items(
                    [by_user, by_item],
                    &predictor,
                    count,
                    &mut memory,
                    self.threads,
                )?;
                then(Model { nearest, by_item: Default::default(), ..model }, feedback)
            }
            _ => then(model, feedback),
        }
    }
}
