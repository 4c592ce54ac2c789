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
        let ratings = |other| self.rated.count(UserId::at(other));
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
        let ratings = |other| self.item_counts.get(other).map_or(0, |&count: &u32| count as usize);
        let offer = |other, score| top.offer(ItemId::at(other), score);
        let turned = Model { by_user: self.by_item, by_item: self.by_user, ..*self };
        turned.compare(item.index(), self.predictor.items, ratings, slots, offer)?;
        Ok(top.finish())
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
        let model = self.model;
        let rated = |item| model.rated.contains(user, item);
        let known = model.rated.count(user) > 0 || model.predictor.user(user).is_some();
        let source = match (model.algorithm, known) {
            (Algorithm::Popular, _) | (Algorithm::TextbookSgd, false) => Source::Popularity,
            (_, false) => Source::ItemBias,
            (Algorithm::Baseline, true) => Source::Biases,
            (_, true) => Source::Model,
        };
        if source != Source::Popularity && !(known && self.neighbourhood.is_some()) {
            return (model.predictor.recommend(user, rated, places), source);
        }
        let mut top = Top::new(places);
        for (index, &count) in model.item_counts.iter().enumerate().filter(|(_, count)| **count > 0)
        {
            let item = ItemId::at(index);
            let score = match source {
                Source::Popularity => count as f32,
                _ => self.predict(user, item).score,
            };
            if top.admits(score) && !rated(item) {
                top.offer(item, score);
            }
        }
        (top.finish(), source)
    }
}
