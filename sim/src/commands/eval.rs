use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;
use picorec::Rating;

use crate::input::RatingsOptions;
use crate::input::ratings::Dataset;
use crate::output::report::{self, Cell, Format};
use crate::output::terminal::{counted, note};
use crate::serving::Serving;
use crate::threads::Threads;
use crate::training::{Algo, Settings, Training, algorithm_name};

#[derive(Args)]
pub struct Eval {
    /// The ratings: a row to each user, item and value, or a grid. Use - for standard input
    data: PathBuf,
    /// The algorithms, beside baseline and popular: a list, or the flag again [default: sgd]
    #[arg(long, value_delimiter = ',')]
    algo: Vec<Algo>,
    /// Train on all of DATA and test on this
    #[arg(long, value_name = "FILE", conflicts_with = "folds")]
    test: Option<PathBuf>,
    /// Test on each of N random parts of DATA in turn
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u8).range(2..))]
    folds: u8,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    reading: RatingsOptions,
}

impl Eval {
    pub fn run(self, format: Format, threads: &Threads) -> Result<()> {
        let dataset = Dataset::read(&self.data, &self.reading)?;
        let mut algos = Vec::new();
        let chosen = if self.algo.is_empty() {
            vec![Algo::default_for(&dataset)]
        } else {
            self.algo.clone()
        };
        for algo in chosen.into_iter().chain([Algo::Baseline, Algo::Popular]) {
            if !algos.contains(&algo) {
                algos.push(algo);
            }
        }
        self.settings.note_unused(&algos);

        // RMSE, MAE and seconds, summed over the splits.
        let mut totals = vec![[0.0; 3]; algos.len()];
        let mut splits = 0.0;
        self.for_each_split(&dataset, |train, test| {
            for (&algo, totals) in algos.iter().zip(&mut totals) {
                let (users, items) = (dataset.users.count(), dataset.items.count());
                let training = Training {
                    algo,
                    settings: &self.settings,
                    users,
                    items,
                    threads,
                    observe: &mut |_, _| {},
                };
                let (train, start) = (train.to_vec(), Instant::now());
                let errors = training.run(train, |model| model.test_on(test))?;
                let figures = [errors.rmse(), errors.mae(), start.elapsed().as_secs_f32()];
                totals.iter_mut().zip(figures).for_each(|(total, figure)| *total += figure);
            }
            splits += 1.0;
            Ok(())
        })?;

        let rows = algos.iter().zip(totals).map(|(&algo, totals)| {
            let [rmse, mae, seconds] = totals.map(|total| Cell::Number(total / splits));
            [algorithm_name(self.settings.algorithm(algo)).into(), rmse, mae, seconds]
        });
        Ok(report::print(format, &["algo", "rmse", "mae", "seconds"], rows)?)
    }

    fn for_each_split(
        &self,
        dataset: &Dataset,
        mut visit: impl FnMut(&[Rating], &[Rating]) -> Result<()>,
    ) -> Result<()> {
        if let Some(path) = &self.test {
            return visit(
                &dataset.ratings,
                &Dataset::read(path, &self.reading)?
                    .renumbered_for(dataset.users.view(), dataset.items.view()),
            );
        }
        let count = dataset.ratings.len();
        ensure!(
            count >= self.folds.into(),
            "{} cannot make {} folds",
            counted(count, "rating"),
            self.folds
        );
        note(format!("each figure is the mean of {} folds", self.folds));
        let mut fold_of: Vec<u8> = (0..self.folds).cycle().take(count).collect();
        picorec::draw(&mut fold_of, count, &mut picorec::seeded(self.settings.seed));
        for fold in 0..self.folds {
            let part = |tested: bool| -> Vec<Rating> {
                let ratings = dataset.ratings.iter().zip(&fold_of);
                ratings
                    .filter(|&(_, &own)| (own == fold) == tested)
                    .map(|(rating, _)| *rating)
                    .collect()
            };
            visit(&part(false), &part(true))?;
        }
        Ok(())
    }
}
