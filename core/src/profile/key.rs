//! What an item is called in a history: a number that depends only on its name.

use crate::{ItemId, Model};

/// Forty bits, and never 0. A whole number of up to nine digits has itself plus 1. Any other name
/// has a hash with the top bit set.
pub(super) type Key = u64;

pub(super) const KEY_MASK: Key = (1 << 40) - 1;

/// The value of digits that are written in the usual way.
fn number(name: &[u8]) -> Option<u32> {
    match name {
        [] | [b'0', _, ..] | [_, _, _, _, _, _, _, _, _, _, ..] => None,
        _ => name.iter().try_fold(0, |value, byte| {
            byte.is_ascii_digit().then(|| value * 10 + u32::from(byte - b'0'))
        }),
    }
}

/// The digits of a number, at least `least` of them, at the end of `room`.
pub(super) fn spell(mut value: u32, least: usize, room: &mut [u8]) -> &[u8] {
    let mut len = 0;
    for digit in room.iter_mut().rev() {
        len += usize::from(value > 0 || len < least);
        (*digit, value) = (b'0' + (value % 10) as u8, value / 10);
    }
    room.get(room.len() - len..).unwrap_or_default()
}

fn of_name(name: &[u8]) -> Key {
    // FNV-1a, with its upper bits folded in.
    let hash = || {
        name.iter().fold(0xCBF2_9CE4_8422_2325, |hash: u64, &byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
        })
    };
    number(name).map_or_else(
        || {
            let hash = hash();
            (hash ^ hash >> 40) & KEY_MASK | 1 << 39
        },
        |number| Key::from(number) + 1,
    )
}

impl Model<'_> {
    /// The item with this name, whether the model keeps names as text or as numbers.
    pub fn find_item(&self, name: &[u8]) -> Option<ItemId> {
        let among_numbers =
            || self.item_numbers.binary_search(&u16::try_from(number(name)?).ok()?).ok();
        self.item_names.find_bytes(name).or_else(among_numbers).map(ItemId::at)
    }

    /// An item's name, likewise. `digits` is room to spell a number in.
    pub fn spell_item<'n>(&'n self, item: ItemId, digits: &'n mut [u8; 5]) -> Option<&'n [u8]> {
        self.item_names
            .bytes(item.index())
            .or_else(|| Some(spell((*self.item_numbers.get(item.index())?).into(), 1, digits)))
    }

    /// An item with no name goes by its position.
    #[inline(never)]
    pub(super) fn key(&self, item: ItemId) -> Key {
        let number = self
            .item_numbers
            .get(item.index())
            .map_or(item.index() as Key, |&number| number.into());
        self.item_names.bytes(item.index()).map_or(number + 1, of_name)
    }
}
