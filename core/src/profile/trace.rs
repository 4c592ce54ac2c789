//! What is remembered of one item, and tables of that. All of it is integers.

use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes, KnownLayout};

use super::key::Key;
use crate::{ItemId, slices};

/// The weight of one choice.
pub(super) const UNIT: i16 = 128;
/// The item of a trace whose key is not in the model.
pub(super) const ABSENT: u32 = (1 << 24) - 1;

/// A time of day as a point on a circle of radius [`UNIT`]. It is the centre if there is no clock.
pub(super) type Phase = [i16; 2];

/// `stamp` is 0 for no time.
#[inline(never)]
pub(super) fn phase(stamp: u32) -> Phase {
    const COSINES: [u8; 7] = [128, 124, 111, 91, 64, 33, 0];
    let cosine = |hour: u32| {
        let from_midnight = (hour % 24).min(24 - hour % 24) as usize;
        let value =
            i16::from(COSINES.get(from_midnight.min(12 - from_midnight)).copied().unwrap_or(0));
        if from_midnight > 6 { -value } else { value }
    };
    if stamp == 0 { [0; 2] } else { [cosine(stamp / 3600), cosine(stamp / 3600 + 18)] }
}

/// All zero when it is free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct Trace {
    key_low: u32,
    /// The key's top byte, under 24 bits that hold the item in RAM and the owner in flash.
    tagged: u32,
    /// When its last event was, or 0.
    pub(super) stamp: u32,
    /// Choices less skips, fading.
    pub(super) weight: i16,
    /// The sum of the choices' phases, fading alike.
    pub(super) phase: Phase,
    /// The rating from 1 to 201, or 0.
    pub(super) stars: u8,
    /// Visits since its last event.
    pub(super) age: u8,
}

impl Trace {
    #[inline(always)]
    pub(super) fn key(&self) -> Key {
        Key::from(self.tagged as u8) << 32 | Key::from(self.key_low)
    }

    #[inline(always)]
    pub(super) fn tag(&self) -> u32 {
        self.tagged >> 8
    }

    #[inline(always)]
    pub(super) fn set_tag(&mut self, tag: u32) {
        self.tagged = tag << 8 | self.tagged & 0xFF;
    }

    #[inline(always)]
    pub(super) fn item(&self) -> Option<ItemId> {
        (self.tag() != ABSENT).then(|| ItemId::at(self.tag() as usize))
    }

    #[inline(never)]
    pub(super) fn add(&mut self, weight: i16, phase: Phase) {
        self.weight = self.weight.saturating_add(weight);
        self.phase =
            [self.phase[0].saturating_add(phase[0]), self.phase[1].saturating_add(phase[1])];
    }

    /// The phase of one of its choices, on average.
    pub(super) fn usual_phase(&self) -> Phase {
        let weight = u32::from(self.weight.unsigned_abs()).max(UNIT as u32);
        let mut phase = self.phase;
        for sum in &mut phase {
            *sum = (u32::from(sum.unsigned_abs()) * UNIT as u32 / weight).min(UNIT as u32) as i16
                * sum.signum();
        }
        phase
    }
}

/// Traces in order of key, and then the free ones.
pub(super) trait Table {
    fn used(&self) -> &[Trace];
    fn find(&self, key: Key) -> Option<&Trace>;
    fn find_mut(&mut self, key: Key) -> Option<&mut Trace>;
    /// The trace for a key. A new one takes the place of the faintest if none is free.
    fn entry(&mut self, key: Key, tag: u32) -> Option<&mut Trace>;
    /// Takes a share off everything, as a power of a half, and counts a visit.
    fn fade(&mut self, halvings: u32);
}

/// Where a key is or would go. A free trace's key of 0 wraps to the end.
#[inline(never)]
fn position(table: &[Trace], key: Key) -> usize {
    table.partition_point(|trace| trace.key().wrapping_sub(1) < key.wrapping_sub(1))
}

impl Table for [Trace] {
    #[cfg_attr(target_os = "none", inline(never))]
    fn used(&self) -> &[Trace] {
        if self.last().is_some_and(|last| last.key() != 0) {
            self
        } else {
            self.get(..position(self, 0)).unwrap_or_default()
        }
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn find(&self, key: Key) -> Option<&Trace> {
        self.get(position(self, key)).filter(|trace| trace.key() == key)
    }

    fn find_mut(&mut self, key: Key) -> Option<&mut Trace> {
        self.get_mut(position(self, key)).filter(|trace| trace.key() == key)
    }

    #[inline(never)]
    fn entry(&mut self, key: Key, tag: u32) -> Option<&mut Trace> {
        let mut place = position(self, key);
        if self.get(place).is_none_or(|trace| trace.key() != key) {
            // A free trace is fainter than any.
            let (mut freed, mut faintest) = (0, (u32::MAX, 0));
            for (at, trace) in self.iter().enumerate() {
                let strength =
                    (u32::from(trace.weight.unsigned_abs()) << 8 | u32::from(!trace.age)) + 1;
                let own = (if trace.key() == 0 { 0 } else { strength }, trace.stamp);
                if own < faintest {
                    (freed, faintest) = (at, own);
                }
                if own.0 == 0 {
                    break;
                }
            }
            *self.get_mut(freed)? = Trace {
                key_low: key as u32,
                tagged: tag << 8 | (key >> 32) as u32,
                ..Trace::new_zeroed()
            };
            slices::move_last_to_front(self.get_mut(place..freed + 1).unwrap_or_default());
            slices::move_first_to_back(self.get_mut(freed..place).unwrap_or_default());
            place -= usize::from(freed < place);
        }
        self.get_mut(place)
    }

    #[inline(never)]
    fn fade(&mut self, halvings: u32) {
        let faded =
            |value: i16| value - ((i32::from(value) + (1 << halvings >> 1)) >> halvings) as i16;
        for trace in self.iter_mut().take_while(|trace| trace.key() != 0) {
            (trace.weight, trace.phase, trace.age) = (
                faded(trace.weight),
                [faded(trace.phase[0]), faded(trace.phase[1])],
                trace.age.saturating_add(1),
            );
        }
    }
}
