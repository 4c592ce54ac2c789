//! A worked example of every method, on a made-up table of six people and eight films.
//!
//! `picorec demo` draws these results. A target that gives the same [`Tour::digest`] computes the
//! same bits.
//!
//! ```
//! let mut tour = picorec::tour::Tour::new();
//! tour.run()?;
//! assert!(tour.curves[199].train_rmse < tour.curves[0].train_rmse);
//! # Ok::<(), picorec::tour::TourError>(())
//! ```

use crate::factors::FactorsError;
use crate::neighbours::Similarity;
use crate::pca::{PcaError, Request, Stream, stream_memory};
use crate::ratings::InsertError;
use crate::{FixedFactors, FixedRatings, ItemId, Rating, Sgd, UserId};

/// The people.
pub const PEOPLE: [&str; 6] = ["Ada", "Ben", "Cleo", "Dev", "Edie", "Finn"];
/// The films: four of action, then four of romance.
pub const FILMS: [&str; 8] =
    ["Ion Run", "Redline", "Vault 9", "Mech X", "Petals", "Dear Jo", "Waltz 3", "Old Sun"];
/// Stars, with 0 for a film not seen.
pub const STARS: [[u8; FILMS.len()]; PEOPLE.len()] = [
    [5, 4, 0, 5, 1, 0, 2, 1],
    [4, 5, 5, 0, 2, 1, 0, 2],
    [5, 0, 4, 4, 0, 2, 1, 1],
    [1, 2, 1, 0, 5, 4, 5, 0],
    [0, 1, 2, 1, 4, 5, 0, 5],
    [2, 0, 1, 2, 0, 5, 4, 4],
];

/// The person whose neighbours are shown.
pub const PERSON: UserId = UserId(0);
/// The film that is predicted for [`PERSON`].
pub const FILM: ItemId = ItemId(2);
/// The rank of the model, and the number of principal components.
pub const RANK: usize = 2;
/// η.
pub const LEARNING_RATE: f32 = 0.02;
/// λ.
pub const REGULARIZATION: f32 = 0.08;
/// The number of epochs.
pub const EPOCHS: usize = 200;
/// The share of ratings held out.
pub const HOLDOUT: f32 = 0.2;

/// The seed of training. On a table this small it matters: some stall in a local minimum.
pub const SEED: u64 = 1;

/// The errors after one epoch.
#[derive(Clone, Copy, Debug)]
pub struct CurvePoint {
    /// On the ratings trained on.
    pub train_rmse: f32,
    /// On those held out.
    pub test_rmse: f32,
}

/// The tour's results. All zero when new, so a `static` costs no flash.
#[derive(Debug)]
pub struct Tour {
    /// The table.
    pub ratings: FixedRatings<{ PEOPLE.len() * FILMS.len() }>,
    /// Each person's cosine and centred similarity to [`PERSON`].
    pub similarities: [[f32; 2]; PEOPLE.len()],
    /// The neighbours' prediction of [`FILM`] for [`PERSON`], by each similarity.
    pub neighbour_scores: [f32; 2],
    /// The errors after each epoch.
    pub curves: [CurvePoint; EPOCHS],
    /// The textbook model.
    pub model: FixedFactors<{ PEOPLE.len() }, { FILMS.len() }, RANK>,
    /// The table, with predictions in its blanks.
    pub filled: [[f32; FILMS.len()]; PEOPLE.len()],
    /// Each person's best unseen film.
    pub picks: [ItemId; PEOPLE.len()],
    /// The filled table's leading eigenvalues.
    pub eigenvalues: [f32; RANK],
    /// Their shares of the variance.
    pub explained: [f32; RANK],
    /// Their axes.
    pub axes: [[f32; FILMS.len()]; RANK],
    stream: Stream<{ FILMS.len() }>,
    memory: [f32; stream_memory(FILMS.len(), RANK)],
}

/// The step of the tour that failed. On a sound target, none does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum TourError {
    /// Storing the table.
    #[error(transparent)]
    Ratings(#[from] InsertError),
    /// Training.
    #[error(transparent)]
    Factors(#[from] FactorsError),
    /// Finding the components.
    #[error(transparent)]
    Pca(#[from] PcaError),
}

impl Tour {
    /// A tour that has not run.
    pub const fn new() -> Self {
        Self {
            ratings: FixedRatings::new(),
            similarities: [[0.0; 2]; PEOPLE.len()],
            neighbour_scores: [0.0; 2],
            curves: [CurvePoint { train_rmse: 0.0, test_rmse: 0.0 }; EPOCHS],
            model: FixedFactors::new(),
            filled: [[0.0; FILMS.len()]; PEOPLE.len()],
            picks: [ItemId(0); PEOPLE.len()],
            eigenvalues: [0.0; RANK],
            explained: [0.0; RANK],
            axes: [[0.0; FILMS.len()]; RANK],
            stream: Stream::new(),
            memory: [0.0; stream_memory(FILMS.len(), RANK)],
        }
    }

    /// Computes everything from the table.
    pub fn run(&mut self) -> Result<(), TourError> {
        for (user, row) in (0..).zip(STARS) {
            for (item, stars) in (0..).zip(row).filter(|&(_, stars)| stars > 0) {
                self.ratings.insert(Rating::new(user, item, stars.into()))?;
            }
        }
        self.ask_neighbours();
        self.factorize()?;
        self.find_components()
    }

    fn ask_neighbours(&mut self) {
        let kinds = [Similarity::Cosine, Similarity::Centred];
        for (other, similarities) in (0..).zip(&mut self.similarities) {
            *similarities = kinds.map(|kind| kind.between(&self.ratings, PERSON, UserId(other)));
        }
        self.neighbour_scores =
            kinds.map(|kind| kind.tally(&self.ratings, PERSON, FILM).score().unwrap_or(0.0));
    }

    fn factorize(&mut self) -> Result<(), FactorsError> {
        let textbook = Sgd::textbook(LEARNING_RATE, REGULARIZATION, EPOCHS as u32);
        let sgd = Sgd { holdout: Some(HOLDOUT), ..textbook };
        let mut points = self.curves.iter_mut();
        self.model.fit_with(
            &mut self.ratings.unordered(),
            &sgd,
            &mut crate::seeded(SEED),
            &crate::OneThread,
            &mut |epoch, _| {
                if let (Some(point), Some(test_rmse)) = (points.next(), epoch.holdout_rmse) {
                    *point = CurvePoint { train_rmse: epoch.train_rmse, test_rmse };
                }
            },
        )?;
        for ((user, row), pick) in (0..).map(UserId).zip(&mut self.filled).zip(&mut self.picks) {
            for (item, value) in (0..).map(ItemId).zip(row) {
                let predicted = || self.model.predict(user, item).rating;
                *value = self.ratings.get(user, item).unwrap_or_else(predicted);
            }
            let best = self.model.recommend::<1>(user, &self.ratings);
            *pick = best.first().map_or(ItemId::UNKNOWN, |best| best.id);
        }
        Ok(())
    }

    fn find_components(&mut self) -> Result<(), TourError> {
        self.stream = Stream::new();
        for row in &self.filled {
            self.stream.push(row)?;
        }
        let pca = self.stream.fit(&Request::top(RANK), &mut self.memory)?;
        let found = pca.eigenvalues().iter().zip(pca.explained()).zip(pca.axes());
        for (component, ((&eigenvalue, share), axis)) in (0..RANK).zip(found) {
            (self.eigenvalues[component], self.explained[component]) = (eigenvalue, share);
            self.axes[component].iter_mut().zip(axis).for_each(|(to, from)| *to = *from);
        }
        Ok(())
    }

    /// A CRC-32 of every number computed.
    pub fn digest(&self) -> u32 {
        let mut digest = crate::image::CRC.digest();
        let mut add = |values: &[f32]| digest.update(zerocopy::IntoBytes::as_bytes(values));
        let predictor = self.model.predictor();
        add(self.similarities.as_flattened());
        add(&self.neighbour_scores);
        self.curves.iter().for_each(|point| add(&[point.train_rmse, point.test_rmse]));
        add(predictor.users.factors);
        add(predictor.items.factors);
        add(self.filled.as_flattened());
        add(&self.picks.map(|pick| pick.index() as f32));
        add(&self.eigenvalues);
        add(&self.explained);
        add(self.axes.as_flattened());
        digest.finalize()
    }
}

impl Default for Tour {
    fn default() -> Self {
        Self::new()
    }
}
