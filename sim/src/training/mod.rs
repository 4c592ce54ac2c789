//! From a data set to a finished model, by any of the core's trainers.

mod buffers;
mod descent;
mod settings;
mod step;
mod trainers;

pub use buffers::{RatedBuffers, SparseBuffers, store};
pub use settings::{Algo, Settings, algorithm_name, share, within};
pub use step::Step;

use anyhow::{Result, ensure};
use picorec::factors::{self, Observations, Predictor};
use picorec::model::{Algorithm, Feedback, Survey};
use picorec::ratings::Scale;
use picorec::{Model, Rating, exposure};

use crate::dataset::Dataset;
use crate::finishing::finish;
use crate::input::attributes::ItemAttributes;
use crate::input::catalogue::Catalogue;
use crate::threads::Threads;

const RANK: u8 = 32;
const SVD_RANK: u8 = 10;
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
    /// How many items there are to recommend, whether or not this algorithm can place them all.
    pub fn items_on_offer(&self, dataset: &Dataset) -> usize {
        let listed = self.catalogue.into_iter().flat_map(|catalogue| catalogue.ids.iter());
        dataset.items.count() + listed.filter(|id| dataset.items.view().find(id).is_none()).count()
    }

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
                catalogue.map(|catalogue| (catalogue, &attributes)),
                then,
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
    finish(model, feedback, Some((catalogue, &attributes)), then)
}
