//! The people most like a person, and the items most like an item.

use super::{Algorithm, Model};
use crate::arena::Arena;
use crate::kernel::{rows::dot, vectorized};
use crate::neighbours::{self, Comparer, Neighbourhood, Residuals, Slot};
use crate::rank::{Scored, Top};
use crate::ratings::CapacityError;
use crate::{ItemId, UserId};

impl<'a> Model<'a> {
    /// How many slots [`Self::similar_users`] and [`Self::similar_items`] need.
    pub fn slots_to_compare(&self) -> usize {
        self.slots_needed()
            .max(self.by_user.row_count())
            .max(self.by_item.row_count())
            .saturating_add(Slot::SPARE)
    }

    /// Fills `places` with the people most like `user`.
    ///
    /// A neighbour model uses its own similarity. A factor model uses the cosine of the factors,
    /// shrunk where the other has few ratings. Biases alone say nothing, and `item-knn` knows only
    /// its items, so those lists are empty.
    pub fn similar_users<'p>(
        &self,
        user: UserId,
        slots: &mut [Slot],
        places: &'p mut [Scored<UserId>],
    ) -> Result<&'p [Scored<UserId>], CapacityError> {
        let mut top = Top::new(places);
        let ratings =
            |other| (!self.rated.ends.is_empty()).then(|| self.rated.of(UserId::at(other)).count());
        let offer = |other, score| top.offer(UserId::at(other), score);
        self.compare(user.index(), self.residuals(), ratings, slots, offer)?;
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
        self.nearest.of(item).for_each(|(other, score)| top.offer(other, score));
        let ratings = |other| self.evidence(other);
        if self.int8.count() > 0 {
            let others = (0..self.int8.count()).map(ItemId::at).filter(|&other| other != item);
            others.for_each(|other| top.offer(other, self.likeness(item, other)));
            return Ok(top.finish());
        }
        let offer = |other, score| top.offer(ItemId::at(other), score);
        self.compare(item.index(), self.residuals().turned(), ratings, slots, offer)?;
        Ok(top.finish())
    }

    /// [`Self::similar_items`] from [`Self::similar_graph`], if there is one, with
    /// [`Self::slots_to_search`]. It may miss some.
    pub fn approximately_similar_items<'p>(
        &self,
        item: ItemId,
        slots: &mut [Slot],
        places: &'p mut [Scored<ItemId>],
    ) -> Result<&'p [Scored<ItemId>], CapacityError> {
        if self.similar_graph.bytes() == 0 {
            return self.similar_items(item, slots, places);
        }
        let memory = Slot::as_cells(slots.get_mut(..self.slots_to_search()).ok_or(CapacityError)?);
        let mut top = Top::new(places);
        self.near_in_graph(item, top.capacity(), memory, |other| {
            if other != item {
                top.offer(other, self.likeness(item, other));
            }
        });
        Ok(top.finish())
    }

    fn likeness(&self, item: ItemId, other: ItemId) -> f32 {
        self.shrunk(self.item_similarity(item, other), other.index())
    }

    /// A cosine with an item, made less of the fewer ratings that has.
    pub(super) fn shrunk(&self, cosine: f32, item: usize) -> f32 {
        self.evidence(item).map_or(cosine, |count| neighbours::shrink(cosine, count as f32))
    }

    /// An item placed by its attributes is as sure as one with a single rating.
    fn evidence(&self, item: usize) -> Option<usize> {
        self.item_counts.get(item).map(|&count| count.max(1) as usize)
    }

    pub(super) fn residuals(&self) -> Residuals<'a> {
        Residuals { rows: self.by_user, columns: self.by_item, baseline: self.predictor }
    }

    /// Compares one of the rows of `side` with the others.
    fn compare(
        &self,
        index: usize,
        side: Residuals<'_>,
        ratings: impl Fn(usize) -> Option<usize>,
        slots: &mut [Slot],
        mut offer: impl FnMut(usize, f32),
    ) -> Result<(), CapacityError> {
        let (rank, table) = (self.predictor.rank, side.baseline.users);
        if let Some(similarity) = self.algorithm.similarity() {
            let mut neighbourhood = Neighbourhood::new(similarity, side.rows, side.columns, slots)?;
            neighbourhood.focus(UserId::at(index));
            neighbourhood.neighbours().for_each(|(other, score)| offer(other.index(), score));
        } else if self.algorithm == Algorithm::UserKnn {
            let cells = Arena::new(Slot::as_words(slots)).take(side.rows.row_count())?;
            Comparer::new(side, cells).compare(
                side.rows.row(index),
                side.row_bias(index),
                |other, score| {
                    if other != index {
                        offer(other, score);
                    }
                },
            );
        } else if let Some(own) = table.row(index, rank).filter(|_| rank > 0) {
            vectorized!(simd => {
                let own_squares = dot(simd, own.factors, own.factors);
                for other in (0..table.biases.len()).filter(|&other| other != index) {
                    let Some(row) = table.row(other, rank) else { continue };
                    let product = dot(simd, own.factors, row.factors);
                    let squares = dot(simd, row.factors, row.factors);
                    let cosine = neighbours::cosine(product, own_squares, squares);
                    offer(other, ratings(other).map_or(cosine, |count| neighbours::shrink(cosine, count as f32)));
                }
            });
        }
        Ok(())
    }
}
