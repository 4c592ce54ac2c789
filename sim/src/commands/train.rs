use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use picorec::factors::{Epoch, Predictor};
use picorec::{Model, image};

use crate::input::ratings::Dataset;
use crate::input::{RatingsOptions, titles};
use crate::model_file;
use crate::ordering::with_scan_order;
use crate::output::file::OutputFile;
use crate::output::report::{self, Cell, Format};
use crate::output::terminal::{counted, note};
use crate::serving::Serving;
use crate::threads::Threads;
use crate::training::{Algo, Settings, Training, algorithm_name};

#[derive(Args)]
pub struct Train {
    /// The ratings: a row to each user, item and value, or a grid. Use - for standard input
    data: PathBuf,
    /// Where to write the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// The algorithm [default: sgd; popular for a file with no values]
    #[arg(long)]
    algo: Option<Algo>,
    /// Ratings to report the error on. They never affect training
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// A catalogue of item ids and titles, to keep in the model
    #[arg(long, value_name = "FILE")]
    items: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    reading: RatingsOptions,
}

impl Train {
    pub fn run(self, format: Format, threads: &Threads) -> Result<()> {
        let inputs = [Some(self.data.as_path()), self.test.as_deref(), self.items.as_deref()];
        let output = OutputFile::check(&self.output, &inputs)?;
        let dataset = Dataset::read(&self.data, &self.reading)?;
        let test =
            self.test.as_deref().map(|path| Dataset::read(path, &self.reading)).transpose()?;
        let test = test.map(|test| test.renumbered_for(dataset.users.view(), dataset.items.view()));
        let read_titles = |path| titles::read(path, dataset.items.view(), &self.reading.text);
        let titles = self.items.as_deref().map(read_titles).transpose()?.unwrap_or_default();
        let algo = self.algo.unwrap_or(Algo::default_for(&dataset));
        self.settings.note_unused(&[algo]);

        let mut epochs = Vec::new();
        let mut observe = |epoch: &Epoch, predictor: &Predictor| {
            epochs.push((*epoch, test.as_ref().map(|test| predictor.errors(test).rmse())));
        };
        let Dataset { users, items, ratings, .. } = dataset;
        let (settings, observe) = (&self.settings, &mut observe);
        let training = Training {
            algo,
            settings,
            users: users.count(),
            items: items.count(),
            threads,
            observe,
        };
        let save = |model: Model| {
            let model = Model {
                user_names: users.view(),
                item_names: items.view(),
                titles: titles.view(),
                ..model
            };
            let test_rmse = test.as_ref().map(|test| model.test_on(test)).transpose()?;
            model_file::save(&model, &output)?;
            let mut summary =
                format!("wrote {}: {}", self.output.display(), algorithm_name(model.algorithm));
            if model.predictor.rank > 0 {
                summary += &format!(", rank {}", model.predictor.rank);
            }
            summary += &format!(", {} bytes", image::size(&model));
            Ok(summary
                + &test_rmse
                    .map(|errors| format!(", test RMSE {:.4}", errors.rmse()))
                    .unwrap_or_default())
        };
        let summary = training.run(ratings, |model| with_scan_order(model, save))?;

        if !epochs.is_empty() || format != Format::Table {
            print_epochs(&epochs, test.is_some(), format)?;
        }
        note(summary + &epochs_in_words(&epochs));
        Ok(())
    }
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
    Ok(report::print(format, &columns[..4 + usize::from(has_test_file)], rows)?)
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
