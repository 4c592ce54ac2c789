use crate::ratings::span;
use crate::{ItemId, UserId};

/// Which items each person rated, without the ratings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rated<'a> {
    /// Where each person's items end in `items`.
    pub ends: &'a [u32],
    /// Each person's items in rising order, end to end.
    pub items: RatedItems<'a>,
}

/// Item numbers, as narrow as the catalogue allows. They are most of a large model's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RatedItems<'a> {
    /// For up to 65,536 items.
    Narrow(&'a [u16]),
    /// For more.
    Wide(&'a [u32]),
}

impl Default for RatedItems<'_> {
    fn default() -> Self {
        Self::Narrow(&[])
    }
}

impl Rated<'_> {
    /// How many items a person rated.
    pub fn count(&self, user: UserId) -> usize {
        span(self.ends, user.index()).map_or(0, |span| span.len())
    }

    /// Whether a person rated an item.
    pub fn contains(&self, user: UserId, item: ItemId) -> bool {
        fn holds<T: Copy + Into<u32>>(items: Option<&[T]>, item: ItemId) -> bool {
            let wanted = item.index() as u32;
            items.is_some_and(|items| items.binary_search_by_key(&wanted, |&at| at.into()).is_ok())
        }
        span(self.ends, user.index()).is_some_and(|span| match self.items {
            RatedItems::Narrow(items) => holds(items.get(span), item),
            RatedItems::Wide(items) => holds(items.get(span), item),
        })
    }
}
