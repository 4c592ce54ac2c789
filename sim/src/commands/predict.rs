use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use picorec::{ItemId, UserId};

use crate::input::history::History;
use crate::input::names::NameList;
use crate::input::pairs::Pairs;
use crate::model_file::ModelFile;
use crate::output::results::{self, Cell, Format};
use crate::serving::Serving;
use crate::threads::Threads;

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
    /// Ratings or events of people who are not in the model. It stands in for the model's own
    #[arg(long, value_name = "FILE", help_heading = None)]
    history: Option<PathBuf>,
}

impl Predict {
    pub fn run(self, format: Format, threads: &Threads) -> Result<()> {
        self.model.open(|model| {
            let pairs = Pairs::read(&self.pairs, &self.columns, &self.model.text, model)?;
            let history =
                self.history.as_ref().map(|path| History::read(path, &[], &self.model.text, model));
            let history = history.transpose()?.unwrap_or_default();
            let newcomers = pairs.users.quiet_positions_in(history.users.view());
            // Only those with no history are missed.
            let others = pairs.users.iter().zip(&newcomers).filter(|(_, at)| **at == u32::MAX);
            let mut known = NameList::of(others.map(|(name, _)| name))?
                .positions_in(model.user_names, "user")
                .into_iter();
            let users: Vec<u32> = newcomers
                .iter()
                .map(|&at| if at == u32::MAX { known.next().unwrap_or(at) } else { u32::MAX })
                .collect();
            let items = pairs.items.positions_in(model.item_names, "item");
            let ids: Vec<_> = (pairs.rows.iter())
                .map(|&[user, item]| (UserId(users[user as usize]), ItemId(items[item as usize])))
                .collect();
            let mut predictions = model.predict_all(&ids, threads)?;
            let newcomer = |row: usize| newcomers[pairs.rows[row][0] as usize];
            let mut their_rows: Vec<usize> =
                (0..ids.len()).filter(|&row| newcomer(row) != u32::MAX).collect();
            their_rows.sort_by_key(|&row| newcomer(row));
            let (mut slots, mut memory) = (model.slots(), model.room_to_fold_in());
            let mut recommender = model.recommender(&mut slots)?;
            for own in their_rows.chunk_by(|&first, &second| newcomer(first) == newcomer(second)) {
                let focus = recommender
                    .focus(model.newcomer(history.of(newcomer(own[0]) as usize), &mut memory)?);
                own.iter().for_each(|&row| predictions[row] = focus.predict(ids[row].1));
            }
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
            Ok(results::print(
                format,
                &model.with_title(&["user", "item", "prediction", "source"]),
                rows,
            )?)
        })
    }
}
