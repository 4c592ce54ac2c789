//! The ratings or events of people who are not in a model.

use std::path::Path;

use anyhow::{Result, ensure};
use picorec::Model;
use picorec::model::Algorithm;
use picorec::ratings::{Entry, Scale};

use super::cells::ONE_PERSON;
use super::names::NameList;
use super::ratings::RatingsFile;
use super::{RatingsOptions, TextOptions};
use crate::output::terminal::note;
use crate::training::SparseBuffers;

#[derive(Default)]
pub struct History {
    pub users: NameList,
    rows: SparseBuffers,
}

impl History {
    /// A file with a header and no rows is one person with no history.
    pub fn read(
        path: &Path,
        columns: &[String],
        text: &TextOptions,
        model: &Model,
    ) -> Result<Self> {
        let options = RatingsOptions {
            columns: columns.into(),
            text: text.clone(),
            may_be_one_person: true,
            ..Default::default()
        };
        let file = RatingsFile::open(path, &options)?;
        if file.is_empty() {
            return Ok(Self { users: NameList::of([ONE_PERSON])?, ..Self::default() });
        }
        let (dataset, name) = (file.read(|_| true)?, path.display());
        let (own, known) = (Scale::of(&dataset.ratings), model.predictor.scale);
        if !model.prior.is_for_events() && model.algorithm != Algorithm::Popular {
            ensure!(
                dataset.has_values,
                "{name} has no ratings, and the model learned from ratings: give it the header user,item,rating, or item,rating for one person"
            );
            // A small training file may not reach the ends of its own scale.
            let slack = 0.5 * (known.max - known.min);
            ensure!(
                slack == 0.0 || (own.min >= known.min - slack && own.max <= known.max + slack),
                "{name} has ratings from {} to {}, and the model's go from {} to {}: put them on the same scale",
                own.min,
                own.max,
                known.min,
                known.max
            );
        }
        // A model of events has no scale, so stars go by the usual one, and others by the file's own.
        let takes_likes =
            model.prior.is_for_events() && known.deviation == 0.0 && file.names_ratings();
        let (neutral, unit) = match takes_likes {
            true if own.min >= 0.5 && own.max <= 5.0 && (own.min, own.max) != (1.0, 1.0) => {
                (3.0, 2.0)
            }
            true if own.min < own.max => (own.min.midpoint(own.max), 0.5 * (own.max - own.min)),
            _ => (0.0, 1.0),
        };
        if neutral != 0.0 {
            note(format!(
                "note: the model is of events, so ratings above {neutral} are likes, and those below are dislikes"
            ));
        }

        let (items, mut rows) =
            (dataset.items.positions_in(model.item_names, "item"), SparseBuffers::default());
        for own in dataset.ratings.chunk_by(|first, second| first.user == second.user) {
            let entries = own.iter().map(|rating| Entry {
                index: items[rating.item.index()],
                value: (rating.value - neutral) / unit,
            });
            rows.push(entries.filter(|entry| entry.index != u32::MAX));
        }
        Ok(Self { users: dataset.users, rows })
    }

    /// The history of the person at a position in `users`.
    pub fn of(&self, person: usize) -> &[Entry] {
        self.rows.view().row(person)
    }
}
