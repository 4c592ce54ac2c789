//! Keeps the best few of many.

use super::Sieve;
use crate::{ItemId, heap};

/// A list this short is kept in order, worst first, which mispredicts fewer branches than a heap. A
/// chip has no predictor to please.
const SHORT: usize = 32;

/// An id with the score that ranked it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Scored<Id> {
    /// The person or item.
    pub id: Id,
    /// Higher is better.
    pub score: f32,
}

/// Keeps the best of what it is offered: highest score first, then lowest id.
///
/// ```
/// use picorec::rank::{Scored, Top};
///
/// let mut places = [Scored::default(); 2];
/// let mut top = Top::new(&mut places);
/// for (id, score) in [(0, 1.0), (1, 3.0), (2, 1.0)] {
///     top.offer(id, score);
/// }
/// assert_eq!(top.finish(), [Scored { id: 1, score: 3.0 }, Scored { id: 0, score: 1.0 }]);
/// ```
#[derive(Debug)]
pub struct Top<'a, Id> {
    places: &'a mut [Scored<Id>],
    len: usize,
    lowest: i32,
}

/// An integer that sorts as the score does. Until the end a list holds keys in place of scores, so
/// that keeping it takes no float operation.
#[inline(always)]
pub(crate) fn key(score: f32) -> i32 {
    flip_negative(score.to_bits() as i32)
}

#[inline(always)]
pub(crate) fn score_of(key: i32) -> f32 {
    f32::from_bits(flip_negative(key) as u32)
}

#[inline(always)]
fn flip_negative(bits: i32) -> i32 {
    if bits < 0 { i32::MIN.wrapping_sub(bits) } else { bits }
}

#[inline(always)]
fn held_key<Id>(place: &Scored<Id>) -> i32 {
    place.score.to_bits() as i32
}

#[inline(always)]
fn before<Id: Ord>(first: &Scored<Id>, second: &Scored<Id>) -> bool {
    held_key(first) > held_key(second)
        || (held_key(first) == held_key(second) && first.id < second.id)
}

impl<'a, Id: Copy + Ord> Top<'a, Id> {
    /// An empty list that is at most as long as `places`.
    pub fn new(places: &'a mut [Scored<Id>]) -> Self {
        Self { places, len: 0, lowest: key(f32::NEG_INFINITY) }
    }

    /// Whether a score could enter the list. Ask before any costly check of a candidate.
    #[inline]
    pub fn admits(&self, score: f32) -> bool {
        (self.lowest..=key(f32::INFINITY)).contains(&key(score))
    }

    /// Offers a candidate. NaN never enters.
    #[inline]
    pub fn offer(&mut self, id: Id, score: f32) {
        if self.admits(score) {
            self.enter(id, key(score));
        }
    }

    /// Goes on with the first `len` of the places, under new scores.
    pub(crate) fn rescored(
        places: &'a mut [Scored<Id>],
        len: usize,
        score: impl Fn(f32) -> f32,
    ) -> Self {
        let mut top = Self::new(places);
        for at in 0..len {
            if let Some(&old) = top.places.get(at) {
                top.offer(old.id, score(old.score));
            }
        }
        top
    }

    /// [`Self::enter`] where at most `cap` of the places may be `is_kin`, as `id` is.
    pub(crate) fn enter_capped(
        &mut self,
        id: Id,
        key: i32,
        cap: usize,
        is_kin: impl Fn(Id) -> bool,
    ) {
        let (mut kin, mut worst) = (0, None::<&mut Scored<Id>>);
        for place in self.places.iter_mut().take(self.len).filter(|place| is_kin(place.id)) {
            kin += 1;
            if worst.as_deref().is_none_or(|worst| before(worst, place)) {
                worst = Some(place);
            }
        }
        let candidate = Scored { id, score: f32::from_bits(key as u32) };
        if kin < cap {
            self.enter(id, key);
        } else if let Some(worst) = worst.filter(|worst| before(&candidate, worst)) {
            *worst = candidate;
            if self.is_full() {
                self.put_worst_first();
                self.lowest = self.places.first().map_or(i32::MAX, held_key);
            }
        }
    }

    #[inline(always)]
    fn is_short(&self) -> bool {
        crate::IS_HOST && (1..=SHORT).contains(&self.places.len())
    }

    #[inline(always)]
    fn put_worst_first(&mut self) {
        if !self.is_short() {
            return heap::build(self.places, &before);
        }
        for start in (0..self.places.len()).rev() {
            heap::slide(self.places.get_mut(start..).unwrap_or_default(), &before);
        }
    }

    pub(crate) fn capacity(&self) -> usize {
        self.places.len()
    }

    pub(crate) fn is_full(&self) -> bool {
        self.len >= self.places.len()
    }

    pub(crate) fn clear(&mut self) {
        (self.len, self.lowest) = (0, key(f32::NEG_INFINITY));
    }

    /// No lower key can enter.
    #[inline(always)]
    pub(crate) fn lowest_key(&self) -> i32 {
        self.lowest
    }

    #[inline(never)]
    pub(crate) fn enter(&mut self, id: Id, key: i32) {
        let candidate = Scored { id, score: f32::from_bits(key as u32) };
        if let Some(free) = self.places.get_mut(self.len) {
            *free = candidate;
            self.len += 1;
            if self.len < self.places.len() {
                return;
            }
            self.put_worst_first();
        } else if let Some(worst) =
            self.places.first_mut().filter(|worst| before(&candidate, worst))
        {
            *worst = candidate;
            if self.is_short() {
                heap::slide(self.places, &before);
            } else {
                heap::sift_down(self.places, 0, &before);
            }
        }
        self.lowest = self.places.first().map_or(i32::MAX, held_key);
    }

    /// The list, best first. It is short when too few were offered.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn finish(mut self) -> &'a [Scored<Id>] {
        let len = self.sort_with(score_of);
        self.places.get(..len).unwrap_or_default()
    }

    /// Leaves the list at the start of the places, and returns its length. Nothing may enter after.
    pub(crate) fn sort_with(&mut self, score: impl Fn(i32) -> f32) -> usize {
        let is_in_order = self.is_short() && self.is_full();
        let list = self.places.get_mut(..self.len).unwrap_or_default();
        if is_in_order {
            list.reverse()
        } else {
            heap::sort(list, &before)
        }
        list.iter_mut().for_each(|place| place.score = score(held_key(place)));
        list.len()
    }
}

impl Top<'_, ItemId> {
    /// [`Self::offer`] through a sieve.
    #[inline(always)]
    pub(crate) fn sift(&mut self, sieve: &(impl Sieve + ?Sized), item: ItemId, score: f32) {
        if self.admits(score) {
            sieve.enter(self, item, key(score));
        }
    }
}

/// Runs a selection that fills borrowed places, and returns its list by value.
pub(crate) fn owned<Id: Copy + Default, const N: usize>(
    select: impl FnOnce(&mut [Scored<Id>]) -> usize,
) -> heapless::Vec<Scored<Id>, N> {
    let mut list = heapless::Vec::from_array([Scored::default(); N]);
    let len = select(&mut list);
    list.truncate(len);
    list
}
