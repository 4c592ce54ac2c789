//! Learning on the device: a fixed-size history for each person, and lists from it.
//!
//! [`Profiles`] lives in RAM. A [`Journal`] keeps it in flash through power cuts, and a
//! [`Console`] lets a person type at both.
//!
//! ```
//! use picorec::profile::{Event, Profiles, Size};
//! use picorec::{ItemId, Model, model::Names};
//!
//! let model = Model { item_names: Names { ends: &[5, 8], text: b"lattetea" }, ..Model::default() };
//! const SIZE: Size = Size { people: 8, history: 8, crowd: 16 };
//! let mut memory = [0.0; SIZE.memory(0)];
//! let mut profiles = Profiles::new(&model, SIZE, &mut memory)?;
//! profiles.observe(3, ItemId(1), Event::Chose, None)?;
//! assert_eq!(profiles.recommend(3, None, &mut [Default::default()])?[0].id, ItemId(1));
//! # Ok::<(), picorec::profile::ProfileError>(())
//! ```

mod blend;
mod console;
mod error;
mod event;
mod journal;
mod key;
mod lists;
mod size;
mod slots;
mod taste;
mod trace;

pub use console::{Console, Request};
pub use error::ProfileError;
pub use event::Event;
pub use journal::{Found, Journal};
pub use size::Size;

use zerocopy::{FromBytes, FromZeros, IntoBytes};

use crate::slices::{row, row_mut};
use crate::{ItemId, Model};
use blend::{Blend, Outlook};
use event::{Deed, stamp};
use key::Key;
use trace::{ABSENT, Table, Trace, UNIT};

/// Whether what is in a person's history comes up again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Repeats {
    /// As for drinks.
    Allow,
    /// As for books.
    LeaveOut,
    /// For this many seconds after an item's last event. With no clock, until the next event.
    RestSeconds(u32),
    /// For this visit and this many more, up to 255. With no clock, each event is a visit.
    RestVisits(u8),
}

/// Everyone's history, over a model.
///
/// A time is in seconds since a midnight on the local clock, such as Unix time plus the zone's offset.
#[derive(Debug)]
pub struct Profiles<'a> {
    /// It starts as `LeaveOut` for a model of ratings, and otherwise as `Allow`.
    pub repeats: Repeats,
    model: &'a Model<'a>,
    /// Chosen at the start, so that firmware links only the one that it uses.
    lister: lists::Lister,
    size: Size,
    blend: &'a mut Blend,
    /// A table to each person.
    people: &'a mut [Trace],
    crowd: &'a mut [Trace],
    /// Each person's folded row, kept until their history changes.
    tastes: &'a mut [f32],
    scratch: &'a mut [f32],
    /// That of the last list, as that person's choice often comes next.
    outlook: Outlook,
}

/// What a profile holds of one item.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Memory {
    /// `None` if this model lacks it. It is kept for a model that has it again.
    pub item: Option<ItemId>,
    /// Choices less skips, faded by a 128th at each later visit.
    pub weight: f32,
    /// The latest rating, to a 200th of the scale.
    pub rating: Option<f32>,
}

impl<'a> Profiles<'a> {
    /// Empty profiles.
    pub fn new(
        model: &'a Model<'a>,
        size: Size,
        memory: &'a mut [f32],
    ) -> Result<Self, ProfileError> {
        let has_rows = model.predictor.items.biases.len() + model.int8.count() > 0;
        Self::with(model, size, memory, if has_rows { lists::by_factors } else { lists::by_habits })
    }

    /// [`Self::new`] for an int8 model alone, which links less code.
    pub fn int8(
        model: &'a Model<'a>,
        size: Size,
        memory: &'a mut [f32],
    ) -> Result<Self, ProfileError> {
        model.int8_recommender().ok_or(ProfileError::Model)?;
        Self::with(model, size, memory, lists::by_int8)
    }

    fn with(
        model: &'a Model<'a>,
        size: Size,
        memory: &'a mut [f32],
        lister: lists::Lister,
    ) -> Result<Self, ProfileError> {
        if model.nearest.count() > 0 || model.algorithm.similarity().is_some() {
            return Err(ProfileError::Model);
        }
        let rank = model.predictor.rank;
        let fits = model.item_count() < ABSENT as usize;
        let memory =
            memory.get_mut(..size.memory(rank)).filter(|_| fits).ok_or(ProfileError::Capacity)?;
        memory.fill(0.0);
        let cut = |memory: &'a mut [f32]| {
            let (tastes, rest) = memory.split_at_mut_checked(size.people * (rank + 2))?;
            let (scratch, rest) = rest.split_at_mut_checked(Model::newcomer_memory(rank))?;
            let (blend, traces) = rest.as_mut_bytes().split_at_mut_checked(size_of::<Blend>())?;
            Some((
                tastes,
                scratch,
                Blend::mut_from_bytes(blend).ok()?,
                <[Trace]>::mut_from_bytes(traces).ok()?,
            ))
        };
        let (tastes, scratch, blend, traces) = cut(memory).ok_or(ProfileError::Capacity)?;
        let (crowd, people) =
            traces.split_at_mut_checked(size.crowd).ok_or(ProfileError::Capacity)?;
        let repeats = if model.learns_from_ratings() { Repeats::LeaveOut } else { Repeats::Allow };
        Ok(Self {
            repeats,
            model,
            lister,
            size,
            blend,
            people,
            crowd,
            tastes,
            scratch,
            outlook: Outlook::default(),
        })
    }

    /// Learns from an event, in RAM alone. [`Journal::observe`] keeps it in flash as well.
    pub fn observe(
        &mut self,
        person: usize,
        item: ItemId,
        event: Event,
        time: Option<u32>,
    ) -> Result<(), ProfileError> {
        self.apply(&self.deed(person, item, event, time)?, item.index() as u32);
        Ok(())
    }

    /// Forgets a person, in RAM alone. What was learned of everyone is worked out again without them.
    pub fn erase(&mut self, person: usize) -> Result<(), ProfileError> {
        self.check(person)?;
        row_mut(self.people, person, self.size.history).zero();
        self.forget_what_was_derived();
        for trace in self.people.iter().filter(|trace| trace.weight > 0 && trace.stars == 0) {
            join_crowd(self.crowd, self.blend, trace.key(), trace.tag(), trace.usual_phase());
        }
        Ok(())
    }

    #[inline(never)]
    fn forget_what_was_derived(&mut self) {
        self.crowd.zero();
        self.blend.zero();
        self.tastes.fill(0.0);
        self.scratch.fill(0.0);
        self.outlook.person = None;
    }

    /// What a profile holds, in no useful order.
    pub fn history(&self, person: usize) -> Result<impl Iterator<Item = Memory>, ProfileError> {
        self.check(person)?;
        Ok(self.table(person).iter().map(|trace| Memory {
            item: trace.item(),
            weight: f32::from(trace.weight) / f32::from(UNIT),
            rating: (trace.stars > 0).then(|| taste::Span::of(self.model).rating(trace.stars)),
        }))
    }

    /// The model underneath.
    pub fn model(&self) -> &'a Model<'a> {
        self.model
    }

    fn check(&self, person: usize) -> Result<(), ProfileError> {
        if person < self.size.people { Ok(()) } else { Err(ProfileError::Person) }
    }

    #[inline]
    fn table(&self, person: usize) -> &[Trace] {
        row(self.people, person, self.size.history).used()
    }

    #[inline(never)]
    fn deed(
        &self,
        person: usize,
        item: ItemId,
        event: Event,
        time: Option<u32>,
    ) -> Result<Deed, ProfileError> {
        self.check(person)?;
        (item.index() < self.model.item_count()).then_some(()).ok_or(ProfileError::Item)?;
        let code = match event {
            Event::Chose => Deed::CHOSE,
            Event::Skipped => Deed::SKIPPED,
            Event::Rated(rating) => {
                taste::Span::of(self.model).stars(rating).ok_or(ProfileError::Rating)?
            }
        };
        Ok(Deed { person, key: self.model.key(item), code, stamp: stamp(time) })
    }

    /// `tag` is the deed's item in this model.
    #[inline(never)]
    fn apply(&mut self, &Deed { person, key, code, stamp }: &Deed, tag: u32) {
        let (own, crowd) = (row_mut(self.people, person, self.size.history), &mut *self.crowd);
        let outlook = &mut self.outlook;
        if (outlook.person, outlook.stamp) != (Some(person), stamp) {
            outlook.update(person, self.blend, own.used(), crowd.used(), stamp);
        }
        outlook.person = None;
        let known = own.find(key);
        let before = known.map_or(0, |trace| trace.weight);
        if code == Deed::CHOSE {
            self.blend.learn(outlook, known, crowd.find(key));
            // Counting only first choices keeps one regular from speaking for everyone.
            if before <= 0 {
                join_crowd(crowd, self.blend, key, tag, outlook.now);
            }
        }
        if outlook.is_new_visit || before.unsigned_abs() > NEARLY_FULL {
            own.fade(OWN_FADE);
        }
        let Some(trace) = own.entry(key, tag) else { return };
        (trace.stamp, trace.age) = (stamp, 0);
        match code {
            Deed::CHOSE => trace.add(UNIT, outlook.now),
            Deed::SKIPPED => trace.add(-UNIT / 2, [0; 2]),
            stars => {
                (trace.stars, trace.weight) =
                    (stars, (i16::from(stars) - i16::from(Deed::MID_SCALE)) * 5 / 4)
            }
        }
        row_mut(self.tastes, person, self.model.predictor.rank + 2).fill(0.0);
    }

    /// Finds each trace's item in the model, after loading.
    fn link(&mut self) {
        for trace in self.people.iter_mut().chain(&mut *self.crowd).filter(|trace| trace.key() != 0)
        {
            trace.set_tag(ABSENT);
        }
        for item in 0..self.model.item_count() {
            let key = self.model.key(ItemId::at(item));
            for owner in 0..self.size.people + 1 {
                self.table_mut(owner)
                    .find_mut(key)
                    .into_iter()
                    .for_each(|trace| trace.set_tag(item as u32));
            }
        }
    }

    /// Past the last person comes the crowd.
    #[inline(never)]
    fn table_mut(&mut self, owner: usize) -> &mut [Trace] {
        if owner < self.size.people {
            row_mut(self.people, owner, self.size.history)
        } else {
            self.crowd
        }
    }
}

/// A profile loses a 128th at each visit, and the crowd a 16th at each turnover.
const OWN_FADE: u32 = 7;
const CROWD_FADE: u32 = 4;
const NEARLY_FULL: u16 = (i16::MAX - 2 * UNIT) as u16;

/// The crowd fades once for as many additions as it has room for, so a larger one remembers longer.
#[inline(never)]
fn join_crowd(crowd: &mut [Trace], blend: &mut Blend, key: Key, tag: u32, phase: trace::Phase) {
    blend.additions = blend.additions.wrapping_add(1);
    if blend.additions as usize >= crowd.len().max(32)
        || crowd.find(key).is_some_and(|trace| trace.weight.unsigned_abs() > NEARLY_FULL)
    {
        blend.additions = 0;
        crowd.fade(CROWD_FADE);
    }
    if let Some(trace) = crowd.entry(key, tag) {
        trace.add(UNIT, phase);
        trace.age = 0;
    }
}
