use anyhow::Result;
use clap::Args;

use picorec::{Model, image};

use crate::boards::slot_bytes;
use crate::model_file::ModelFile;
use crate::output::results::{self, Cell, Format};
use crate::training::algorithm_name;

#[derive(Args)]
pub struct Inspect {
    #[command(flatten)]
    model: ModelFile,
}

impl Inspect {
    pub fn run(self, format: Format) -> Result<()> {
        self.model.open_as_stored(|model| Ok(results::print_facts(format, &facts(model))?))
    }
}

fn facts(model: &Model) -> [(&'static str, Cell<'static>); 17] {
    let predictor = &model.predictor;
    let titled = (0..model.titles.ends.len()).filter(|&item| model.titles.get(item) != Some(""));
    let parameters = (predictor.users.biases.len() + model.item_count()) * (predictor.rank + 1);
    [
        ("algo", algorithm_name(model.algorithm).into()),
        ("format_version", Cell::Count(image::VERSION.into())),
        ("users", model.user_names.ends.len().into()),
        ("items", model.item_count().into()),
        ("ratings", model.rated.items.count().into()),
        ("titles", titled.count().into()),
        ("attributes", model.attribute_names.ends.len().into()),
        ("learns_from", if model.prior.is_for_events() { "events" } else { "ratings" }.into()),
        ("rank", predictor.rank.into()),
        ("item_values", if model.int8.count() > 0 { "int8" } else { "f32" }.into()),
        ("lowest_rating", predictor.scale.min.into()),
        ("highest_rating", predictor.scale.max.into()),
        ("mean_rating", predictor.scale.mean.into()),
        ("flash_bytes", Cell::Count(image::size(model))),
        ("index_bytes", (model.list_graph.bytes() + model.similar_graph.bytes()).into()),
        ("ram_bytes_to_serve", Cell::Count(slot_bytes(model))),
        ("ram_bytes_to_learn", (predictor.rank > 0).then(|| parameters * size_of::<f32>()).into()),
    ]
}
