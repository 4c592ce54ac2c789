//! Predictions and lists from a model of any algorithm.

use super::{Algorithm, Model, Pair, Person};
use crate::factors::Row;
use crate::kernel::vectorized;
use crate::neighbours::{Ballot, Neighbourhood, Slot, Vote};
use crate::rank::{Scored, Sieve, Top};
use crate::ratings::CapacityError;
use crate::{ItemId, Prediction, Source, UserId};

/// Answers questions from a [`Model`] of any algorithm.
#[derive(Debug)]
pub struct Recommender<'a> {
    model: &'a Model<'a>,
    voters: Voters<'a>,
    /// Whose votes are at hand.
    focused: UserId,
}

#[derive(Debug)]
#[cfg_attr(
    not(target_os = "none"),
    expect(clippy::large_enum_variant, reason = "there is no heap")
)]
enum Voters<'a> {
    Nobody,
    /// Nobody, and room to search the graph in.
    Graph(&'a [Pair]),
    Everyone(Neighbourhood<'a>),
    Nearest(Ballot<'a>),
}

/// A [`Recommender`] that is ready to answer for one person.
#[derive(Clone, Copy, Debug)]
pub struct Focus<'a> {
    pub(super) model: &'a Model<'a>,
    voters: &'a Voters<'a>,
    pub(super) person: Person<'a>,
}

impl<'a> Model<'a> {
    /// The people and the items that a [`Ballot`] keeps sums for, if the model uses one.
    fn ballot_size(&self) -> Option<[usize; 2]> {
        match self.algorithm {
            Algorithm::UserKnn => Some([self.by_user.row_count(), self.item_count()]),
            Algorithm::ItemKnn => Some([0, self.item_count()]),
            _ => None,
        }
    }

    /// How many slots a [`Recommender`] needs. Only neighbour models need any.
    pub fn slots_needed(&self) -> usize {
        match self.ballot_size() {
            Some([users, items]) => Ballot::memory(users, items).div_ceil(Slot::WORDS),
            None => self.by_user.row_count(),
        }
    }

    /// With this many slots on a host, `item-knn` takes a few lists' time to get ready, and then lists far faster.
    pub fn slots_for_many_lists(&self) -> usize {
        let count = if self.algorithm == Algorithm::ItemKnn { self.nearest.count() } else { 0 };
        let items = if count > 0 { self.item_count() } else { 0 };
        self.slots_needed()
            .saturating_add(Ballot::memory_for_fans(items, count).div_ceil(Slot::WORDS))
    }

    /// The best items for a row, by the factors and biases, or the favourites for none.
    pub(crate) fn best_by_factors<'p>(
        &self,
        row: Option<Row<'_>>,
        sieve: &(impl Sieve + ?Sized),
        places: &'p mut [Scored<ItemId>],
    ) -> (&'p [Scored<ItemId>], Source) {
        if self.int8.count() > 0 {
            return self.best_by_int8(row, sieve, places);
        }
        let mut top = Top::new(places);
        if (row.is_none() || self.algorithm == Algorithm::Popular)
            && self.offer_favourites(sieve, &mut top)
        {
            return (top.finish(), self.favourites_source());
        }
        self.order.offer(&self.predictor, row, sieve, &mut top);
        // Items of which nothing was learned, such as those that nobody chose, complete a short list.
        for item in
            (0..if top.is_full() { 0 } else { self.predictor.items.biases.len() }).map(ItemId::at)
        {
            if self.predictor.item(item).is_none() {
                top.sift(sieve, item, self.predictor.score_without_item(row).0);
            }
        }
        (top.finish(), self.scan_source(row.is_some()))
    }

    /// How many slots a search of a graph needs.
    pub fn slots_to_search(&self) -> usize {
        self.search_memory().div_ceil(Slot::WORDS)
    }

    /// [`Self::recommender`], with lists from [`Self::list_graph`]. They may miss some of the best
    /// items. Where the graph leaves a list short, or there is none, the list is exact.
    pub fn approximate_recommender(
        &'a self,
        slots: &'a mut [Slot],
    ) -> Result<Recommender<'a>, CapacityError> {
        if self.list_graph.bytes() == 0 {
            return self.recommender(slots);
        }
        let slots = slots.get_mut(..self.slots_to_search()).ok_or(CapacityError)?;
        Ok(Recommender {
            model: self,
            voters: Voters::Graph(Slot::as_cells(slots)),
            focused: UserId::UNKNOWN,
        })
    }

    /// Gets ready to predict and recommend.
    pub fn recommender(&'a self, slots: &'a mut [Slot]) -> Result<Recommender<'a>, CapacityError> {
        let voters = match (self.algorithm.similarity(), self.ballot_size()) {
            (Some(similarity), _) => {
                Voters::Everyone(Neighbourhood::new(similarity, self.by_user, self.by_item, slots)?)
            }
            (_, Some(size)) => Voters::Nearest(Ballot::new(
                self.residuals(),
                self.nearest,
                size,
                Slot::as_words(slots),
            )?),
            (None, None) => Voters::Nobody,
        };
        Ok(Recommender { model: self, voters, focused: UserId::UNKNOWN })
    }
}

impl Recommender<'_> {
    /// Turns to a person. Turning to the same one of the model's people again costs nothing.
    pub fn focus<'f>(&'f mut self, person: Person<'f>) -> Focus<'f> {
        let is_ready = core::mem::replace(&mut self.focused, person.user) == person.user
            && person.user != UserId::UNKNOWN;
        match &mut self.voters {
            Voters::Everyone(neighbourhood) if !is_ready => {
                neighbourhood.focus_on(person.user, person.history)
            }
            Voters::Nearest(ballot) if !is_ready => {
                ballot.focus(
                    person.history,
                    person.row.map_or(0.0, |row| row.bias),
                    person.user.index(),
                );
            }
            _ => {}
        }
        Focus { model: self.model, voters: &self.voters, person }
    }

    /// Predicts a rating. With a neighbour model, ask for one person's predictions together.
    pub fn predict(&mut self, user: UserId, item: ItemId) -> Prediction {
        self.focus(self.model.person(user)).predict(item)
    }

    /// [`Focus::recommend`] for one of the model's people.
    pub fn recommend<'p>(
        &mut self,
        user: UserId,
        places: &'p mut [Scored<ItemId>],
    ) -> (&'p [Scored<ItemId>], Source) {
        self.focus(self.model.person(user)).recommend(places)
    }
}

impl<'a> Focus<'a> {
    /// Predicts a rating.
    #[inline]
    pub fn predict(&self, item: ItemId) -> Prediction {
        let (model, row) = (self.model, self.person.row);
        if let Some(int8) = model.int8_recommender() {
            return int8.predict_for(row, item);
        }
        let predictor = &model.predictor;
        let (score, source) = vectorized!(simd => predictor.score(simd, row, predictor.item(item)));
        let voted = match self.voters {
            Voters::Nobody | Voters::Graph(_) => None,
            Voters::Everyone(neighbourhood) => neighbourhood.tally(item).score(),
            Voters::Nearest(ballot) => ballot.tally(item).map(|(shift, _)| score + shift),
        };
        let is_placed = source == Source::Model && model.item_counts.get(item.index()) == Some(&0);
        let source = if is_placed { Source::Attributes } else { source };
        Prediction::new(
            voted.unwrap_or(score),
            voted.map_or(source, |_| Source::Model),
            &predictor.scale,
        )
    }

    /// Fills `places` with the best items that the person has not seen, and says what ranked them.
    /// Scores are not kept on the scale; by [`Source::Popularity`] they are numbers of people.
    pub fn recommend<'p>(
        &self,
        places: &'p mut [Scored<ItemId>],
    ) -> (&'p [Scored<ItemId>], Source) {
        self.best(&|item| self.person.has_seen(item), places)
    }

    pub(super) fn best<'p>(
        &self,
        sieve: &impl Sieve,
        places: &'p mut [Scored<ItemId>],
    ) -> (&'p [Scored<ItemId>], Source) {
        if let (Voters::Graph(memory), Some(row)) = (self.voters, self.person.row) {
            let mut top = Top::new(places);
            self.model.offer_from_graph(row, self.person.seen_count(), memory, sieve, &mut top);
            if top.is_full() {
                let len = top.finish().len();
                return (places.get(..len).unwrap_or_default(), Source::Model);
            }
        }
        let is_stranger = self.person.row.is_none() && self.person.history.is_empty();
        if is_stranger || matches!(self.voters, Voters::Nobody | Voters::Graph(_)) {
            return self.model.best_by_factors(self.person.row, sieve, places);
        }
        let mut top = Top::new(places);
        let predictor = &self.model.predictor;
        let ballot = if let Voters::Nearest(ballot) = self.voters { Some(ballot) } else { None };
        let ballot = ballot.filter(|_| crate::IS_HOST);
        // Far more than a tally's rounding.
        let slack = 1e-3 * (predictor.scale.max.abs() + predictor.scale.min.abs());
        vectorized!(simd => for item in (0..self.model.item_count()).map(ItemId::at) {
            let could_enter = |shift: f32| {
                let score = predictor.score(simd, self.person.row, predictor.item(item)).0;
                top.admits(score + shift + slack)
            };
            if ballot.and_then(|ballot| ballot.rough_shift(item.index())).is_none_or(could_enter) {
                top.sift(sieve, item, self.predict(item).score);
            }
        });
        (top.finish(), Source::Model)
    }

    /// The view of a `cosine` model from this person.
    pub fn neighbourhood(&self) -> Option<&'a Neighbourhood<'a>> {
        if let Voters::Everyone(neighbourhood) = self.voters { Some(neighbourhood) } else { None }
    }

    /// The votes of `user-knn` or `item-knn` on an item, each with what it adds to the score.
    pub fn votes(&self, item: ItemId) -> impl Iterator<Item = (Vote, f32)> + use<'a> {
        let ballot = if let Voters::Nearest(ballot) = self.voters { Some(ballot) } else { None };
        let divisor =
            ballot.and_then(|ballot| ballot.tally(item)).map_or(1.0, |(_, divisor)| divisor);
        let votes = ballot.into_iter().flat_map(move |ballot| ballot.votes(item));
        votes.map(move |vote| (vote, vote.similarity * vote.residual / divisor))
    }
}
