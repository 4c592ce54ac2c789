//! Gives each of the core's trainers its buffers.

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use picorec::factors::{self, Epoch, Factors, FactorsError, Predictor};
use picorec::model::{Algorithm, Rated, RatedItems};
use picorec::ratings::{Entry, Sparse};
use picorec::{Model, Rating, Ratings, Sgd};

use crate::input::ratings::Dataset;
use crate::output::terminal;
use crate::threads::Threads;

const SGD_RANK: u8 = 32;
const SVD_RANK: u8 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Algo {
    /// Matrix factorization by stochastic gradient descent
    Sgd,
    /// Ratings from the leading principal components
    Svd,
    /// The weighted ratings of similar people
    Cosine,
    /// The mean, and a bias for each person and item
    Baseline,
    /// The most rated items
    Popular,
}

impl Algo {
    /// Factorizing a log in which every value is 1 would learn nothing.
    pub fn default_for(dataset: &Dataset) -> Self {
        if dataset.has_values { Self::Sgd } else { Self::Popular }
    }
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Training")]
pub struct Settings {
    /// Factors for each person and item, up to 128 [default: 32 for sgd, 10 for svd]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u8).range(1..=128))]
    pub rank: Option<u8>,
    /// Run exactly N epochs [default: stop before overfitting]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub epochs: Option<u32>,
    /// The learning rate, η [default: 0.1 and falling; 0.02 with --no-bias]
    #[arg(long, allow_negative_numbers = true, value_parser = within(|rate| rate > 0.0, "above 0"))]
    pub lr: Option<f32>,
    /// The regularization, λ [default: 0.08, and falling unless --no-bias]
    #[arg(long, allow_negative_numbers = true, value_parser = within(|weight| weight >= 0.0, "0 or more"))]
    pub reg: Option<f32>,
    /// The textbook form of sgd: no mean, no biases, constant η and λ
    #[arg(long)]
    pub no_bias: bool,
    /// The share of ratings that sgd holds out to test on [default: 0.1; none with --epochs]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true, value_parser = within(|share| (0.0..1.0).contains(&share), "from 0 to below 1"))]
    pub holdout: Option<f32>,
    /// For cosine: compare ratings less each person's mean, and shrink thin overlaps
    #[arg(long, visible_alias = "centered")]
    pub centred: bool,
    /// Seeds the random start, the holdout and the folds
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
}

fn within(
    accepts: fn(f32) -> bool,
    range: &'static str,
) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        let number =
            text.parse().ok().filter(|&number: &f32| number.is_finite() && accepts(number));
        number.ok_or_else(|| format!("give a number, {range}"))
    }
}

impl Settings {
    pub fn algorithm(&self, algo: Algo) -> Algorithm {
        match algo {
            Algo::Sgd if self.no_bias => Algorithm::TextbookSgd,
            Algo::Sgd => Algorithm::Sgd,
            Algo::Svd => Algorithm::Svd,
            Algo::Cosine if self.centred => Algorithm::CentredCosine,
            Algo::Cosine => Algorithm::Cosine,
            Algo::Baseline => Algorithm::Baseline,
            Algo::Popular => Algorithm::Popular,
        }
    }

    /// Says which of the flags given none of `algos` uses.
    pub fn note_unused(&self, algos: &[Algo]) {
        let uses = |algo| algos.contains(&algo);
        let flags = [
            ("--rank", self.rank.is_some(), uses(Algo::Sgd) || uses(Algo::Svd)),
            ("--epochs", self.epochs.is_some(), uses(Algo::Sgd)),
            ("--lr", self.lr.is_some(), uses(Algo::Sgd)),
            ("--reg", self.reg.is_some(), uses(Algo::Sgd)),
            ("--no-bias", self.no_bias, uses(Algo::Sgd)),
            ("--holdout", self.holdout.is_some(), uses(Algo::Sgd)),
            ("--centred", self.centred, uses(Algo::Cosine)),
        ];
        for (flag, ..) in flags.into_iter().filter(|&(_, given, used)| given && !used) {
            terminal::note(format!("note: {flag} has no effect with this --algo"));
        }
    }
}

/// The `--algo` and flags that train an algorithm.
pub fn algorithm_name(algorithm: Algorithm) -> &'static str {
    match algorithm {
        Algorithm::Sgd => "sgd",
        Algorithm::TextbookSgd => "sgd --no-bias",
        Algorithm::Svd => "svd",
        Algorithm::Cosine => "cosine",
        Algorithm::CentredCosine => "cosine --centred",
        Algorithm::Baseline => "baseline",
        Algorithm::Popular => "popular",
    }
}

pub struct Training<'a> {
    pub algo: Algo,
    pub settings: &'a Settings,
    pub users: usize,
    pub items: usize,
    pub threads: &'a Threads,
    pub observe: &'a mut dyn FnMut(&Epoch, &Predictor),
}

impl Training<'_> {
    /// Trains on sorted ratings, and lends the model, with no names, to `then`.
    pub fn run<T>(self, ratings: Vec<Rating>, then: impl FnOnce(Model) -> Result<T>) -> Result<T> {
        let (users, items) = (self.users, self.items);
        let mut item_counts = vec![0; items];
        let mut ends = vec![0; users];
        for (end, rating) in (1..).zip(&ratings) {
            item_counts[rating.item.index()] += 1;
            ends[rating.user.index()] = end;
        }
        (1..users).for_each(|user| ends[user] = ends[user].max(ends[user - 1]));
        let (narrow, wide): (Vec<u16>, Vec<u32>);
        let rated_items = if items <= 1 << 16 {
            narrow = ratings.iter().map(|rating| rating.item.0 as u16).collect();
            RatedItems::Narrow(&narrow)
        } else {
            wide = ratings.iter().map(|rating| rating.item.0).collect();
            RatedItems::Wide(&wide)
        };
        let model = Model {
            algorithm: self.settings.algorithm(self.algo),
            item_counts: &item_counts,
            rated: Rated { ends: &ends, items: rated_items },
            ..Model::default()
        };

        match self.algo {
            Algo::Sgd => self.descend(ratings, |predictor| then(Model { predictor, ..model })),
            Algo::Svd => {
                let rank = self.settings.rank.unwrap_or(SVD_RANK).into();
                let mut memory = vec![0.0; factors::svd_memory(ratings.len(), users, items, rank)];
                let predictor =
                    factors::fit_svd(&store(&ratings)?, users, items, rank, &mut memory)?;
                then(Model { predictor, ..model })
            }
            Algo::Baseline | Algo::Popular | Algo::Cosine => {
                let biased_users = if self.algo == Algo::Popular { 0 } else { users };
                let mut memory = vec![0.0; factors::biases_memory(biased_users, items)];
                let predictor = factors::fit_biases(&ratings, biased_users, items, &mut memory)?;
                if self.algo != Algo::Cosine {
                    return then(Model { predictor, ..model });
                }
                let (ratings, [mut by_user, mut by_item]) =
                    (store(&ratings)?, <[SparseBuffers; 2]>::default());
                let (by_user, by_item) =
                    (by_user.by_user(&ratings, users)?, by_item.by_item(&ratings, items)?);
                then(Model { predictor, by_user, by_item, ..model })
            }
        }
    }

    /// Rows are padded with zeros to a width that the core is compiled for, which changes no bit.
    fn descend<T>(
        self,
        ratings: Vec<Rating>,
        then: impl FnOnce(Predictor) -> Result<T>,
    ) -> Result<T> {
        match self.settings.rank.unwrap_or(SGD_RANK) {
            rank @ ..=8 => self.descend_padded::<8, T>(rank.into(), ratings, then),
            rank @ ..=16 => self.descend_padded::<16, T>(rank.into(), ratings, then),
            rank @ ..=32 => self.descend_padded::<32, T>(rank.into(), ratings, then),
            rank @ ..=64 => self.descend_padded::<64, T>(rank.into(), ratings, then),
            rank => self.descend_padded::<128, T>(rank.into(), ratings, then),
        }
    }

    fn descend_padded<const K: usize, T>(
        self,
        rank: usize,
        mut ratings: Vec<Rating>,
        then: impl FnOnce(Predictor) -> Result<T>,
    ) -> Result<T> {
        let &Settings { epochs, lr, reg, no_bias, holdout, seed, .. } = self.settings;
        let sgd = Sgd {
            textbook: no_bias,
            learning_rate: lr,
            regularization: reg,
            epochs,
            holdout,
            rank: Some(rank),
        };
        let (mut user_memory, mut item_memory) = (Vec::new(), Vec::new());
        let mut model = Factors::<_, _, K>::in_tables(
            (aligned_rows(&mut user_memory, self.users), vec![0.0; self.users]),
            (aligned_rows(&mut item_memory, self.items), vec![0.0; self.items]),
        );

        let progress = terminal::progress("training", Some(1));
        let mut observe = |epoch: &Epoch, predictor: &Predictor| {
            // A search has no known end, so its bar is kept a little ahead of it.
            progress.set_length(epoch.planned.unwrap_or(epoch.number + 20).into());
            progress.set_position(epoch.number.into());
            progress
                .set_message(format!("epoch {}, train RMSE {:.4}", epoch.number, epoch.train_rmse));
            (self.observe)(epoch, predictor);
        };
        match model.fit_with(
            &mut ratings,
            &sgd,
            &mut picorec::seeded(seed),
            self.threads,
            &mut observe,
        ) {
            Err(FactorsError::Diverged) => bail!(
                "training diverged: the learning rate is too high for these ratings, so lower --lr"
            ),
            Err(FactorsError::NoRatings) => bail!("--holdout leaves no ratings to train on"),
            outcome => outcome?,
        };
        drop((ratings, progress));

        let mut predictor = Predictor { rank, ..model.predictor() };
        let unpadded = |rows: &[f32]| -> Vec<f32> {
            rows.chunks(K).flat_map(|row| &row[..rank]).copied().collect()
        };
        let (user_factors, item_factors);
        if rank < K {
            (user_factors, item_factors) =
                (unpadded(predictor.users.factors), unpadded(predictor.items.factors));
            (predictor.users.factors, predictor.items.factors) = (&user_factors, &item_factors);
        }
        then(predictor)
    }
}

/// Rows that start on a cache line, so that none touches more lines than it must.
fn aligned_rows<const K: usize>(memory: &mut Vec<f32>, rows: usize) -> &mut [[f32; K]] {
    const LINE: usize = 64;
    *memory = vec![0.0; rows * K + LINE];
    let start = memory.as_ptr().align_offset(LINE);
    memory[start..start + rows * K].as_chunks_mut().0
}

pub fn store(ratings: &[Rating]) -> Result<Ratings<&[Rating]>> {
    Ratings::from_sorted(ratings)
        .with_context(|| format!("a value adds up to over {:e}", Rating::LIMIT))
}

/// What a [`Sparse`] borrows.
#[derive(Default)]
pub struct SparseBuffers {
    ends: Vec<u32>,
    entries: Vec<Entry>,
}

impl SparseBuffers {
    pub fn by_user(&mut self, ratings: &Ratings<&[Rating]>, users: usize) -> Result<Sparse<'_>> {
        self.resize(ratings, users);
        Ok(Sparse::by_user(ratings, &mut self.ends, &mut self.entries)?)
    }

    pub fn by_item(&mut self, ratings: &Ratings<&[Rating]>, items: usize) -> Result<Sparse<'_>> {
        self.resize(ratings, items);
        Ok(Sparse::by_item(ratings, &mut self.ends, &mut self.entries)?)
    }

    fn resize(&mut self, ratings: &Ratings<&[Rating]>, rows: usize) {
        self.ends.resize(rows, 0);
        self.entries.resize(ratings.as_slice().len(), Entry::default());
    }
}
