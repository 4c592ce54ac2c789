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

impl<'a> Rated<'a> {
    /// The items that a person rated.
    #[inline]
    pub fn of(&self, user: UserId) -> RatedItems<'a> {
        let span = span(self.ends, user.index()).unwrap_or_default();
        match self.items {
            RatedItems::Narrow(items) => RatedItems::Narrow(items.get(span).unwrap_or_default()),
            RatedItems::Wide(items) => RatedItems::Wide(items.get(span).unwrap_or_default()),
        }
    }
}

impl RatedItems<'_> {
    /// How many there are.
    pub fn count(&self) -> usize {
        match self {
            Self::Narrow(items) => items.len(),
            Self::Wide(items) => items.len(),
        }
    }

    /// The items in turn.
    pub fn iter(self) -> impl Iterator<Item = ItemId> {
        let (narrow, wide) = match self {
            Self::Narrow(items) => (items, &[][..]),
            Self::Wide(items) => (&[][..], items),
        };
        let indexes =
            narrow.iter().map(|&item| item.into()).chain(wide.iter().map(|&item| item as usize));
        indexes.map(ItemId::at)
    }

    /// Whether one person's items hold this one.
    #[inline]
    pub fn contains(&self, item: ItemId) -> bool {
        match self {
            Self::Narrow(items) => {
                u16::try_from(item.index()).is_ok_and(|item| items.binary_search(&item).is_ok())
            }
            Self::Wide(items) => items.binary_search(&(item.index() as u32)).is_ok(),
        }
    }
}
