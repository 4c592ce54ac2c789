use anyhow::{Result, ensure};
use clap::{ArgGroup, Args};
use picorec::Model;
use picorec::model::Algorithm;
use picorec::rank::Scored;

use crate::model_file::ModelFile;
use crate::output::results::{self, Cell, Format};

use crate::serving::{Serving, require_index};
use crate::training::algorithm_name;

#[derive(Args)]
#[command(group(ArgGroup::new("subject").required(true)))]
pub struct Similar {
    /// The person to compare others with
    #[arg(long, value_name = "ID", group = "subject", allow_hyphen_values = true)]
    user: Option<String>,
    /// The item to compare others with
    #[arg(long, value_name = "ID", group = "subject", allow_hyphen_values = true)]
    item: Option<String>,
    /// Search the index of `export --index`, which may miss some
    #[arg(long, conflicts_with = "user")]
    approximate: bool,
    /// How many to list
    #[arg(short, default_value_t = 10)]
    n: usize,
    #[command(flatten)]
    model: ModelFile,
}

impl Similar {
    pub fn run(self, format: Format) -> Result<()> {
        self.model.open(|model| {
            ensure!(
                model.predictor.rank > 0 || model.slots_needed() > 0,
                "a {} model cannot tell what is similar: train with --algo als, implicit or user-knn",
                algorithm_name(model.algorithm)
            );
            match (&self.user, &self.item) {
                (Some(name), _) => self.users(model, name, format),
                (None, name) => self.items(model, name.as_deref().unwrap_or_default(), format),
            }
        })
    }

    fn users(&self, model: &Model, name: &str, format: Format) -> Result<()> {
        ensure!(
            model.algorithm != Algorithm::ItemKnn,
            "an item-knn model compares only items: use --item, or train with --algo user-knn"
        );
        let user = model.user_named(name)?;
        let mut places = vec![Scored::default(); self.n.min(model.user_names.ends.len())];
        let list = model.similar_users(user, &mut model.slots(), &mut places)?;
        let rows = (1usize..).zip(list).map(|(rank, other)| -> [Cell; 3] {
            [rank.into(), model.user_name(other.id).into(), other.score.into()]
        });
        Ok(results::print(format, &["rank", "user", "similarity"], rows)?)
    }

    fn items(&self, model: &Model, name: &str, format: Format) -> Result<()> {
        let item = model.item_named(name)?;
        let mut places = vec![Scored::default(); self.n.min(model.item_names.ends.len())];
        let list = if self.approximate {
            require_index(model)?;
            model.approximately_similar_items(item, &mut model.slots(), &mut places)?
        } else {
            model.similar_items(item, &mut model.slots(), &mut places)?
        };
        let rows = (1usize..).zip(list).map(|(rank, other)| -> [Cell; 4] {
            [
                rank.into(),
                model.item_name(other.id).into(),
                other.score.into(),
                model.title(other.id).into(),
            ]
        });
        Ok(results::print(format, &model.with_title(&["rank", "item", "similarity"]), rows)?)
    }
}
