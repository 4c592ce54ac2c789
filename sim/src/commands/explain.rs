use anyhow::Result;
use clap::Args;
use picorec::{ItemId, Model, UserId};
use serde_json::json;

use crate::explanation::{Explanation, Part};
use crate::model_file::ModelFile;
use crate::output::results::{self, Cell, Format};
use crate::output::terminal::{counted, note};
use crate::serving::{Serving, or_stranger};

/// A table shows this many neighbours and sums the rest. CSV and JSON have them all.
const NEIGHBOURS_SHOWN: usize = 10;

#[derive(Args)]
pub struct Explain {
    /// The person, as named in the training data
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    user: String,
    /// The item, as named in the training data
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    item: String,
    #[command(flatten)]
    model: ModelFile,
}

impl Explain {
    pub fn run(self, format: Format) -> Result<()> {
        self.model.open(|model| {
            let user = or_stranger(model.user_named(&self.user), UserId::UNKNOWN);
            let item = or_stranger(model.item_named(&self.item), ItemId::UNKNOWN);
            let mut slots = model.slots();
            let mut recommender = model.recommender(&mut slots)?;
            let focus = recommender.focus(model.person(user));
            let most = if format == Format::Table { NEIGHBOURS_SHOWN } else { usize::MAX };
            let Explanation { prediction, details, terms } =
                Explanation::new(model, &focus, user, item, most);

            let mut terms = Vec::from_iter(
                terms.iter().map(|term| (name(model, term.part), term.details, term.value)),
            );
            if format != Format::Json {
                let outcome = format!("prediction ({})", prediction.source.name());
                terms.push(("score".into(), [None; 3], prediction.score));
                terms.push((outcome, [None; 3], prediction.rating));
            }
            let columns = [&["term"], details, &["value"]].concat();
            let rows = terms.iter().map(|(name, own, value)| {
                let own = own.iter().take(details.len()).map(|&detail| detail.into());
                [Cell::Text(name)]
                    .into_iter()
                    .chain(own)
                    .chain([Cell::Number(*value)])
                    .collect::<Vec<_>>()
            });
            let title = Some(model.title(item)).filter(|title| !title.is_empty());
            if format != Format::Json {
                title.inspect(|title| note(format!("item {}: {title}", self.item)));
                return Ok(results::print(format, &columns, rows)?);
            }
            Ok(results::print_json(&json!({
                "user": self.user,
                "item": self.item,
                "title": title,
                "prediction": Cell::from(prediction.rating).to_json(),
                "score": Cell::from(prediction.score).to_json(),
                "source": prediction.source.name(),
                "terms": results::json_rows(&columns, rows),
            }))?)
        })
    }
}

fn name(model: &Model, part: Part) -> String {
    match part {
        Part::Mean => "mean".into(),
        Part::OwnMean => "own mean".into(),
        Part::UserBias => "user bias".into(),
        Part::ItemBias => "item bias".into(),
        Part::Factor(axis) => format!("factor {}", axis + 1),
        Part::User(user) => format!("user {}", model.user_name(user)),
        Part::Item(item) => {
            format!("item {} {}", model.item_name(item), model.title(item)).trim_end().into()
        }
        Part::Others(count) => counted(count, "other"),
    }
}
