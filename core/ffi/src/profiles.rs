//! A model and its profiles.

use core::ffi::{CStr, c_char, c_void};

use picorec::profile::{self, Journal, ProfileError, Profiles};
use picorec::{Index, ItemId, Model, image, rank};

use crate::Flash;
use crate::pointers::{carve, filled, many, one, opened, out};
use crate::status::{Status, status};

const MARK: u32 = u32::from_le_bytes(*b"pico");

/// A model and its profiles, inside the caller's memory. One thread may use it at a time.
pub struct Handle {
    _opaque: [u8; 0],
}

#[repr(C)]
pub(crate) struct State {
    mark: u32,
    pub(crate) profiles: Profiles<'static>,
    pub(crate) journal: Option<Journal<Flash>>,
}

pub(crate) unsafe fn state<'a>(handle: *mut Handle) -> Result<&'a mut State, Status> {
    // SAFETY: the caller's promise.
    unsafe { opened(handle.cast(), MARK) }
}

/// How much to remember.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Size {
    /// Profiles, which are numbered from 0.
    pub people: u32,
    /// Items in each profile, from 1 to 4,096.
    pub history: u32,
    /// Items in the summary of everyone, up to 4,096.
    pub crowd: u32,
}

#[repr(u32)]
pub enum Event {
    PicorecChose = 0,
    PicorecSkipped = 1,
    PicorecRated = 2,
}

#[repr(u32)]
pub enum Repeats {
    PicorecAllowRepeats = 0,
    PicorecLeaveOutRepeats = 1,
    PicorecRestSeconds = 2,
    PicorecRestVisits = 3,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Scored {
    pub item: u32,
    /// Roughly the chance that it is the next choice.
    pub score: f32,
}

pub(crate) fn time(seconds: u32) -> Option<u32> {
    (seconds > 0).then_some(seconds)
}

fn item_id(item: u32) -> ItemId {
    ItemId(Index::try_from(u64::from(item)).unwrap_or(Index::MAX))
}

type Constructor = fn(
    &'static Model<'static>,
    profile::Size,
    &'static mut [f32],
) -> Result<Profiles<'static>, ProfileError>;

unsafe fn open(
    image: *const c_void,
    image_bytes: usize,
    size: Size,
    memory: *mut c_void,
    bytes: usize,
    handle: *mut *mut Handle,
    new: Constructor,
) -> Status {
    // What PICOREC_BYTES allows for.
    const { assert!(size_of::<State>() + size_of::<Model>() <= 112 * size_of::<usize>() + 148) };
    // SAFETY: the caller's promise, which for the image and the memory lasts as long as the handle.
    status(|| unsafe {
        let handle = out(handle)?.write(core::ptr::null_mut());
        let (state, rest) = carve::<State>(memory, bytes)?;
        state.as_mut_ptr().cast::<u32>().write(0);
        let (model, words) = carve::<Model>(rest.as_mut_ptr().cast(), size_of_val(rest))?;
        let model = model.write(image::open(many(image.cast(), image_bytes)?)?);
        let size = profile::Size {
            people: size.people as usize,
            history: size.history as usize,
            crowd: size.crowd as usize,
        };
        *handle = core::ptr::from_mut(state.write(State {
            mark: MARK,
            profiles: new(model, size, words)?,
            journal: None,
        }))
        .cast();
        Ok(())
    })
}

/// Checks an image, and makes empty profiles over it in `memory`, which has PICOREC_BYTES. Both must
/// stay where they are for as long as the handle is used. There is nothing to close.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picorec_open(
    image: *const c_void,
    image_bytes: usize,
    size: Size,
    memory: *mut c_void,
    memory_bytes: usize,
    handle: *mut *mut Handle,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe { open(image, image_bytes, size, memory, memory_bytes, handle, Profiles::new) }
}

/// picorec_open for an int8 image alone, which links less code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picorec_open_int8(
    image: *const c_void,
    image_bytes: usize,
    size: Size,
    memory: *mut c_void,
    memory_bytes: usize,
    handle: *mut *mut Handle,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe { open(image, image_bytes, size, memory, memory_bytes, handle, Profiles::int8) }
}

/// Items are numbered from 0 to below this count. The numbers change when the model does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picorec_item_count(handle: *mut Handle, count: *mut u32) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        out(count)?.write(state(handle)?.profiles.model().item_count() as u32);
        Ok(())
    })
}

/// Finds an item by its id in the training data.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picorec_find_item(
    handle: *mut Handle,
    name: *const c_char,
    item: *mut u32,
) -> Status {
    // SAFETY: the caller's promise, which includes that the name ends.
    status(|| unsafe {
        one(name)?;
        let found = state(handle)?.profiles.model().find_item(CStr::from_ptr(name).to_bytes());
        out(item)?.write(found.ok_or(Status::PicorecNoSuchItem)?.index() as u32);
        Ok(())
    })
}

/// Writes an item's id in the training data, as UTF-8 with a zero after it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picorec_item_name(
    handle: *mut Handle,
    item: u32,
    name: *mut c_char,
    name_bytes: usize,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let (mut digits, buffer) = ([0; 5], filled(name.cast::<u8>(), name_bytes, 0)?);
        let name = state(handle)?
            .profiles
            .model()
            .spell_item(item_id(item), &mut digits)
            .ok_or(Status::PicorecNoSuchItem)?;
        (name.len() < buffer.len()).then_some(()).ok_or(Status::PicorecTooSmall)?;
        buffer.iter_mut().zip(name).for_each(|(to, from)| *to = *from);
        Ok(())
    })
}

/// Says whether items in a person's history are listed. `repeats` is a picorec_repeats, and
/// `amount` is the seconds or the visits, up to 255, of a rest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picorec_set_repeats(
    handle: *mut Handle,
    repeats: u32,
    amount: u32,
) -> Status {
    status(|| {
        // SAFETY: the caller's promise.
        unsafe { state(handle) }?.profiles.repeats = match (repeats, u8::try_from(amount)) {
            (0, _) => profile::Repeats::Allow,
            (1, _) => profile::Repeats::LeaveOut,
            (2, _) => profile::Repeats::RestSeconds(amount),
            (3, Ok(visits)) => profile::Repeats::RestVisits(visits),
            _ => return Err(Status::PicorecOutOfRange),
        };
        Ok(())
    })
}

/// Learns from a picorec_event. Only PICOREC_RATED uses `rating`. `seconds` is on the local clock,
/// or PICOREC_NO_TIME. After a load or a save, the event is in the flash when this returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picorec_observe(
    handle: *mut Handle,
    person: u32,
    item: u32,
    event: u32,
    rating: f32,
    seconds: u32,
) -> Status {
    status(|| {
        // SAFETY: the caller's promise.
        let State { profiles, journal, .. } = unsafe { state(handle) }?;
        let events =
            [profile::Event::Chose, profile::Event::Skipped, profile::Event::Rated(rating)];
        let event = *events.get(event as usize).ok_or(Status::PicorecOutOfRange)?;
        Ok(match journal {
            Some(journal) => {
                journal.observe(profiles, person as usize, item_id(item), event, time(seconds))
            }
            None => profiles.observe(person as usize, item_id(item), event, time(seconds)),
        }?)
    })
}

/// Forgets a person. After a load or a save, they are gone from the flash too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picorec_erase(handle: *mut Handle, person: u32) -> Status {
    status(|| {
        // SAFETY: the caller's promise.
        let State { profiles, journal, .. } = unsafe { state(handle) }?;
        Ok(match journal {
            Some(journal) => journal.erase(profiles, person as usize),
            None => profiles.erase(person as usize),
        }?)
    })
}

/// Writes up to `length` items for a person, best first, and how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picorec_recommend(
    handle: *mut Handle,
    person: u32,
    seconds: u32,
    list: *mut Scored,
    length: usize,
    count: *mut usize,
) -> Status {
    type Place = rank::Scored<ItemId>;
    const {
        assert!(
            size_of::<Place>() == size_of::<Scored>()
                && align_of::<Place>() == align_of::<Scored>()
        )
    };
    // SAFETY: the caller's promise. The list is chosen in its own memory, which has the size and the
    // alignment for that, and each place is then read before it is written in C's layout.
    status(|| unsafe {
        let (count, places) =
            (out(count)?, filled(list.cast::<Place>(), length, Place::default())?);
        let len = state(handle)?.profiles.recommend(person as usize, time(seconds), places)?.len();
        for at in 0..*count.write(len) {
            let Place { id, score } = list.add(at).cast::<Place>().read();
            list.add(at).write(Scored { item: id.index() as u32, score });
        }
        Ok(())
    })
}

/// Writes the rating that the model expects, given a person's history. For a model of events it is
/// from 0 to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picorec_predict(
    handle: *mut Handle,
    person: u32,
    item: u32,
    rating: *mut f32,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        out(rating)?.write(state(handle)?.profiles.predict(person as usize, item_id(item))?.rating);
        Ok(())
    })
}
