//! Someone to answer for: one of a model's own people, or a newcomer.

use super::{Model, RatedItems};
use crate::factors::Row;
use crate::ratings::{CapacityError, Entry};
use crate::{ItemId, UserId};

/// What a model knows of one person.
#[derive(Clone, Copy, Debug)]
pub struct Person<'a> {
    /// Unknown for a newcomer.
    pub(super) user: UserId,
    pub(super) row: Option<Row<'a>>,
    rated: RatedItems<'a>,
    /// Of the model's own people, only a neighbour model keeps this.
    pub(super) history: &'a [Entry],
}

impl<'a> Person<'a> {
    /// Their bias and factors, unless they are a stranger.
    pub fn row(&self) -> Option<Row<'a>> {
        self.row
    }

    pub(super) fn seen_count(&self) -> usize {
        self.rated.count().max(self.history.len())
    }

    pub(super) fn seen(&self) -> impl Iterator<Item = ItemId> {
        let history = if self.user == UserId::UNKNOWN { self.history } else { &[] };
        self.rated.iter().chain(history.iter().map(|entry| ItemId::at(entry.index as usize)))
    }

    /// Whether they rated or chose an item.
    #[inline]
    pub fn has_seen(&self, item: ItemId) -> bool {
        match self.user {
            UserId::UNKNOWN => Entry::find(self.history, item.index()).is_some(),
            _ => self.rated.contains(item),
        }
    }
}

impl<'a> Model<'a> {
    /// One of the model's own people, or a stranger for an id that it lacks.
    #[inline]
    pub fn person(&self, user: UserId) -> Person<'a> {
        let history = self.by_user.row(user.index());
        Person { user, row: self.predictor.user(user), rated: self.rated.of(user), history }
    }

    /// Someone who was not in the training data, with no retraining. Their history has one entry to
    /// an item, in rising order. Items that the model lacks are passed over.
    ///
    /// ```
    /// use picorec::model::{Feedback, Prior};
    /// use picorec::{Model, factors::{Predictor, Side}, ratings::{Entry, Scale}};
    ///
    /// let scale = Scale { min: -5.0, max: 5.0, ..Scale::default() };
    /// let items = Side { biases: &[0.0; 3], factors: &[1.0, 2.0, -2.0] };
    /// let (predictor, mut values) = (Predictor { scale, rank: 1, items, ..Predictor::default() }, [0.0; 4]);
    /// let prior = Prior::new(&predictor, Feedback::Ratings { noise: 3.0 }, &mut values)?;
    /// let model = Model { predictor, prior, ..Model::default() };
    ///
    /// let mut memory = [0.0; Model::newcomer_memory(1)];
    /// let person = model.newcomer(&[Entry { index: 0, value: 4.0 }], &mut memory)?;
    /// assert_eq!(model.recommender(&mut [])?.focus(person).predict(picorec::ItemId(1)).rating.round(), 2.0);
    /// # Ok::<(), picorec::ratings::CapacityError>(())
    /// ```
    pub fn newcomer<'p>(
        &self,
        history: &'p [Entry],
        memory: &'p mut [f32],
    ) -> Result<Person<'p>, CapacityError> {
        let row = self.fold_in(&mut history.iter().copied(), memory)?;
        Ok(Person { user: UserId::UNKNOWN, row, rated: RatedItems::default(), history })
    }
}
