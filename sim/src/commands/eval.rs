use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;

use crate::dataset::Dataset;
use crate::device_image;
use crate::input::RatingsOptions;
use crate::input::catalogue::Catalogue;
use crate::input::ratings::RatingsFile;
use crate::output::results::{self, Cell, Format};
use crate::output::terminal::note;
use crate::splits::{self, Split};
use crate::testing::{Lists, MAX_PEOPLE, Test};
use crate::threads::Threads;
use crate::training::{Algo, Recipe, Settings, Step, algorithm_name, share, within};

#[derive(Args)]
pub struct Eval {
    /// The ratings: a row to each user, item and value, or a grid. Use - for standard input
    data: PathBuf,
    /// The algorithms, beside the baselines: a list, or the flag again [default: als; implicit for events]
    #[arg(long, value_delimiter = ',')]
    algo: Vec<Algo>,
    /// Train on all of DATA and test on this
    #[arg(long, value_name = "FILE", conflicts_with = "folds")]
    test: Option<PathBuf>,
    /// Test on each of N random parts of DATA in turn
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u8).range(2..))]
    folds: u8,
    /// Test on the latest SHARE of the rows, and train on those before [default: 0.2]
    #[arg(long, value_name = "SHARE", num_args = 0..=1, default_missing_value = "0.2", conflicts_with_all = ["folds", "test"], value_parser = within(|share| share > 0.0 && share < 1.0, "between 0 and 1"))]
    by_time: Option<f32>,
    /// From 0 to 1: how much score the lists give up for items that are less alike and less popular
    #[arg(long, default_value_t = 0.0, allow_negative_numbers = true, value_parser = share())]
    diversity: f32,
    /// A catalogue, whose attributes help to train and place the items that training lacks
    #[arg(long, value_name = "FILE")]
    items: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    reading: RatingsOptions,
}

/// Named figures, in the order of the table. Some mean nothing for some models.
type Figures = Vec<(&'static str, Option<f64>)>;

impl Eval {
    pub fn run(self, format: Format, threads: &Threads) -> Result<()> {
        let file = RatingsFile::open(&self.data, &self.settings.reading(&self.reading, true))?;
        let marks = file.holdout_marks()?;
        let is_ordinary = |row: usize| marks.get(row) != Some(&true);
        ensure!(
            marks.is_empty() || marks.contains(&false),
            "every row is marked as holdout, so none is left to train on"
        );
        let holdout =
            marks.contains(&true).then(|| file.read(|row| !is_ordinary(row))).transpose()?;
        let (whole, one_split) = match (self.by_time, &self.test) {
            (Some(share), _) => (None, Some(splits::by_time(&file, share, is_ordinary)?)),
            (_, Some(path)) => {
                let options = self.settings.reading(&self.reading, false);
                (None, Some(Split::with_file(file.read(is_ordinary)?, path, &options)?))
            }
            _ => (Some(file.read(is_ordinary)?), None),
        };
        let Some(dataset) = whole.as_ref().or(one_split.as_ref().map(|split| &split.train)) else {
            return Ok(());
        };
        let catalogue = Catalogue::read_if(&self.items, dataset.items.view(), &self.reading.text)?;
        let algos = self.algos(dataset);
        let folds = whole
            .as_ref()
            .map(|whole| splits::folds(whole, self.folds, self.settings.seed))
            .transpose()?;
        if folds.is_some() {
            note(format!("each figure is the mean of {} folds", self.folds));
        }

        let mut results: Vec<Vec<Figures>> = vec![Vec::new(); algos.len()];
        for split in one_split.map(Ok).into_iter().chain(folds.into_iter().flatten()) {
            let split = split?;
            if results[0].is_empty() {
                self.note_on(&split.test, &algos);
            }
            for (&algo, results) in algos.iter().zip(&mut results) {
                results.push(measure(
                    Recipe {
                        algo,
                        settings: &self.settings,
                        catalogue: catalogue.as_ref(),
                        threads,
                    },
                    &split,
                    holdout.as_ref(),
                    self.diversity,
                )?);
            }
        }

        let columns: Vec<_> =
            ["algo"].into_iter().chain(results[0][0].iter().map(|(name, _)| *name)).collect();
        let rows = algos.iter().zip(&results).map(|(&algo, splits)| {
            let means = splits[0].iter().enumerate().map(|(at, &(name, _))| {
                let mean = splits
                    .iter()
                    .map(|figures| figures[at].1)
                    .sum::<Option<f64>>()
                    .map(|sum| sum / splits.len() as f64);
                if name.ends_with("_bytes") {
                    mean.map(|mean| mean as usize).into()
                } else {
                    mean.map(|mean| mean as f32).into()
                }
            });
            [Cell::Text(algorithm_name(self.settings.algorithm(algo)))]
                .into_iter()
                .chain(means)
                .collect::<Vec<_>>()
        });
        Ok(results::print(format, &columns, rows)?)
    }

    fn algos(&self, dataset: &Dataset) -> Vec<Algo> {
        let default = self.algo.is_empty().then(|| self.settings.default_algo(dataset));
        let mut algos = Vec::new();
        for &algo in self.algo.iter().chain(&default).chain(Algo::baselines(dataset)) {
            if !algos.contains(&algo) {
                algos.push(algo);
            }
        }
        self.settings.note_unused(&algos);
        algos
    }

    fn note_on(&self, test: &Dataset, algos: &[Algo]) {
        if test.users.count() > MAX_PEOPLE {
            note(format!(
                "note: lists are measured for at most {MAX_PEOPLE} people, evenly spread"
            ));
        }
        if self.settings.ips.is_some() && !algos.iter().all(|algo| algo.takes_weights()) {
            note("note: --ips weighs the training of als and implicit, and of no other");
        }
        if self.settings.ips.is_some()
            && !self.settings.estimates_propensities()
            && test.inverse_propensities.is_empty()
        {
            note(
                "note: the test file has no propensities, so its rows count alike, as random exposures should",
            );
        }
    }
}

fn measure(
    recipe: Recipe,
    Split { train, test }: &Split,
    holdout: Option<&Dataset>,
    diversity: f32,
) -> Result<Figures> {
    let items = recipe.items_on_offer(train);
    let (train, start) = (train.clone(), Instant::now());
    let mut observe = |step: Step| step.in_words().into_iter().for_each(note);
    recipe.train(train, &mut observe, |model| {
        let test = Test::new(&model, test, recipe.settings.estimates_propensities());
        let has_errors = test.has_errors();
        let [errors, weighed_errors] =
            test.errors(recipe.threads)?.map(|errors| has_errors.then_some(errors));
        let seconds = start.elapsed().as_secs_f32();
        let shown = test.lists(diversity, recipe.threads)?;
        let Lists { qualities: [ref lists, ref weighed_lists], popularity, similarity, .. } = shown;
        let mut figures = vec![
            ("rmse", errors.map(|errors| errors.rmse())),
            ("mae", errors.map(|errors| errors.mae())),
            ("ndcg_at_10", Some(lists.ndcg())),
            ("recall_at_10", Some(lists.recall())),
            ("coverage", Some(shown.coverage(items))),
            ("popularity", Some(popularity)),
            ("similarity", similarity),
        ];
        if test.is_weighted() {
            figures.extend([
                ("ips_rmse", weighed_errors.map(|errors| errors.rmse())),
                ("ips_mae", weighed_errors.map(|errors| errors.mae())),
                ("ips_recall_at_10", Some(weighed_lists.recall())),
            ]);
        }
        if let Some(holdout) = holdout {
            let holdout = Test::new(&model, holdout, false);
            let ([errors, _], [lists, _]) = (
                holdout.errors(recipe.threads)?,
                holdout.lists(diversity, recipe.threads)?.qualities,
            );
            figures.extend([
                ("holdout_rmse", has_errors.then(|| errors.rmse())),
                ("holdout_ndcg_at_10", Some(lists.ndcg())),
            ]);
        }
        figures.push(("seconds", Some(seconds)));
        let figures = figures.into_iter().map(|(name, figure)| (name, figure.map(f64::from)));
        Ok(figures
            .chain([(
                "image_bytes",
                Some(device_image::with_no_people(&model, picorec::image::size) as f64),
            )])
            .collect())
    })
}
