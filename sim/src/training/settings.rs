//! The algorithms and their flags.

use anyhow::ensure;
use clap::{Args, ValueEnum};
use picorec::model::Algorithm;

use crate::dataset::Dataset;
use crate::input::RatingsOptions;
use crate::input::ratings::Propensities;
use crate::output::terminal;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Algo {
    /// Bayesian matrix factorization: the most accurate for ratings
    Als,
    /// Matrix factorization for clicks, plays and purchases
    Implicit,
    /// The votes of the nearest people
    UserKnn,
    /// The votes of the nearest items that the person rated
    ItemKnn,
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
    /// What a model of this data has to beat.
    pub fn baselines(dataset: &Dataset) -> &'static [Self] {
        if dataset.is_events { &[Self::Popular] } else { &[Self::Baseline, Self::Popular] }
    }

    pub fn takes_weights(self) -> bool {
        matches!(self, Self::Als | Self::Implicit)
    }
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Training")]
pub struct Settings {
    /// Factors for each person and item, up to 128 [default: 23 at most for als, 10 for svd, else 32]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u8).range(1..=128))]
    pub rank: Option<u8>,
    /// Run exactly N epochs [default: 10 for als, 15 for implicit; sgd stops before it overfits]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub epochs: Option<u32>,
    /// For sgd: the learning rate, η [default: 0.1 and falling; 0.02 with --no-bias]
    #[arg(long, allow_negative_numbers = true, value_parser = within(|rate| rate > 0.0, "above 0"))]
    pub lr: Option<f32>,
    /// The regularization, λ [default: chosen on a holdout for implicit; 0.08 for sgd, and falling unless --no-bias]
    #[arg(long, allow_negative_numbers = true, value_parser = within(|weight| weight >= 0.0, "0 or more"))]
    pub reg: Option<f32>,
    /// For implicit: how much more a pair with events weighs, α [default: chosen on a holdout]
    #[arg(long, allow_negative_numbers = true, value_parser = within(|weight| weight >= 0.0, "0 or more"))]
    pub alpha: Option<f32>,
    /// How many neighbours vote, up to 256 [default: 100 for user-knn, 50 for item-knn]
    #[arg(short = 'k', long, visible_alias = "neighbors", value_name = "K", value_parser = clap::value_parser!(u16).range(1..=256))]
    pub neighbours: Option<u16>,
    /// Weigh by inverse propensity: the column with the chance that each item was shown, or "popularity" to estimate it
    #[arg(long, value_name = "COLUMN")]
    pub ips: Option<String>,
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

pub fn share() -> impl Fn(&str) -> Result<f32, String> + Clone {
    within(|share| (0.0..=1.0).contains(&share), "from 0 to 1")
}

pub fn within(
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
    /// The most accurate for the data, unless flags ask for what only `sgd` has.
    pub fn default_algo(&self, dataset: &Dataset) -> Algo {
        let only_sgd = self.lr.is_some() || self.no_bias || self.holdout.is_some();
        match (only_sgd, dataset.is_events) {
            (false, true) => Algo::Implicit,
            (false, false) if self.reg.is_none() => Algo::Als,
            _ => Algo::Sgd,
        }
    }

    /// The one algorithm to train, checked against the other flags.
    pub fn choose(&self, given: Option<Algo>, dataset: &Dataset) -> anyhow::Result<Algo> {
        let algo = given.unwrap_or(self.default_algo(dataset));
        ensure!(
            self.ips.is_none() || algo.takes_weights(),
            "--ips needs --algo als or --algo implicit"
        );
        self.note_unused(&[algo]);
        Ok(algo)
    }

    pub fn estimates_propensities(&self) -> bool {
        self.ips.as_deref() == Some("popularity")
    }

    /// `options`, and the column of `--ips`. A test file may lack it.
    pub fn reading(&self, options: &RatingsOptions, is_required: bool) -> RatingsOptions {
        let column = self.ips.clone().filter(|_| !self.estimates_propensities());
        RatingsOptions {
            propensities: column.map(|column| Propensities { column, is_required }),
            ..options.clone()
        }
    }

    pub fn algorithm(&self, algo: Algo) -> Algorithm {
        match algo {
            Algo::Als => Algorithm::Als,
            Algo::Implicit => Algorithm::Implicit,
            Algo::UserKnn => Algorithm::UserKnn,
            Algo::ItemKnn => Algorithm::ItemKnn,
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
        use Algo::{Als, Cosine, Implicit, ItemKnn, Sgd, Svd, UserKnn};
        let uses = |users: &[Algo]| users.iter().any(|algo| algos.contains(algo));
        let flags = [
            ("--rank", self.rank.is_some(), uses(&[Als, Implicit, Sgd, Svd])),
            ("--epochs", self.epochs.is_some(), uses(&[Als, Implicit, Sgd])),
            ("--lr", self.lr.is_some(), uses(&[Sgd])),
            ("--reg", self.reg.is_some(), uses(&[Implicit, Sgd])),
            ("--alpha", self.alpha.is_some(), uses(&[Implicit])),
            ("--neighbours", self.neighbours.is_some(), uses(&[UserKnn, ItemKnn])),
            ("--no-bias", self.no_bias, uses(&[Sgd])),
            ("--holdout", self.holdout.is_some(), uses(&[Sgd])),
            ("--centred", self.centred, uses(&[Cosine])),
        ];
        for (flag, ..) in flags.into_iter().filter(|&(_, given, used)| given && !used) {
            terminal::note(format!("note: {flag} has no effect with this --algo"));
        }
    }
}

/// The `--algo` and flags that train an algorithm.
pub fn algorithm_name(algorithm: Algorithm) -> &'static str {
    match algorithm {
        Algorithm::Als => "als",
        Algorithm::Implicit => "implicit",
        Algorithm::UserKnn => "user-knn",
        Algorithm::ItemKnn => "item-knn",
        Algorithm::Content => "content",
        Algorithm::Imported => "imported",
        Algorithm::Sgd => "sgd",
        Algorithm::TextbookSgd => "sgd --no-bias",
        Algorithm::Svd => "svd",
        Algorithm::Cosine => "cosine",
        Algorithm::CentredCosine => "cosine --centred",
        Algorithm::Baseline => "baseline",
        Algorithm::Popular => "popular",
    }
}
