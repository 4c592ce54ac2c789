//! The page of `picorec report`.

mod cast;
mod film;
mod grid;
mod neighbours;
mod plane;
mod trial;

use std::cell::RefCell;
use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;
use picorec::Model;
use picorec::model::Int8Items;
use serde_json::{Value, json};

use super::{file_name, shown};
use crate::boards::{Board, Memory};
use crate::dataset::Dataset;
use crate::device_image::{self, as_int8};
use crate::input::names::NameList;
use crate::model_file;
use crate::output::file::OutputFile;
use crate::output::terminal::note;
use crate::serving::Serving;
use crate::splits::Split;
use crate::training::{Recipe, Step, algorithm_name, store};
use cast::Cast;
use film::Film;

const BODY: &str = include_str!("../assets/ratings.html");
const SCRIPTS: [&str; 5] = [
    include_str!("../assets/ratings/pair.js"),
    include_str!("../assets/ratings/grids.js"),
    include_str!("../assets/ratings/neighbours.js"),
    include_str!("../assets/ratings/plane.js"),
    include_str!("../assets/ratings/trial.js"),
];

pub struct RatingsPage<'a> {
    /// `None` for the built-in table.
    pub source: Option<&'a Path>,
    pub shows_ids: bool,
    pub recipe: Recipe<'a>,
}

impl RatingsPage<'_> {
    /// The model on show is trained on all of `dataset`, as by `picorec train`. The curve and the
    /// comparisons come from `split`.
    pub fn write(
        &self,
        dataset: Dataset,
        split: Split,
        file: &OutputFile,
        model_file: Option<&OutputFile>,
    ) -> Result<()> {
        let trial = trial::run(self.recipe, split)?;
        let film = RefCell::new(Film::of(&dataset));
        let mut observe = |step: Step| {
            step.in_words().into_iter().for_each(note);
            film.borrow_mut().record(step);
        };
        self.recipe.train(dataset.clone(), &mut observe, |model| {
            let data = self.data(&model, dataset, &film.borrow(), trial)?;
            super::write(file, BODY, &SCRIPTS, &data)?;
            if let Some(file) = model_file {
                note(model_file::save_and_describe(&model, file)?);
            }
            Ok(())
        })
    }

    fn data(&self, model: &Model, dataset: Dataset, film: &Film, trial: Value) -> Result<Value> {
        // A catalogue may have added items, and so changed the others' numbers.
        let dataset = Dataset {
            ratings: dataset.renumbered_for(model.user_names, model.item_names),
            items: NameList::of(model.items().map(|item| model.item_name(item)))?,
            ..dataset
        };
        let counts = [dataset.users.count(), dataset.items.count(), dataset.ratings.len()];
        let [people, items, ratings] = counts;
        let item_order = if self.source.is_none() { &picorec::tour::FILMS[..] } else { &[] };
        let mut cast = Cast::choose(model, self.shows_ids, item_order)?;
        let (plane, frames) = (plane::data(model, &cast)?, film.frames(model, &cast)?);
        let neighbours = neighbours::data(model, dataset.clone(), &mut cast, self.recipe.threads)?;
        Ok(json!({
            "source": self.source.map(file_name),
            "showsIds": self.shows_ids,
            "isEvents": model.prior.is_for_events(),
            "algo": algorithm_name(model.algorithm),
            "rank": model.predictor.rank,
            "counts": { "people": people, "items": items, "ratings": ratings },
            "filled": ratings as f64 / people as f64 / items as f64,
            "scale": [shown(model.predictor.scale.min), shown(model.predictor.scale.max)],
            "grid": grid::data(model, &store(&dataset.ratings)?, &cast),
            "people": cast.people_names(model),
            "items": cast.item_names(model),
            "neighbours": neighbours,
            "plane": plane,
            "frames": frames,
            "trial": trial,
            "boards": boards(model)?,
        }))
    }
}

/// What `export` would say for each board, as floats and with `--int8`.
fn boards(model: &Model) -> Result<Value> {
    let mut memory = vec![0.0; Int8Items::memory(model.item_count(), model.predictor.rank)];
    let forms = [*model, as_int8(*model, &mut memory)?];
    let needs = forms.map(|form| device_image::with_no_people(&form, Memory::needed_by));
    let boards = Board::value_variants().iter().filter(|&&board| board != Board::Host);
    let row = |&board: &Board| {
        let takes_ids = model.item_count() <= Board::MAX_IDS;
        let need = |needed: Memory| json!({ "flash": needed.flash, "ram": needed.ram, "fits": takes_ids && needed.fits(board) });
        let Memory { flash, ram } = board.memory();
        json!({ "name": board.name(), "flash": flash, "ram": ram, "takesIds": takes_ids, "needs": needs.map(need) })
    };
    Ok(boards.map(row).collect())
}
