//! Neighbours straight from the store, by merging two sorted rows.

use super::{Overlap, Similarity, Tally, Voter};
use crate::rank::{self, Scored, Top};
use crate::{ItemId, Rating, Ratings, UserId};

impl Similarity {
    /// How alike two people are, from -1 to 1. It is 0 when they share no item.
    pub fn between(
        self,
        ratings: &Ratings<impl AsRef<[Rating]>>,
        user: UserId,
        other: UserId,
    ) -> f32 {
        self.compare(ratings.of_user(user), ratings.of_user(other))
    }

    /// The `N` people most like `user`, leaving out those whose similarity is 0.
    pub fn nearest<const N: usize>(
        self,
        ratings: &Ratings<impl AsRef<[Rating]>>,
        user: UserId,
    ) -> heapless::Vec<Scored<UserId>, N> {
        let own = ratings.of_user(user);
        rank::owned(|places| {
            let mut top = Top::new(places);
            for (other, row) in others(ratings.as_slice(), user) {
                let similarity = self.compare(own, row);
                if similarity != 0.0 {
                    top.offer(other, similarity);
                }
            }
            top.finish().len()
        })
    }

    /// Everyone but `user` who rated `item`.
    pub fn voters(
        self,
        ratings: &Ratings<impl AsRef<[Rating]>>,
        user: UserId,
        item: ItemId,
    ) -> impl Iterator<Item = Voter> {
        let own = ratings.of_user(user);
        others(ratings.as_slice(), user).filter_map(move |(other, row)| {
            let rating = row.iter().find(|rating| rating.item == item)?.value;
            let similarity = self.compare(own, row);
            Some(Voter { user: other, similarity, rating, centre: self.centre_of(row) })
        })
    }

    /// The vote of everyone but `user` who rated `item`.
    pub fn tally(
        self,
        ratings: &Ratings<impl AsRef<[Rating]>>,
        user: UserId,
        item: ItemId,
    ) -> Tally {
        Tally::of(self.centre_of(ratings.of_user(user)), self.voters(ratings, user, item))
    }

    fn centre_of(self, row: &[Rating]) -> f32 {
        self.centre(row.iter().map(|rating| rating.value))
    }

    fn compare(self, own: &[Rating], other: &[Rating]) -> f32 {
        let (own_centre, other_centre) = (self.centre_of(own), self.centre_of(other));
        let (mut overlap, mut other) = (Overlap::EMPTY, other.iter());
        let mut next = other.next();
        for mine in own {
            next = next
                .filter(|theirs| theirs.item >= mine.item)
                .or_else(|| other.find(|theirs| theirs.item >= mine.item));
            let Some(theirs) = next else { break };
            if theirs.item == mine.item {
                overlap.add(mine.value - own_centre, theirs.value - other_centre);
            }
        }
        self.measure(&overlap)
    }
}

/// Each person but `user`, with their ratings.
fn others(mut rest: &[Rating], user: UserId) -> impl Iterator<Item = (UserId, &[Rating])> {
    core::iter::from_fn(move || {
        let other = rest.first()?.user;
        let len = rest.iter().take_while(|rating| rating.user == other).count();
        Some((other, rest.split_off(..len)?))
    })
    .filter(move |(other, _)| *other != user)
}
