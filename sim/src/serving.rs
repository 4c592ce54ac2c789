//! A model by its users' and items' own names.

use anyhow::{Context, Result, ensure};
use picorec::model::{Names, Recommender};
use picorec::neighbours::Slot;
use picorec::{Errors, ItemId, Model, Prediction, Rating, UserId};

use crate::input::lookalikes;
use crate::output::terminal;

/// What commands need of a model beyond the core's own methods.
pub trait Serving<'a> {
    fn users(&self) -> impl ExactSizeIterator<Item = UserId>;
    fn items(&self) -> impl Iterator<Item = ItemId>;
    fn user_named(&self, name: &str) -> Result<UserId>;
    fn item_named(&self, name: &str) -> Result<ItemId>;
    fn user_name(&self, user: UserId) -> &'a str;
    fn item_name(&self, item: ItemId) -> &'a str;
    fn title(&self, item: ItemId) -> &'a str;
    /// `columns`, and "title" if the model has titles.
    fn with_title(&self, columns: &[&'static str]) -> Vec<&'static str>;
    fn slots(&self) -> Vec<Slot>;
    fn room_to_fold_in(&self) -> Vec<f32>;
    fn recommender_that<'r>(
        &'r self,
        is_approximate: bool,
        slots: &'r mut [Slot],
    ) -> Result<Recommender<'r>>;
    /// One prediction to each pair, in order.
    fn predict_all(&self, pairs: &[(UserId, ItemId)]) -> Result<Vec<Prediction>>;
    fn test_on(&self, test: &[Rating]) -> Result<Errors>;
}

fn find(names: Names, name: &str, kind: &str) -> Result<u32> {
    let index =
        names.find(name.trim()).with_context(|| lookalikes::not_found(name, names, kind))?;
    Ok(index as u32)
}

/// Refuses `--approximate` for a model that it would do nothing for.
pub fn require_index(model: &Model) -> Result<()> {
    ensure!(
        model.list_graph.bytes() > 0,
        "--approximate needs an image from `picorec export --index`, with no items added since"
    );
    Ok(())
}

/// The id that was found or, with a note, the one for a stranger.
pub fn or_stranger<Id>(found: Result<Id>, stranger: Id) -> Id {
    found.inspect_err(|problem| terminal::note(format!("note: {problem}"))).unwrap_or(stranger)
}

impl<'a> Serving<'a> for Model<'a> {
    fn users(&self) -> impl ExactSizeIterator<Item = UserId> {
        (0..self.user_names.ends.len() as u32).map(UserId)
    }

    fn items(&self) -> impl Iterator<Item = ItemId> {
        (0..self.item_count() as u32).map(ItemId)
    }

    fn user_named(&self, name: &str) -> Result<UserId> {
        find(self.user_names, name, "user").map(UserId)
    }

    fn item_named(&self, name: &str) -> Result<ItemId> {
        find(self.item_names, name, "item").map(ItemId)
    }

    fn user_name(&self, user: UserId) -> &'a str {
        self.user_names.get(user.index()).unwrap_or_default()
    }

    fn item_name(&self, item: ItemId) -> &'a str {
        self.item_names.get(item.index()).unwrap_or_default()
    }

    fn title(&self, item: ItemId) -> &'a str {
        self.titles.get(item.index()).unwrap_or_default()
    }

    fn with_title(&self, columns: &[&'static str]) -> Vec<&'static str> {
        columns.iter().copied().chain((!self.titles.ends.is_empty()).then_some("title")).collect()
    }

    fn slots(&self) -> Vec<Slot> {
        let to_search = if self.list_graph.bytes() + self.similar_graph.bytes() > 0 {
            self.slots_to_search()
        } else {
            0
        };
        vec![Slot::EMPTY; self.slots_to_compare().max(to_search)]
    }

    fn recommender_that<'r>(
        &'r self,
        is_approximate: bool,
        slots: &'r mut [Slot],
    ) -> Result<Recommender<'r>> {
        Ok(if is_approximate {
            self.approximate_recommender(slots)
        } else {
            self.recommender(slots)
        }?)
    }

    fn room_to_fold_in(&self) -> Vec<f32> {
        vec![0.0; Model::newcomer_memory(self.predictor.rank)]
    }

    fn predict_all(&self, pairs: &[(UserId, ItemId)]) -> Result<Vec<Prediction>> {
        let mut slots = self.slots();
        let mut recommender = self.recommender(&mut slots)?;
        let stranger = recommender.predict(UserId::UNKNOWN, ItemId::UNKNOWN);
        let mut predictions = vec![stranger; pairs.len()];
        let mut order: Vec<usize> = (0..pairs.len()).collect();
        if self.slots_needed() > 0 {
            // Each person's neighbours are then found once.
            order.sort_by_key(|&row| pairs[row].0);
        }
        let progress = terminal::progress("predicting", Some(pairs.len() as u64));
        for rows in order.chunks(1024) {
            for &row in rows {
                predictions[row] = recommender.predict(pairs[row].0, pairs[row].1);
            }
            progress.inc(rows.len() as u64);
        }
        Ok(predictions)
    }

    fn test_on(&self, test: &[Rating]) -> Result<Errors> {
        let mut errors = Errors::default();
        let pairs: Vec<_> = test.iter().map(Rating::key).collect();
        for (prediction, rating) in self.predict_all(&pairs)?.iter().zip(test) {
            errors.add(prediction.rating, rating.value);
        }
        Ok(errors)
    }
}
