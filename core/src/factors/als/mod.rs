//! Variational alternating least squares, with priors that are learned.
//!
//! Each person and item has a Gaussian belief about its bias and factors. A half sweep solves one
//! side given the other's means and covariances, and then fits that side's prior: a mean from each
//! row's features, and a variance for each factor. So nothing is left to tune.

mod balance;
mod beliefs;
mod features;
mod solve;

use beliefs::Beliefs;

use super::{Epoch, FactorsError, Observations, Predictor};
use crate::Workers;
use crate::arena::{Arena, words_for};
use crate::kernel::sqrt;
use crate::ratings::{Entry, Scale, Sparse, clamp};

/// The noise to start from, and the least that is believed, as shares of the ratings' variance.
const FIRST_NOISE: f32 = 0.67;
const LEAST_NOISE: f32 = 1e-3;

/// The prior variance to start from. All the factors together then explain about a quarter of the
/// ratings' variance.
fn first_variance(rank: usize) -> f32 {
    0.48 / sqrt(rank as f32)
}

/// Variational ALS: the most accurate trainer for ratings.
///
/// ```
/// use picorec::factors::{Als, Observations};
/// use picorec::{ItemId, OneThread, UserId, ratings::{Entry, Sparse}};
///
/// let entries = [(0, 5.0), (1, 1.0), (0, 5.0)].map(|(index, value)| Entry { index, value });
/// let data = Observations { by_user: Sparse::new(&[2, 3], &entries), items: 2, ..Default::default() };
/// let mut memory = vec![0.0; Als::default().memory(&data)];
/// let model = Als::default().fit(&data, &mut memory, &OneThread, &mut |_, _| {})?;
/// assert!(model.predict(UserId(1), ItemId(1)).rating < model.predict(UserId(1), ItemId(0)).rating);
/// # Ok::<(), picorec::factors::FactorsError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Als {
    /// The most factors, from 1 to 128. Those that learn nothing are dropped.
    pub rank: usize,
    /// How many times each side is solved.
    pub sweeps: u32,
}

impl Default for Als {
    /// With the bias, 23 factors fill three SIMD vectors.
    fn default() -> Self {
        Self { rank: 23, sweeps: 10 }
    }
}

impl Als {
    const MAX_RANK: usize = 128;

    /// No more factors than the data can teach, as each costs time and memory for every row.
    const fn rank_for(&self, data: &Observations<'_>) -> usize {
        let (mut ends, mut start, mut squares) = (data.by_user.ends, 0, 0u64);
        while let [end, later @ ..] = ends {
            let len = end.wrapping_sub(start) as u64;
            (ends, start, squares) = (later, *end, squares.saturating_add(len * len));
        }
        // Twice the number of ratings that the author of a random rating has, in whole vectors.
        let Some(usual) = squares.checked_div(data.count() as u64) else { return 1 };
        let by_people = usual.saturating_mul(2) as usize | 7;
        // A few dozen ratings spread over many factors would leave each too little to learn from.
        let by_ratings = data.count().isqrt() / 3;
        let most = if by_people < by_ratings { by_people } else { by_ratings };
        if most == 0 {
            1
        } else if most < self.rank {
            most
        } else {
            self.rank
        }
    }

    /// How long the memory for [`Self::fit`] must be.
    pub const fn memory(&self, data: &Observations<'_>) -> usize {
        let rank = self.rank_for(data);
        let (users, items, attributes) = (data.users(), data.items, &data.attributes);
        let weighted = if data.weights.is_empty() { 0 } else { 1 };
        let later = Beliefs::memory(users, 0, rank)
            .saturating_add(Beliefs::memory(items, attributes.count, rank))
            .saturating_add(balance::memory(users, items, rank));
        let earlier = features::scratch(users, items, rank);
        words_for(&[
            Sparse::memory(items, data.count()).saturating_mul(1 + weighted),
            Sparse::memory(users, data.count()).saturating_mul(weighted),
            Sparse::memory(attributes.count, attributes.by_item.entries.len()),
            features::memory(users, items, rank),
            if later > earlier { later } else { earlier },
        ])
    }

    /// Trains, and calls `observe` after each sweep. No result depends on the workers.
    pub fn fit<'a>(
        &self,
        data: &Observations<'_>,
        memory: &'a mut [f32],
        workers: &impl Workers,
        observe: &mut dyn FnMut(&Epoch, Snapshot<'_>),
    ) -> Result<Predictor<'a>, FactorsError> {
        data.check()?;
        if !(1..=Self::MAX_RANK).contains(&self.rank) || self.sweeps == 0 {
            return Err(FactorsError::OutOfRange);
        }
        Self { rank: self.rank_for(data), ..*self }.run(data, memory, workers, observe)
    }

    fn run<'a>(
        &self,
        data: &Observations<'_>,
        memory: &'a mut [f32],
        workers: &impl Workers,
        observe: &mut dyn FnMut(&Epoch, Snapshot<'_>),
    ) -> Result<Predictor<'a>, FactorsError> {
        let mut arena = Arena::new(memory);
        let scale = Scale::of_values(data.by_user.entries.iter().map(|entry| entry.value));
        let by_item = data.by_user.transposed(data.items, &mut arena)?;
        let mut weights = [Sparse::default(); 2];
        if !data.weights.is_empty() {
            let cells = data.cells().map(|(user, item, _, weight)| (user, item, weight));
            weights[0] = Sparse::collect(cells, data.users(), data.count(), &mut arena)?;
            weights[1] = weights[0].transposed(data.items, &mut arena)?;
        }
        let by_attribute = data.attributes.by_item.transposed(data.attributes.count, &mut arena)?;
        let standard = Standard::of(&scale, data.by_user.entries);
        let found =
            features::find([data.by_user, by_item], standard, self.rank, &mut arena, workers)?;

        let results = arena.take(balance::memory(data.users(), data.items, self.rank))?;
        let mut arena = arena.lend();
        let mut users = Beliefs::new(
            [data.by_user, weights[0], Sparse::default()],
            found.users,
            self.rank,
            &mut arena,
        )?;
        let mut items =
            Beliefs::new([by_item, weights[1], by_attribute], found.items, self.rank, &mut arena)?;
        items.start_from(found.start);
        let mut noise = FIRST_NOISE;
        for number in 1..=self.sweeps {
            users.update(&items, standard, noise, workers);
            let expected = items.update(&users, standard, noise, workers) / data.count() as f32;
            expected.is_finite().then_some(()).ok_or(FactorsError::Diverged)?;
            noise = if expected > LEAST_NOISE { expected } else { LEAST_NOISE };
            let train_rmse = sqrt(noise) * scale.deviation;
            observe(
                &Epoch { number, planned: Some(self.sweeps), train_rmse, holdout_rmse: None },
                Snapshot { sides: [&users, &items], rank: self.rank, scale, memory: results },
            );
        }
        balance::finish([&users, &items], self.rank, scale, Arena::new(results))
    }
}

/// [`Als`] after a sweep. Making a model of it takes time, so that is left until one is asked for.
pub struct Snapshot<'a> {
    sides: [&'a Beliefs<'a>; 2],
    rank: usize,
    scale: Scale,
    memory: &'a mut [f32],
}

impl<'a> Snapshot<'a> {
    /// The model that training would give if it stopped here.
    pub fn predictor(self) -> Result<Predictor<'a>, FactorsError> {
        balance::finish(self.sides, self.rank, self.scale, Arena::new(self.memory))
    }
}

/// Takes ratings to a mean of 0 and a deviation of 1, and reins in the few that are far out. One
/// huge play count would otherwise get a factor to itself.
#[derive(Clone, Copy)]
struct Standard {
    mean: f32,
    gain: f32,
    limit: f32,
}

impl Standard {
    fn of(scale: &Scale, ratings: &[Entry]) -> Self {
        let gain = if scale.deviation.is_normal() { 1.0 / scale.deviation } else { 0.0 };
        let beyond = |limit: f32| {
            ratings.iter().filter(|rating| (rating.value - scale.mean).abs() * gain > limit).count()
        };
        // No distribution has one value in 200 beyond 16 deviations.
        let limit = [4.0, 8.0]
            .into_iter()
            .find(|&limit| beyond(limit) <= ratings.len() / 200)
            .unwrap_or(16.0);
        Self { mean: scale.mean, gain, limit }
    }

    #[inline(always)]
    fn apply(self, rating: f32) -> f32 {
        clamp((rating - self.mean) * self.gain, -self.limit, self.limit)
    }
}
