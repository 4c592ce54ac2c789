//! Lists under rules, with diversity and exploration.

use core::ffi::c_void;

use picorec::model;
use picorec::rank::{ItemSet, Rules, Scored};

use crate::pointers::{filled, one, optional, out};
use crate::profiles::{Handle, state, time};
use crate::status::{Status, status};

/// What to do to a list. All zero does nothing. In a set, item i is bit i % 8 of byte i / 8.
#[repr(C)]
pub struct Shaping {
    /// Unless it is null, only these items are listed.
    pub allow: *const u8,
    pub allow_bytes: usize,
    /// These are never listed.
    pub deny: *const u8,
    pub deny_bytes: usize,
    /// Each item's group, or 0 for none.
    pub groups: *const u16,
    pub group_count: usize,
    /// The most items from one group.
    pub cap: u32,
    /// From 0 to 1: how much score to give up for items that are less alike and less popular.
    pub diversity: f32,
    /// From 0 to 1: the share of the slots that go to random items.
    pub explore: f32,
    /// From 0 to 1: the share of the lists that are random from top to bottom.
    pub holdout: f32,
    /// Give another for each list, such as a count.
    pub seed: u32,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Pick {
    pub item: u32,
    pub score: f32,
    /// The chance that it was going to be in this list.
    pub propensity: f32,
    /// Whether the whole list is random.
    pub is_holdout: bool,
}

/// picorec_recommend with shaping. `scratch` has PICOREC_SHAPING_BYTES.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picorec_recommend_shaped(
    handle: *mut Handle,
    person: u32,
    seconds: u32,
    shaping: *const Shaping,
    scratch: *mut c_void,
    scratch_bytes: usize,
    list: *mut Pick,
    length: usize,
    count: *mut usize,
) -> Status {
    // SAFETY: the caller's promise. The scratch is checked to hold both of its parts.
    status(|| unsafe {
        let &Shaping { cap, diversity, explore, holdout, seed, .. } = one(shaping)?;
        let sets = one(shaping)?;
        let rules = Rules {
            allow: optional(sets.allow, sets.allow_bytes)?.map(ItemSet),
            deny: ItemSet(optional(sets.deny, sets.deny_bytes)?.unwrap_or_default()),
            groups: optional(sets.groups, sets.group_count)?.unwrap_or_default(),
            cap: cap as usize,
        };
        if ![diversity, explore, holdout].iter().all(|share| (0.0..=1.0).contains(share))
            || (cap == 0 && !rules.groups.is_empty())
        {
            return Err(Status::PicorecOutOfRange);
        }
        let shaping = model::Shaping { rules, diversity, explore, holdout };
        let needed = shaping
            .places(length)
            .saturating_mul(size_of::<Scored<picorec::ItemId>>())
            .saturating_add(length.saturating_mul(size_of::<model::Pick>()));
        (needed <= scratch_bytes).then_some(()).ok_or(Status::PicorecTooSmall)?;
        let picks = filled(scratch.cast(), length, model::Pick::default())?;
        let places = filled(
            scratch.cast::<model::Pick>().add(length).cast(),
            shaping.places(length),
            Scored::default(),
        )?;
        let (count, list) = (out(count)?, filled(list, length, Pick::default())?);

        let rng = &mut picorec::seeded(seed.into());
        let picks = state(handle)?.profiles.shaped(
            person as usize,
            time(seconds),
            &shaping,
            rng,
            places,
            picks,
        )?;
        for (to, &model::Pick { id, score, propensity, is_holdout }) in list.iter_mut().zip(picks) {
            *to = Pick { item: id.index() as u32, score, propensity, is_holdout };
        }
        count.write(picks.len());
        Ok(())
    })
}
