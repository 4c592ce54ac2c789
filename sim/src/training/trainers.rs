//! The buffers of the alternating trainers, and of the neighbour models.

use anyhow::Result;
use picorec::factors::{self, Als, Implicit, Observations, Predictor, Progress, Trial};
use picorec::model::Feedback;
use picorec::neighbours::Nearest;
use picorec::ratings::Scale;
use picorec::{Model, Rating};

use super::{Algo, Settings, SparseBuffers, Step, Training, store};
use crate::output::terminal;

const NEAREST_USERS: u16 = 100;
const NEAREST_ITEMS: u16 = 50;

impl Training<'_> {
    pub(super) fn alternate<T>(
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

    pub(super) fn weigh_events<const K: usize, T>(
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
    pub(super) fn count_votes<T>(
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
