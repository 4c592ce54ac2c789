use anyhow::Result;
use clap::Args;
use picorec::neighbours::Slot;
use picorec::{Model, image};

use crate::model_file::ModelFile;
use crate::output::report::{self, Cell, Format};
use crate::training::algorithm_name;

#[derive(Args)]
pub struct Inspect {
    #[command(flatten)]
    model: ModelFile,
}

impl Inspect {
    pub fn run(self, format: Format) -> Result<()> {
        self.model.open(|model| {
            let facts = facts(model);
            Ok(match format {
                Format::Json => report::print_json(
                    &facts.into_iter().map(|(key, cell)| (key, cell.to_json())).collect(),
                ),
                _ => report::print(
                    format,
                    &["property", "value"],
                    facts.map(|(key, cell)| [key.into(), cell]),
                ),
            }?)
        })
    }
}

fn facts(model: &Model) -> [(&'static str, Cell<'static>); 13] {
    let predictor = &model.predictor;
    let titled = (0..model.titles.ends.len()).filter(|&item| model.titles.get(item) != Some(""));
    let parameters = [predictor.users, predictor.items]
        .map(|side| size_of_val(side.biases) + size_of_val(side.factors));
    [
        ("algo", algorithm_name(model.algorithm).into()),
        ("format_version", Cell::Count(image::VERSION.into())),
        ("users", model.user_names.ends.len().into()),
        ("items", model.item_names.ends.len().into()),
        ("ratings", Cell::Count(model.item_counts.iter().map(|&count| u64::from(count)).sum())),
        ("titles", titled.count().into()),
        ("rank", predictor.rank.into()),
        ("lowest_rating", predictor.scale.min.into()),
        ("highest_rating", predictor.scale.max.into()),
        ("mean_rating", predictor.scale.mean.into()),
        ("flash_bytes", Cell::Count(image::size(model))),
        ("ram_bytes_to_serve", (model.slots_needed() * size_of::<Slot>()).into()),
        (
            "ram_bytes_to_learn",
            (predictor.rank > 0).then(|| parameters.iter().sum::<usize>()).into(),
        ),
    ]
}
