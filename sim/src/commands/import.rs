use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use picorec::factors::Predictor;
use picorec::model::{Algorithm, Feedback};
use picorec::ratings::Scale;
use picorec::{ItemId, Model, Rating, UserId};

use crate::dataset::Dataset;
use crate::finishing::finish;
use crate::input::RatingsOptions;
use crate::input::attributes::ItemAttributes;
use crate::input::catalogue::Catalogue;
use crate::input::factor_tables::{FactorTable, Kind};
use crate::model_file;
use crate::output::file::OutputFile;
use crate::output::terminal::note;
use crate::training::{RatedBuffers, within};

#[derive(Args)]
pub struct Import {
    /// The items' factors: CSV, .npy, the .npz that the implicit package saves, or Spark's JSON lines as a file or a folder
    #[arg(long, value_name = "FILE")]
    item_factors: PathBuf,
    /// The people's factors, likewise [default: those in the .npz, or none]
    #[arg(long, value_name = "FILE")]
    user_factors: Option<PathBuf>,
    /// An id to each row of factors that has none [default: the row's number, from 0]
    #[arg(long, value_name = "FILE")]
    item_ids: Option<PathBuf>,
    /// The same for people
    #[arg(long, value_name = "FILE")]
    user_ids: Option<PathBuf>,
    /// Where to write the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// The factors were trained on clicks, plays or purchases. An .npz says so itself
    #[arg(long)]
    implicit: bool,
    /// What every score starts from, such as a mean that was taken off the ratings
    #[arg(long, default_value_t = 0.0, allow_negative_numbers = true, value_parser = within(|offset| offset.abs() <= Rating::LIMIT, "up to 1e12"))]
    offset: f32,
    /// The training data, or a part of it: gives the scale, and keeps what people rated out of their lists
    #[arg(long, value_name = "FILE")]
    ratings: Option<PathBuf>,
    /// A catalogue of item ids, titles and attributes
    #[arg(long, value_name = "FILE")]
    items: Option<PathBuf>,
    #[command(flatten)]
    reading: RatingsOptions,
}

impl Import {
    pub fn run(self) -> Result<()> {
        let others =
            [&self.user_factors, &self.item_ids, &self.user_ids, &self.ratings, &self.items];
        let inputs: Vec<_> =
            others.into_iter().map(Option::as_deref).chain([Some(&*self.item_factors)]).collect();
        let (output, text) = (OutputFile::check(&self.output, &inputs)?, &self.reading.text);
        let items =
            FactorTable::read(&self.item_factors, Kind::Item, self.item_ids.as_deref(), text)?;
        let users =
            self.user_factors.as_ref().or(items.has_both_sides.then_some(&self.item_factors));
        let users = users
            .map(|path| FactorTable::read(path, Kind::User, self.user_ids.as_deref(), text))
            .transpose()?;
        let users = users.unwrap_or(FactorTable { rank: items.rank, ..FactorTable::default() });
        ensure!(
            users.rank == items.rank,
            "the people have {} factors each, and the items {}",
            users.rank,
            items.rank
        );

        let dataset = self
            .ratings
            .as_ref()
            .map(|path| Dataset::read(path, &self.reading))
            .transpose()?
            .unwrap_or_default();
        let mut ratings = if users.ids.count() > 0 {
            dataset.renumbered_for(users.ids.view(), items.ids.view())
        } else {
            Vec::new()
        };
        ratings.retain(|rating| rating.user != UserId::UNKNOWN && rating.item != ItemId::UNKNOWN);
        ensure!(
            self.ratings.is_none() || users.ids.count() == 0 || !ratings.is_empty(),
            "no pair in --ratings has factors: if the tables' rows are numbered, name them with --user-ids and --item-ids"
        );
        let rated = RatedBuffers::of(&ratings, users.ids.count(), items.ids.count());

        let mut predictor = Predictor {
            offset: self.offset,
            rank: items.rank,
            users: users.side(),
            items: items.side(),
            ..Predictor::default()
        };
        let feedback = if self.implicit || items.settings.is_some() || dataset.is_events {
            predictor.scale = Scale::EVENTS;
            // Both the implicit package and Spark weigh one event about α more than none.
            let [alpha, ridge] = items.settings.unwrap_or([1.0, 0.1]);
            Feedback::Events { confidence: alpha / std::f32::consts::LN_2, ridge, growth: 0.0 }
        } else {
            predictor.scale = if dataset.ratings.is_empty() {
                predictor.own_scale()
            } else {
                Scale::of(&dataset.ratings)
            };
            Feedback::of_ratings(
                &predictor,
                (!ratings.is_empty()).then(|| predictor.errors(&ratings)).as_ref(),
            )
        };
        let mut model = Model {
            algorithm: Algorithm::Imported,
            predictor,
            user_names: users.ids.view(),
            item_names: items.ids.view(),
            ..Model::default()
        };
        if !ratings.is_empty() {
            model.rated = rated.view();
        }

        let catalogue = Catalogue::read_if(&self.items, model.item_names, text)?;
        let attributes = catalogue
            .as_ref()
            .map(|catalogue| ItemAttributes::learn(catalogue, model.item_names))
            .transpose()?;
        let save = |model: Model| model_file::save_and_describe(&model, &output);
        note(finish(model, feedback, catalogue.as_ref().zip(attributes.as_ref()), save)?);
        Ok(())
    }
}
