use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use picorec::{ItemId, UserId};

use crate::input::pairs::Pairs;
use crate::model_file::ModelFile;
use crate::output::report::{self, Cell, Format};
use crate::serving::Serving;

#[derive(Args)]
pub struct Predict {
    #[command(flatten)]
    model: ModelFile,
    /// A user and an item to a row; further columns are ignored. Use - for standard input
    #[arg(help_heading = None)]
    pairs: PathBuf,
    /// The user and item columns, by name or by number from 1
    #[arg(long, value_delimiter = ',', value_name = "LIST")]
    columns: Vec<String>,
}

impl Predict {
    pub fn run(self, format: Format) -> Result<()> {
        self.model.open(|model| {
            let pairs = Pairs::read(&self.pairs, &self.columns, &self.model.text, model)?;
            let users = pairs.users.positions_in(model.user_names, "user");
            let items = pairs.items.positions_in(model.item_names, "item");
            let ids: Vec<_> = (pairs.rows.iter())
                .map(|&[user, item]| (UserId(users[user as usize]), ItemId(items[item as usize])))
                .collect();
            let predictions = model.predict_all(&ids)?;
            let rows = pairs.rows.iter().zip(&ids).zip(predictions);
            let rows = rows.map(|((&[user, item], &(_, id)), prediction)| -> [Cell; 5] {
                [
                    pairs.users.get(user as usize).into(),
                    pairs.items.get(item as usize).into(),
                    prediction.rating.into(),
                    prediction.source.name().into(),
                    model.title(id).into(),
                ]
            });
            Ok(report::print(
                format,
                &model.with_title(&["user", "item", "prediction", "source"]),
                rows,
            )?)
        })
    }
}
