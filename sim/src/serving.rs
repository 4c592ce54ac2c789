//! A model by its users' and items' own names.

use anyhow::{Context, Result, ensure};
use picorec::model::{Names, Recommender};
use picorec::neighbours::Slot;
use picorec::{ItemId, Model, Prediction, Source, UserId, Workers};

use crate::input::lookalikes;
use crate::output::terminal;
use crate::threads::Threads;

/// From this many, it pays to prepare for their lists.
const MANY_PEOPLE: usize = 8;
/// Fewer predictions are not worth a thread.
const LEAST_JOB: usize = 4096;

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
    /// For the lists of this many people.
    fn slots_to_list(&self, people: usize) -> Vec<Slot>;
    fn room_to_fold_in(&self) -> Vec<f32>;
    fn recommender_that<'r>(
        &'r self,
        is_approximate: bool,
        slots: &'r mut [Slot],
    ) -> Result<Recommender<'r>>;
    /// One prediction to each pair, in order.
    fn predict_all(&self, pairs: &[(UserId, ItemId)], threads: &Threads)
    -> Result<Vec<Prediction>>;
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

    fn slots_to_list(&self, people: usize) -> Vec<Slot> {
        let mut slots = self.slots();
        if people >= MANY_PEOPLE {
            slots.resize(slots.len().max(self.slots_for_many_lists()), Slot::EMPTY);
        }
        slots
    }

    fn room_to_fold_in(&self) -> Vec<f32> {
        vec![0.0; Model::newcomer_memory(self.predictor.rank)]
    }

    fn predict_all(
        &self,
        pairs: &[(UserId, ItemId)],
        threads: &Threads,
    ) -> Result<Vec<Prediction>> {
        let mut order = Vec::from_iter(0..pairs.len() as u32);
        if self.slots_needed() > 0 {
            // Each person's neighbours are then found once.
            order.sort_by_key(|&row| pairs[row as usize].0);
        }
        let progress = terminal::progress("predicting", Some(pairs.len() as u64));
        let mut jobs = Vec::from_iter(
            order.chunks(threads.share(pairs.len(), LEAST_JOB)).map(|rows| (rows, Ok(Vec::new()))),
        );
        threads.run(&mut jobs, |(rows, outcome)| {
            *outcome = self.recommender(&mut self.slots()).map(|mut recommender| {
                let batches = rows.chunks(1024).inspect(|batch| progress.inc(batch.len() as u64));
                let own = batches.flatten().map(|&row| pairs[row as usize]);
                own.map(|(user, item)| recommender.predict(user, item)).collect()
            });
        });
        let blank = Prediction { rating: 0.0, score: 0.0, source: Source::GlobalMean };
        let mut predictions = vec![blank; pairs.len()];
        for (rows, outcome) in jobs {
            rows.iter().zip(outcome?).for_each(|(&row, own)| predictions[row as usize] = own);
        }
        Ok(predictions)
    }
}
