//! Matrix factorization: `rating ≈ offset + user bias + item bias + p·q`.
//!
//! [`Factors`] holds a model that learns by stochastic gradient descent, in little memory. [`Als`]
//! is the most accurate trainer for ratings, and [`Implicit`] is the one for events. [`fit_biases`],
//! [`fit_svd`] and [`fit_content`] are the others. All of them answer through a [`Predictor`].

mod als;
mod axes;
mod biases;
mod fit;
mod implicit;
mod observations;
mod placement;
mod predictor;
mod regression;
mod schedule;
mod settings;
mod sgd;
mod svd;

pub use als::{Als, Snapshot};
pub use axes::{axes_memory, turn_to_principal_axes};
pub use biases::{biases_memory, fit_biases};
pub use fit::Epoch;
pub use implicit::{Implicit, ImplicitModel, Progress, Trial};
pub use observations::{Attributes, Observations};
pub use placement::{Placement, content_memory, fit_content};
pub use predictor::{Predictor, Row, Side};
pub use settings::{Pace, Sgd};
pub use svd::{fit_svd, svd_memory};

use crate::pca::PcaError;
use crate::rank::{self, Scored};
use crate::ratings::{CapacityError, Scale};
use crate::{ItemId, Prediction, Rating, Ratings, UserId};

/// Why a model could not be trained or loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum FactorsError {
    /// There is nothing to train on.
    #[error("there are no ratings to train on")]
    NoRatings,
    /// An id is past the model's capacity, or a buffer is too short.
    #[error("the model has no room for these ids")]
    Capacity,
    /// A setting or a rating is NaN or out of range.
    #[error("a setting or a rating is out of range")]
    OutOfRange,
    /// The errors grew without bound. What was spoiled has been forgotten.
    #[error("training diverged")]
    Diverged,
    /// The model to load has another rank.
    #[error("the model has rank {found}, not {expected}")]
    Rank {
        /// The rank of the storage.
        expected: usize,
        /// The rank of the model.
        found: usize,
    },
}

impl From<CapacityError> for FactorsError {
    fn from(_: CapacityError) -> Self {
        Self::Capacity
    }
}

impl From<PcaError> for FactorsError {
    fn from(error: PcaError) -> Self {
        if error == PcaError::Memory { Self::Capacity } else { Self::OutOfRange }
    }
}

/// A row of `K` factors and a bias for each person, or for each item.
pub trait Table<const K: usize> {
    /// The rows and the biases.
    fn parts(&self) -> (&[[f32; K]], &[f32]);
    /// The rows and the biases, to be changed.
    fn parts_mut(&mut self) -> (&mut [[f32; K]], &mut [f32]);
}

impl<const K: usize, Rows, Biases> Table<K> for (Rows, Biases)
where
    Rows: AsRef<[[f32; K]]> + AsMut<[[f32; K]]>,
    Biases: AsRef<[f32]> + AsMut<[f32]>,
{
    fn parts(&self) -> (&[[f32; K]], &[f32]) {
        (self.0.as_ref(), self.1.as_ref())
    }

    fn parts_mut(&mut self) -> (&mut [[f32; K]], &mut [f32]) {
        (self.0.as_mut(), self.1.as_mut())
    }
}

/// A model of rank `K` that learns, in arrays ([`FixedFactors`]) or in borrowed slices.
///
/// A row that is all zero belongs to someone, or something, that the model has not met.
#[derive(Clone, Debug)]
pub struct Factors<Users, Items, const K: usize> {
    users: Users,
    items: Items,
    scale: Scale,
    offset: f32,
}

/// A model of `USERS` people and `ITEMS` items at rank `K`. All zero when new, so a `static` costs
/// no flash.
pub type FixedFactors<const USERS: usize, const ITEMS: usize, const K: usize> =
    Factors<([[f32; K]; USERS], [f32; USERS]), ([[f32; K]; ITEMS], [f32; ITEMS]), K>;

impl<const USERS: usize, const ITEMS: usize, const K: usize> FixedFactors<USERS, ITEMS, K> {
    /// A model that knows nothing.
    pub const fn new() -> Self {
        Self::in_tables(([[0.0; K]; USERS], [0.0; USERS]), ([[0.0; K]; ITEMS], [0.0; ITEMS]))
    }
}

impl<const USERS: usize, const ITEMS: usize, const K: usize> Default
    for FixedFactors<USERS, ITEMS, K>
{
    fn default() -> Self {
        Self::new()
    }
}

impl<Users: Table<K>, Items: Table<K>, const K: usize> Factors<Users, Items, K> {
    /// A model in the caller's storage: a pair of rows and biases for each side.
    pub const fn in_tables(users: Users, items: Items) -> Self {
        const { assert!(K > 0, "the rank is at least 1") };
        Self { users, items, scale: Scale::ZERO, offset: 0.0 }
    }

    /// The model's read-only side.
    #[inline]
    pub fn predictor(&self) -> Predictor<'_> {
        fn side<const K: usize>(table: &impl Table<K>) -> Side<'_> {
            let (rows, biases) = table.parts();
            Side { biases, factors: rows.as_flattened() }
        }
        let (users, items) = (side(&self.users), side(&self.items));
        Predictor { scale: self.scale, offset: self.offset, rank: K, users, items }
    }

    /// Predicts a rating. Ids that the model has not met fall back on the biases.
    pub fn predict(&self, user: UserId, item: ItemId) -> Prediction {
        self.predictor().predict(user, item)
    }

    /// The best `N` items that `user` has not rated.
    pub fn recommend<const N: usize>(
        &self,
        user: UserId,
        ratings: &Ratings<impl AsRef<[Rating]>>,
    ) -> heapless::Vec<Scored<ItemId>, N> {
        let own = ratings.of_user(user);
        let rated = |item| own.binary_search_by_key(&item, |rating| rating.item).is_ok();
        rank::owned(|places| self.predictor().recommend(user, rated, places).len())
    }

    /// Copies a trained model in, such as one from flash, so that it can go on learning.
    pub fn load(&mut self, model: &Predictor<'_>) -> Result<(), FactorsError> {
        if model.rank != K {
            return Err(FactorsError::Rank { expected: K, found: model.rank });
        }
        let own = self.predictor();
        if model.users.biases.len() > own.users.biases.len()
            || model.items.biases.len() > own.items.biases.len()
        {
            return Err(FactorsError::Capacity);
        }
        self.forget(model.scale, model.offset);
        let tables = [self.users.parts_mut(), self.items.parts_mut()];
        for ((rows, biases), side) in tables.into_iter().zip([model.users, model.items]) {
            rows.as_flattened_mut().iter_mut().zip(side.factors).for_each(|(to, from)| *to = *from);
            biases.iter_mut().zip(side.biases).for_each(|(to, from)| *to = *from);
        }
        Ok(())
    }

    fn forget(&mut self, scale: Scale, offset: f32) {
        (self.scale, self.offset) = (scale, offset);
        for (rows, biases) in [self.users.parts_mut(), self.items.parts_mut()] {
            rows.as_flattened_mut().fill(0.0);
            biases.fill(0.0);
        }
    }
}
