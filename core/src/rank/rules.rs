//! What a product lets into a list.

use super::Top;
use crate::ItemId;

/// Items as bits: item `i` is bit `i % 8` of byte `i / 8`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ItemSet<'a>(pub &'a [u8]);

impl ItemSet<'_> {
    /// Adds an item to the bytes of a set, if they have room for it.
    pub fn insert(bytes: &mut [u8], item: ItemId) {
        if let Some(byte) = bytes.get_mut(item.index() / 8) {
            *byte |= 1 << (item.index() % 8);
        }
    }

    /// Whether it holds an item.
    #[inline]
    pub fn contains(&self, item: ItemId) -> bool {
        self.0.get(item.index() / 8).is_some_and(|byte| byte >> (item.index() % 8) & 1 == 1)
    }
}

/// Rules that hold while a list is chosen, so that it is short only if too few items obey them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rules<'a> {
    /// If there is one, only these items are listed.
    pub allow: Option<ItemSet<'a>>,
    /// These are never listed.
    pub deny: ItemSet<'a>,
    /// Each item's group, such as its artist. Group 0 is none, and so is that of an item past the end.
    pub groups: &'a [u16],
    /// The most items from one group.
    pub cap: usize,
}

impl Rules<'_> {
    #[inline]
    pub(crate) fn permit(&self, item: ItemId) -> bool {
        !self.deny.contains(item) && self.allow.is_none_or(|allowed| allowed.contains(item))
    }

    /// How many of the first `items` it permits.
    pub(crate) fn permitted(&self, items: usize) -> usize {
        let listed = self.allow.map_or(self.deny.0.len(), |allowed| allowed.0.len()).min(items / 8);
        let in_byte = |at: usize| {
            let byte = |set: ItemSet<'_>| set.0.get(at).copied().unwrap_or(0);
            (self.allow.map_or(0xFF, byte) & !byte(self.deny)).count_ones() as usize
        };
        let unlisted = if self.allow.is_some() { 0 } else { 8 * (items / 8 - listed) };
        let last = (items / 8 * 8..items).filter(|&item| self.permit(ItemId::at(item)));
        (0..listed).map(in_byte).sum::<usize>() + unlisted + last.count()
    }

    #[inline]
    pub(crate) fn group(&self, item: ItemId) -> u16 {
        self.groups.get(item.index()).copied().unwrap_or(0)
    }
}

/// Stands between a scan and its list. A function is one that skips the items that it names.
pub(crate) trait Sieve {
    /// Offers an item whose key is high enough for `top`.
    fn enter(&self, top: &mut Top<'_, ItemId>, item: ItemId, key: i32);
}

impl<Skip: Fn(ItemId) -> bool> Sieve for Skip {
    #[inline(always)]
    fn enter(&self, top: &mut Top<'_, ItemId>, item: ItemId, key: i32) {
        if !self(item) {
            top.enter(item, key);
        }
    }
}

impl Sieve for Rules<'_> {
    fn enter(&self, top: &mut Top<'_, ItemId>, item: ItemId, key: i32) {
        match self.group(item) {
            _ if !self.permit(item) => {}
            0 => top.enter(item, key),
            group => top.enter_capped(item, key, self.cap, |other| self.group(other) == group),
        }
    }
}

/// Skips what the function names, and passes the rest to the sieve.
pub(crate) struct Without<'a, Skip, Rest: ?Sized>(pub(crate) Skip, pub(crate) &'a Rest);

impl<Skip: Fn(ItemId) -> bool, Rest: Sieve + ?Sized> Sieve for Without<'_, Skip, Rest> {
    #[inline(always)]
    fn enter(&self, top: &mut Top<'_, ItemId>, item: ItemId, key: i32) {
        if !self.0(item) {
            self.1.enter(top, item, key);
        }
    }
}
