//! Ratings or events in memory, with the names of their people and items.

use anyhow::Result;
use picorec::model::Names;
use picorec::{ItemId, Rating, UserId};

use crate::input::names::NameList;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dataset {
    pub users: NameList,
    pub items: NameList,
    /// In [`Rating::key`] order, one to a pair.
    pub ratings: Vec<Rating>,
    /// One to each rating, if the file has a column of propensities.
    pub inverse_propensities: Vec<f32>,
    /// False for a log of events with no value column.
    pub has_values: bool,
    /// Whether the values count clicks, plays or purchases.
    pub is_events: bool,
}

impl Dataset {
    /// The ratings at the positions that `keep` names, with only the names that they use.
    pub fn part(&self, keep: impl Fn(usize) -> bool) -> Result<Self> {
        fn kept<T: Copy>(all: &[T], keep: impl Fn(usize) -> bool) -> Vec<T> {
            (0..).zip(all).filter(|&(at, _)| keep(at)).map(|(_, value)| *value).collect()
        }
        let mut ratings = kept(&self.ratings, &keep);
        let mut compact = |names: &NameList, id: fn(&mut Rating) -> &mut u32| {
            let mut used = vec![false; names.count()];
            ratings.iter_mut().for_each(|rating| used[*id(rating) as usize] = true);
            let places: Vec<u32> = used
                .iter()
                .scan(0, |next, &used| Some(std::mem::replace(next, *next + u32::from(used))))
                .collect();
            ratings.iter_mut().map(id).for_each(|id| *id = places[*id as usize]);
            NameList::of(names.iter().zip(used).filter(|(_, used)| *used).map(|(name, _)| name))
        };
        let users = compact(&self.users, |rating| &mut rating.user.0)?;
        let items = compact(&self.items, |rating| &mut rating.item.0)?;
        Ok(Self {
            users,
            items,
            ratings,
            inverse_propensities: kept(&self.inverse_propensities, &keep),
            ..*self
        })
    }

    /// Says which of its people and items a model lacks.
    pub fn note_strangers(&self, users: Names, items: Names) {
        self.users.positions_in(users, "user");
        self.items.positions_in(items, "item");
    }

    /// These ratings under a model's ids. Names that it lacks become unknown ids.
    pub fn renumbered_for(&self, users: Names, items: Names) -> Vec<Rating> {
        self.renumbered(
            &self.users.positions_in(users, "user"),
            &self.items.positions_in(items, "item"),
        )
    }

    /// These ratings with each user and item at its new position.
    pub fn renumbered(&self, users: &[u32], items: &[u32]) -> Vec<Rating> {
        let renumber = |rating: &Rating| Rating {
            user: UserId(users[rating.user.index()]),
            item: ItemId(items[rating.item.index()]),
            value: rating.value,
        };
        self.ratings.iter().map(renumber).collect()
    }
}
