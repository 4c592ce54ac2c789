//! What people do, as it is told and as it is stored.

use super::key::Key;

/// Something that a person did with an item.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Event {
    /// They took it, played it or bought it.
    Chose,
    /// They passed it over. Two skips undo a choice.
    Skipped,
    /// On the model's scale, or from 1 to 5 if the model learned from events.
    Rated(f32),
}

/// An event as it is stored: apart from any model.
#[derive(Clone, Copy)]
pub(super) struct Deed {
    pub(super) person: usize,
    pub(super) key: Key,
    /// A rating from 1 to 201, or one of the two below.
    pub(super) code: u8,
    /// 0 for no time.
    pub(super) stamp: u32,
}

impl Deed {
    pub(super) const MID_SCALE: u8 = 101;
    pub(super) const CHOSE: u8 = 202;
    pub(super) const SKIPPED: u8 = 203;
}

pub(super) fn stamp(time: Option<u32>) -> u32 {
    time.map_or(0, |time| time.max(1))
}
