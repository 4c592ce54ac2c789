use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use picorec::{Rating, tour};

use crate::dataset::Dataset;
use crate::input::RatingsOptions;
use crate::input::catalogue::Catalogue;
use crate::input::names::NameList;
use crate::output::file::OutputFile;
use crate::page::{self, ratings::RatingsPage};
use crate::splits::{self, Split};
use crate::threads::Threads;
use crate::training::{Algo, Recipe, Settings};

/// With no test file, one rating in this many is held out.
const FOLDS: u8 = 5;

#[derive(Args)]
#[command(mut_arg("neighbours", |flag| flag.hide(true)), mut_arg("centred", |flag| flag.hide(true)))]
pub struct Report {
    /// The ratings or events. Use - for standard input [default: the built-in table]
    data: Option<PathBuf>,
    /// Where to write the page [default: report.html, unless that is some other page]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show people under their ids, not as Person A, B and so on
    #[arg(long)]
    show_ids: bool,
    /// The algorithm [default: als; implicit for events]
    #[arg(long, value_parser = PossibleValuesParser::new(["als", "implicit", "sgd"]).try_map(|name| Algo::from_str(&name, false)))]
    algo: Option<Algo>,
    /// Ratings or events to test on [default: a fifth of DATA]
    #[arg(long, value_name = "FILE", requires = "data")]
    test: Option<PathBuf>,
    /// A catalogue of item ids, titles and attributes
    #[arg(long, value_name = "FILE", requires = "data")]
    items: Option<PathBuf>,
    /// Also write the model that the page shows
    #[arg(long, value_name = "MODEL")]
    save_model: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    reading: RatingsOptions,
}

impl Report {
    pub fn run(mut self, threads: &Threads) -> Result<()> {
        if self.data.is_none() && self.algo.is_none() {
            self.settings = as_in_the_tour(self.settings);
        }
        let inputs = [self.data.as_deref(), self.test.as_deref(), self.items.as_deref()];
        let output = OutputFile::check(self.output()?, &inputs)?;
        let model_file = output.check_second(self.save_model.as_deref(), &inputs)?;

        let (dataset, split) = match &self.data {
            Some(path) => self.read(path)?,
            None => built_in_table()?,
        };
        let catalogue = Catalogue::read_if(&self.items, dataset.items.view(), &self.reading.text)?;
        let algo = self.settings.choose(self.algo, &dataset)?;
        let page = RatingsPage {
            source: self.data.as_deref(),
            shows_ids: self.show_ids || self.data.is_none(),
            recipe: Recipe {
                algo,
                settings: &self.settings,
                catalogue: catalogue.as_ref(),
                threads,
            },
        };
        page.write(dataset, split, &output, model_file.as_ref())
    }

    fn output(&self) -> Result<&Path> {
        let usual = Path::new("report.html");
        ensure!(
            self.output.is_some() || !usual.exists() || page::is_ours(usual),
            "report.html is not a page of picorec's: name the output with -o"
        );
        Ok(self.output.as_deref().unwrap_or(usual))
    }

    fn read(&self, path: &Path) -> Result<(Dataset, Split)> {
        let dataset = Dataset::read(path, &self.settings.reading(&self.reading, true))?;
        let split = match &self.test {
            Some(test) => Split::with_file(
                dataset.clone(),
                test,
                &self.settings.reading(&self.reading, false),
            ),
            None => splits::folds(&dataset, FOLDS, self.settings.seed)
                .ok()
                .and_then(|mut folds| folds.next())
                .with_context(|| format!("a report needs {FOLDS} ratings, to hold one out"))?,
        };
        Ok((dataset, split?))
    }
}

fn as_in_the_tour(given: Settings) -> Settings {
    Settings {
        no_bias: true,
        rank: given.rank.or(Some(tour::RANK as u8)),
        epochs: given.epochs.or(Some(tour::EPOCHS as u32)),
        lr: given.lr.or(Some(tour::LEARNING_RATE)),
        reg: given.reg.or(Some(tour::REGULARIZATION)),
        seed: given.seed.wrapping_add(tour::SEED),
        ..given
    }
}

/// With the ratings held out that the tour holds out.
fn built_in_table() -> Result<(Dataset, Split)> {
    let mut films = tour::FILMS;
    films.sort_unstable();
    let mut ratings = Vec::new();
    for (user, row) in (0..).zip(tour::STARS) {
        for (film, stars) in tour::FILMS.iter().zip(row).filter(|&(_, stars)| stars > 0) {
            let item = films.partition_point(|other| other < film);
            ratings.push(Rating::new(user, item as u32, stars.into()));
        }
    }
    let held = (tour::HOLDOUT * ratings.len() as f32).round() as usize;
    let held = picorec::draw(&mut ratings, held, &mut picorec::seeded(tour::SEED)).1.to_vec();
    ratings.sort_by_key(Rating::key);
    let (users, items) = (NameList::of(tour::PEOPLE)?, NameList::of(films)?);
    let all = Dataset { users, items, ratings, has_values: true, ..Dataset::default() };
    let part = |is_held| all.part(|at| held.contains(&all.ratings[at]) == is_held);
    let split = Split { train: part(false)?, test: part(true)? };
    Ok((all, split))
}
