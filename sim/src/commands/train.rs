use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use picorec::Model;
use picorec::factors::{Epoch, Trial};

use crate::dataset::Dataset;
use crate::input::RatingsOptions;
use crate::input::catalogue::Catalogue;
use crate::model_file;
use crate::output::file::OutputFile;
use crate::output::results::{self, Cell, Format};
use crate::output::terminal::{counted, note};
use crate::testing::Test;
use crate::threads::Threads;
use crate::training::{self, Algo, Recipe, Settings, Step};

#[derive(Args)]
pub struct Train {
    /// The ratings or events: a row to each user, item and maybe value, or a grid. Use - for standard input
    #[arg(required_unless_present = "items")]
    data: Option<PathBuf>,
    /// Where to write the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// The algorithm [default: als; implicit for events]
    #[arg(long, requires = "data")]
    algo: Option<Algo>,
    /// Ratings or events to report on. They never affect training
    #[arg(long, value_name = "FILE", requires = "data")]
    test: Option<PathBuf>,
    /// A catalogue of item ids, titles and attributes. With no DATA, the model is made from it alone
    #[arg(long, value_name = "FILE")]
    items: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    reading: RatingsOptions,
}

impl Train {
    pub fn run(self, format: Format, threads: &Threads) -> Result<()> {
        let output = OutputFile::check(
            &self.output,
            &[self.data.as_deref(), self.test.as_deref(), self.items.as_deref()],
        )?;
        match (&self.data, &self.items) {
            (Some(data), _) => self.on_ratings(data, &output, format, threads),
            (None, items) => {
                let catalogue = Catalogue::read(
                    items.as_deref().unwrap_or(Path::new("")),
                    Default::default(),
                    &self.reading.text,
                )?;
                note(training::from_catalogue(&catalogue, self.settings.rank, |model| {
                    model_file::save_and_describe(&model, &output)
                })?);
                print_steps(&[], &[], false, format)
            }
        }
    }

    fn on_ratings(
        &self,
        data: &Path,
        output: &OutputFile,
        format: Format,
        threads: &Threads,
    ) -> Result<()> {
        let dataset = Dataset::read(data, &self.settings.reading(&self.reading, true))?;
        let test = self
            .test
            .as_deref()
            .map(|path| Dataset::read(path, &self.settings.reading(&self.reading, false)))
            .transpose()?;
        let test_ratings = test
            .as_ref()
            .map(|test| test.renumbered_for(dataset.users.view(), dataset.items.view()));
        let catalogue = Catalogue::read_if(&self.items, dataset.items.view(), &self.reading.text)?;
        let algo = self.settings.choose(self.algo, &dataset)?;

        let (mut epochs, mut trials) = (Vec::new(), Vec::new());
        let mut observe = |step: Step| match step {
            Step::Epoch(epoch, model) => epochs.push((
                *epoch,
                test_ratings.as_ref().and_then(|test| Some(model()?.errors(test).rmse())),
            )),
            Step::Tried(trial) => trials.push(*trial),
            _ => step.in_words().into_iter().for_each(note),
        };
        let recipe =
            Recipe { algo, settings: &self.settings, catalogue: catalogue.as_ref(), threads };
        let summary = recipe.train(dataset, &mut observe, |model| {
            let figure =
                test.as_ref().map(|test| test_in_words(&model, test, threads)).transpose()?;
            Ok(model_file::save_and_describe(&model, output)? + &figure.unwrap_or_default())
        })?;
        print_steps(&epochs, &trials, test.is_some(), format)?;
        note(summary + &epochs_in_words(&epochs));
        Ok(())
    }
}

fn test_in_words(model: &Model, test: &Dataset, threads: &Threads) -> Result<String> {
    let test = Test::new(model, test, false);
    Ok(if model.prior.is_for_events() {
        format!(", test NDCG@10 {:.4}", test.lists(0.0, threads)?.qualities[0].ndcg())
    } else {
        format!(", test RMSE {:.4}", test.errors(threads)?[0].rmse())
    })
}

fn print_steps(
    epochs: &[(Epoch, Option<f32>)],
    trials: &[Trial],
    has_test_file: bool,
    format: Format,
) -> Result<()> {
    if !trials.is_empty() {
        let rows = trials.iter().map(|trial| -> [Cell; 3] {
            [trial.confidence.into(), trial.regularization.into(), trial.ndcg.into()]
        });
        results::print(format, &["alpha", "reg", "holdout_ndcg_at_10"], rows)?;
    } else if !epochs.is_empty() || format != Format::Table {
        print_epochs(epochs, has_test_file, format)?;
    }
    Ok(())
}

fn print_epochs(
    epochs: &[(Epoch, Option<f32>)],
    has_test_file: bool,
    format: Format,
) -> Result<()> {
    let columns = ["stage", "epoch", "train_rmse", "test_rmse", "test_file_rmse"];
    let rows = epochs.iter().map(|(epoch, test_rmse)| {
        [
            if epoch.planned.is_some() { "final" } else { "search" }.into(),
            Cell::Count(epoch.number.into()),
            epoch.train_rmse.into(),
            epoch.holdout_rmse.into(),
            (*test_rmse).into(),
        ]
    });
    Ok(results::print(format, &columns[..4 + usize::from(has_test_file)], rows)?)
}

fn epochs_in_words(epochs: &[(Epoch, Option<f32>)]) -> String {
    let Some((last, _)) = epochs.last() else { return String::new() };
    let count = counted(last.number as usize, "epoch");
    let best = epochs.iter().filter_map(|(epoch, _)| epoch.holdout_rmse).reduce(f32::min);
    match (last.holdout_rmse, best) {
        (Some(rmse), _) => format!("; {count} without the holdout, whose RMSE is {rmse:.4}"),
        (None, Some(rmse)) => {
            format!("; {count} on every rating, chosen at a holdout RMSE of {rmse:.4}")
        }
        (None, None) => format!("; {count} on every rating"),
    }
}
