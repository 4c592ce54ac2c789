//! Profiles in NOR flash. `docs/journal.md` specifies the bytes.
//!
//! One half of the flash holds a snapshot and the events since. When it is full, a new snapshot
//! goes into the other half, and counts from the moment that its header is written.

use embedded_storage::nor_flash::NorFlash;
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes, transmute};

use super::blend::Blend;
use super::slots::{Banks, Payload, SLOT, Slot};
use super::trace::{Table, Trace};
use super::{Deed, Event, ProfileError, Profiles, Size};
use crate::ItemId;

const MAGIC: [u8; 3] = *b"PRJ";
const VERSION: u8 = 1;
/// The owner of the crowd's traces. People are numbered below it.
const CROWD: u32 = 0xFFFF;

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
struct Header {
    magic: [u8; 3],
    version: u8,
    generation: u32,
    traces: u32,
}

#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
struct Record {
    key_low: u32,
    key_high: u8,
    code: u8,
    person: u16,
    stamp: u32,
}

/// What was in the flash, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Found {
    /// No journal.
    Nothing,
    /// Every event that was acknowledged.
    Everything,
    /// The same, after putting a flipped bit right.
    Repaired,
    /// Damage beyond repair. The profiles hold what could be read, and the next event makes that final.
    Damaged,
}

/// Keeps [`Profiles`] in a flash of two or more pages, all of which it uses.
#[derive(Debug)]
pub struct Journal<Flash> {
    banks: Banks<Flash>,
    bank: bool,
    generation: u32,
    /// Past the end when the next event needs a new snapshot first.
    next_slot: u32,
    /// Whether the other bank has been erased since the power came on. A cut erase can look done.
    is_spare_erased: bool,
}

/// The header's slot and the snapshot's.
const fn slots_before_events(traces: usize) -> usize {
    1 + (traces * size_of::<Trace>() + size_of::<Blend>()).div_ceil(size_of::<Payload>())
}

impl Size {
    /// The fewest bytes that a [`Journal`] needs. Each half of them is to be whole pages.
    pub const fn flash(&self) -> usize {
        if !self.is_possible() || self.traces() > 1 << 24 {
            return usize::MAX;
        }
        // Events get at least a quarter as much room as a snapshot.
        slots_before_events(self.traces()) * (2 * SLOT + SLOT / 2)
    }
}

impl<Flash: NorFlash> Journal<Flash> {
    /// Replaces what is in `profiles` with what is in the flash.
    #[inline(never)]
    pub fn open(flash: Flash, profiles: &mut Profiles<'_>) -> Result<(Self, Found), ProfileError> {
        let (mut journal, header) = Self::locate(flash, profiles)?;
        profiles.clear();
        let found = match header {
            Some((header, found)) => {
                journal.load(&header, profiles).inspect_err(|_| profiles.clear())?.max(found)
            }
            None if journal.holds(false, true)? || journal.holds(true, true)? => Found::Damaged,
            None => Found::Nothing,
        };
        profiles.link();
        if found > Found::Everything {
            journal.next_slot = u32::MAX;
        }
        // Finishes an erasure that the power cut short.
        if header.is_some() && found != Found::Damaged && journal.holds(!journal.bank, false)? {
            journal.erase_spare()?;
        }
        Ok((journal, found))
    }

    /// Replaces what is in the flash with what is in `profiles`.
    pub fn create(flash: Flash, profiles: &Profiles<'_>) -> Result<Self, ProfileError> {
        let (mut journal, _) = Self::locate(flash, profiles)?;
        journal.snapshot(profiles).map(|()| journal)
    }

    /// [`Profiles::observe`]. Once this returns `Ok`, no power cut loses the event.
    #[inline(never)]
    pub fn observe(
        &mut self,
        profiles: &mut Profiles<'_>,
        person: usize,
        item: ItemId,
        event: Event,
        time: Option<u32>,
    ) -> Result<(), ProfileError> {
        let deed = profiles.deed(person, item, event, time)?;
        if self.next_slot >= self.banks.slots {
            self.snapshot(profiles)?;
        }
        let record = Record {
            key_low: deed.key as u32,
            key_high: (deed.key >> 32) as u8,
            code: deed.code,
            person: person as u16,
            stamp: deed.stamp,
        };
        // Nothing ever follows a slot that may be torn, so a spoiled slot before a sound one is damage.
        let slot = core::mem::replace(&mut self.next_slot, u32::MAX);
        self.banks.write(self.bank, slot, &transmute!(record))?;
        self.next_slot = slot + 1;
        profiles.apply(&deed, item.index() as u32);
        Ok(())
    }

    /// [`Profiles::erase`]. Once this returns `Ok`, nothing of the person is left in the flash.
    pub fn erase(
        &mut self,
        profiles: &mut Profiles<'_>,
        person: usize,
    ) -> Result<(), ProfileError> {
        profiles.erase(person)?;
        self.snapshot(profiles)
    }

    /// Gives the flash back.
    pub fn close(self) -> Flash {
        self.banks.flash
    }

    /// Finds the newer of the two headers.
    fn locate(
        flash: Flash,
        profiles: &Profiles<'_>,
    ) -> Result<(Self, Option<(Header, Found)>), ProfileError> {
        let banks = Banks::new(flash);
        if 2 * SLOT * (banks.slots as usize) < profiles.size.flash()
            || profiles.size.people > CROWD as usize
        {
            return Err(ProfileError::Capacity);
        }
        let (mut journal, mut newest) = (
            Self { banks, bank: true, generation: 0, next_slot: u32::MAX, is_spare_erased: false },
            None,
        );
        for bank in [false, true] {
            let Slot::Sound { payload, is_repaired } = journal.banks.read(bank, 0)? else {
                continue;
            };
            let header: Header = transmute!(payload);
            if header.magic == MAGIC && header.version != VERSION {
                return Err(ProfileError::Version);
            }
            let lead = header.generation.wrapping_sub(journal.generation) as i32;
            if header.magic == MAGIC && (newest.is_none() || lead > 0) {
                (journal.bank, journal.generation) = (bank, header.generation);
                newest =
                    Some((header, if is_repaired { Found::Repaired } else { Found::Everything }));
            }
        }
        Ok((journal, newest))
    }

    /// Whether a bank holds anything at all or, if `data`, more than the snapshot of a new device.
    #[inline(never)]
    fn holds(&mut self, bank: bool, data: bool) -> Result<bool, ProfileError> {
        for slot in if data { slots_before_events(0) as u32 } else { 0 }..self.banks.slots {
            match self.banks.read(bank, slot)? {
                Slot::Blank => {}
                Slot::Spoiled if data => {}
                _ => return Ok(true),
            }
        }
        Ok(false)
    }

    fn load(
        &mut self,
        header: &Header,
        profiles: &mut Profiles<'_>,
    ) -> Result<Found, ProfileError> {
        let (mut found, mut is_cut) = (Found::Everything, false);
        let first_event = slots_before_events(header.traces.min(1 << 24) as usize);
        let (mut trace, mut position) = (Trace::new_zeroed(), 0);
        for slot in 1..self.banks.slots {
            let (content, is_snapshot) =
                (self.banks.read(self.bank, slot)?, (slot as usize) < first_event);
            let Slot::Sound { payload, is_repaired } = content else {
                found = if is_snapshot { Found::Damaged } else { found };
                self.next_slot = if content == Slot::Spoiled {
                    u32::MAX
                } else if is_cut {
                    self.next_slot
                } else {
                    slot
                };
                is_cut = true;
                continue;
            };
            found = found.max(if is_cut {
                Found::Damaged
            } else if is_repaired {
                Found::Repaired
            } else {
                found
            });
            if !is_snapshot {
                let Record { key_low, key_high, code, person, stamp } = transmute!(payload);
                let key = u64::from(key_high) << 32 | u64::from(key_low);
                profiles.check(person.into()).map_err(|_| ProfileError::Capacity)?;
                match (key, code) {
                    (1.., 1..=Deed::SKIPPED) => {
                        profiles.apply(&Deed { person: person.into(), key, code, stamp }, 0)
                    }
                    _ => found = Found::Damaged,
                }
                continue;
            }
            // The snapshot is one run of bytes, which means nothing after a gap.
            for byte in payload.into_iter().filter(|_| !is_cut) {
                let in_trace = position - size_of::<Blend>().min(position);
                let place = profiles
                    .blend
                    .as_mut_bytes()
                    .get_mut(position)
                    .or(trace.as_mut_bytes().get_mut(in_trace));
                place.into_iter().for_each(|place| *place = byte);
                position += 1;
                if in_trace + 1 == size_of::<Trace>() {
                    profiles.restore(&trace)?;
                    position = size_of::<Blend>();
                }
            }
        }
        Ok(if profiles.blend.keep_if_sound() { found } else { Found::Damaged })
    }

    #[inline(never)]
    fn snapshot(&mut self, profiles: &Profiles<'_>) -> Result<(), ProfileError> {
        self.next_slot = u32::MAX;
        if !self.is_spare_erased {
            self.erase_spare()?;
        }
        self.is_spare_erased = false;
        let (bank, mut payload, mut filled, mut slot) = (!self.bank, Payload::default(), 0, 1);
        let put: &mut dyn FnMut(&[u8]) -> Result<(), ProfileError> = &mut |bytes| {
            for &byte in bytes {
                payload[filled % size_of::<Payload>()] = byte;
                filled += 1;
                if filled == size_of::<Payload>() {
                    self.banks.write(bank, slot, &payload)?;
                    (filled, slot) = (0, slot + 1);
                }
            }
            Ok(())
        };
        // Hidden from the compiler, which would write it out three times.
        let put = core::hint::black_box(put);
        put(profiles.blend.as_bytes())?;
        let mut traces = 0;
        for owner in 0..profiles.size.people + 1 {
            let is_person = owner < profiles.size.people;
            for &(mut trace) in
                if is_person { profiles.table(owner) } else { profiles.crowd.used() }
            {
                trace.set_tag(if is_person { owner as u32 } else { CROWD });
                put(trace.as_bytes())?;
                traces += 1;
            }
        }
        put(&[0; size_of::<Payload>() - 1])?;

        let generation = self.generation.wrapping_add(1);
        self.banks.write(
            bank,
            0,
            &transmute!(Header { magic: MAGIC, version: VERSION, generation, traces }),
        )?;
        (self.bank, self.generation) = (bank, generation);
        self.erase_spare()?;
        self.next_slot = slot;
        Ok(())
    }

    #[inline(never)]
    fn erase_spare(&mut self) -> Result<(), ProfileError> {
        self.banks.erase(!self.bank)?;
        self.is_spare_erased = true;
        Ok(())
    }
}

impl Profiles<'_> {
    #[inline(never)]
    fn clear(&mut self) {
        self.people.zero();
        self.forget_what_was_derived();
    }

    /// A history that is shorter than it was keeps the strongest. Fewer people would lose someone.
    fn restore(&mut self, stored: &Trace) -> Result<(), ProfileError> {
        if stored.tag() != CROWD {
            self.check(stored.tag() as usize).map_err(|_| ProfileError::Capacity)?;
        } else if stored.weight < 0 {
            // The crowd counts only choices, and scores are divided by its total.
            return Ok(());
        }
        let table = self.table_mut(stored.tag() as usize);
        let is_weaker = |trace: &Trace| {
            trace.key() == 0 || trace.weight.unsigned_abs() < stored.weight.unsigned_abs()
        };
        if stored.key() != 0
            && table.iter().any(is_weaker)
            && let Some(trace) = table.entry(stored.key(), 0)
        {
            *trace = *stored;
        }
        Ok(())
    }
}
