use super::{Algorithm, Model};
use crate::factors::Side;
use crate::kernel::{rows::dot, vectorized};
use crate::neighbours::{self, Neighbourhood, Slot};
use crate::rank::{Scored, Top};
use crate::ratings::CapacityError;
use crate::{ItemId, Prediction, Source, UserId};

/// Answers questions from a [`Model`] of any algorithm.
#[derive(Debug)]
pub struct Recommender<'a> {
    model: &'a Model<'a>,
    neighbourhood: Option<Neighbourhood<'a>>,
}

impl<'a> Model<'a> {
    /// How many slots its queries need. Only neighbour models need any.
    pub fn slots_needed(&self) -> usize {
        self.by_user.row_count().max(self.by_item.row_count())
    }

    /// Gets ready to predict and recommend.
    pub fn recommender(&'a self, slots: &'a mut [Slot]) -> Result<Recommender<'a>, CapacityError> {
        let neighbourhood = (self.algorithm.similarity())
            .map(|similarity| Neighbourhood::new(similarity, self.by_user, self.by_item, slots));
        Ok(Recommender { model: self, neighbourhood: neighbourhood.transpose()? })
    }

    /// Fills `places` with the people most like `user`.
    ///
    /// A neighbour model uses its own similarity. A factor model uses the cosine of the factors,
    /// shrunk where the other has few ratings. Biases alone say nothing, so that list is empty.
    pub fn similar_users<'p>(
        &self,
        user: UserId,
        slots: &mut [Slot],
        places: &'p mut [Scored<UserId>],
    ) -> Result<&'p [Scored<UserId>], CapacityError> {
        let mut top = Top::new(places);
        let ratings = |other| self.rated.of(UserId::at(other)).count();
        let offer = |other, score| top.offer(UserId::at(other), score);
        self.compare(user.index(), self.predictor.users, ratings, slots, offer)?;
        Ok(top.finish())
    }

    /// [`Self::similar_users`] for items.
    pub fn similar_items<'p>(
        &self,
        item: ItemId,
        slots: &mut [Slot],
        places: &'p mut [Scored<ItemId>],
    ) -> Result<&'p [Scored<ItemId>], CapacityError> {
        let mut top = Top::new(places);
        let ratings =
            |other| self.item_counts.get(other).map_or(1 << 30, |&count: &u32| count as usize);
        let offer = |other, score| top.offer(ItemId::at(other), score);
        let turned = Model { by_user: self.by_item, by_item: self.by_user, ..*self };
        turned.compare(item.index(), self.predictor.items, ratings, slots, offer)?;
        Ok(top.finish())
    }

    /// What a list for `user` rests on.
    pub(super) fn list_source(&self, user: UserId) -> Source {
        let known = self.rated.of(user).count() > 0 || self.predictor.user(user).is_some();
        match (self.algorithm, known) {
            (Algorithm::Popular, _) | (Algorithm::TextbookSgd, false) => Source::Popularity,
            (_, false) => Source::ItemBias,
            (Algorithm::Baseline, true) => Source::Biases,
            (_, true) => Source::Model,
        }
    }

    pub(super) fn most_rated<'p>(
        &self,
        user: UserId,
        places: &'p mut [Scored<ItemId>],
    ) -> &'p [Scored<ItemId>] {
        self.best_by(|_, count| count as f32, user, places)
    }

    /// A plain scan, by a function of each item and its number of ratings.
    fn best_by<'p>(
        &self,
        mut score: impl FnMut(ItemId, u32) -> f32,
        user: UserId,
        places: &'p mut [Scored<ItemId>],
    ) -> &'p [Scored<ItemId>] {
        let (mut top, rated) = (Top::new(places), self.rated.of(user));
        for (index, &count) in self.item_counts.iter().enumerate().filter(|(_, count)| **count > 0)
        {
            let item = ItemId::at(index);
            let score = score(item, count);
            if top.admits(score) && !rated.contains(item) {
                top.offer(item, score);
            }
        }
        top.finish()
    }

    fn compare(
        &self,
        index: usize,
        side: Side<'_>,
        ratings: impl Fn(usize) -> usize,
        slots: &mut [Slot],
        mut offer: impl FnMut(usize, f32),
    ) -> Result<(), CapacityError> {
        let rank = self.predictor.rank;
        if let Some(similarity) = self.algorithm.similarity() {
            let mut neighbourhood =
                Neighbourhood::new(similarity, self.by_user, self.by_item, slots)?;
            neighbourhood.focus(UserId::at(index));
            neighbourhood.neighbours().for_each(|(other, score)| offer(other.index(), score));
        } else if let Some(own) = side.row(index, rank).filter(|_| rank > 0) {
            vectorized!(simd => {
                let own_squares = dot(simd, own.factors, own.factors);
                for other in (0..side.biases.len()).filter(|&other| other != index) {
                    let Some(row) = side.row(other, rank) else { continue };
                    let product = dot(simd, own.factors, row.factors);
                    let squares = dot(simd, row.factors, row.factors);
                    let cosine = neighbours::cosine(product, own_squares, squares);
                    offer(other, neighbours::shrink(cosine, ratings(other) as f32));
                }
            });
        }
        Ok(())
    }
}

impl<'a> Recommender<'a> {
    /// Predicts a rating. With a neighbour model, ask for one person's predictions together.
    pub fn predict(&mut self, user: UserId, item: ItemId) -> Prediction {
        if let Some(int8) = self.model.int8_recommender() {
            return int8.predict(user, item);
        }
        let predictor = &self.model.predictor;
        match self.neighbourhood(user).and_then(|neighbours| neighbours.tally(item).score()) {
            Some(score) => Prediction::new(score, Source::Model, &predictor.scale),
            None => predictor.predict(user, item),
        }
    }

    /// A neighbour model's view from one person.
    pub fn neighbourhood(&mut self, user: UserId) -> Option<&Neighbourhood<'a>> {
        let neighbourhood = self.neighbourhood.as_mut()?;
        neighbourhood.focus(user);
        Some(neighbourhood)
    }

    /// Fills `places` with the best items that `user` has not rated, and says what ranked them.
    /// Scores are not kept on the scale; by [`Source::Popularity`] they are numbers of ratings.
    pub fn recommend<'p>(
        &mut self,
        user: UserId,
        places: &'p mut [Scored<ItemId>],
    ) -> (&'p [Scored<ItemId>], Source) {
        let (model, source) = (self.model, self.model.list_source(user));
        if let Some(int8) = model.int8_recommender() {
            return int8.recommend(user, places);
        }
        let list = match source {
            Source::Popularity => model.most_rated(user, places),
            Source::Model if self.neighbourhood.is_some() => {
                model.best_by(|item, _| self.predict(user, item).score, user, places)
            }
            _ => {
                let rated = model.rated.of(user);
                model.order.recommend(&model.predictor, user, |item| rated.contains(item), places)
            }
        };
        (list, source)
    }
}
