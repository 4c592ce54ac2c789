//! Profiles in the caller's flash.

use core::ffi::{c_int, c_void};

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use picorec::profile::{Found, Journal};

use crate::pointers::one;
use crate::profiles::{Handle, state};
use crate::status::{Status, status};

/// A region of NOR flash that picorec has to itself. Offsets are from its start, and each function
/// returns 0 when it has succeeded. None may call picorec.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Flash {
    /// Passed to each function.
    pub context: *mut c_void,
    /// An even number of pages.
    pub bytes: u32,
    /// The smallest part that can be erased.
    pub page_bytes: u32,
    /// Reads 16 aligned bytes.
    pub read: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            offset: u32,
            data: *mut c_void,
            bytes: u32,
        ) -> c_int,
    >,
    /// Writes 16 aligned bytes that are erased.
    pub write: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            offset: u32,
            data: *const c_void,
            bytes: u32,
        ) -> c_int,
    >,
    /// Sets whole pages to 0xFF.
    pub erase: Option<unsafe extern "C" fn(context: *mut c_void, offset: u32, bytes: u32) -> c_int>,
}

impl Flash {
    fn checked(self) -> Result<Self, Status> {
        self.read.and(self.write).and(self.erase).ok_or(Status::PicorecNull)?;
        let is_whole = self.page_bytes.is_multiple_of(16)
            && self.bytes.is_multiple_of(2)
            && (self.bytes / 2).checked_rem(self.page_bytes) == Some(0);
        if is_whole && self.bytes <= 1 << 30 { Ok(self) } else { Err(Status::PicorecOutOfRange) }
    }
}

fn outcome(code: Option<c_int>) -> Result<(), NorFlashErrorKind> {
    if code == Some(0) { Ok(()) } else { Err(NorFlashErrorKind::Other) }
}

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 16;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        // SAFETY: the caller's function, with a buffer of the length that it is told.
        outcome(self.read.map(|read| unsafe {
            read(self.context, offset, bytes.as_mut_ptr().cast(), bytes.len() as u32)
        }))
    }

    fn capacity(&self) -> usize {
        self.bytes as usize
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 16;
    /// A journal erases only whole halves, which `checked` has found to be whole pages.
    const ERASE_SIZE: usize = 16;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        // SAFETY: the caller's function.
        outcome(self.erase.map(|erase| unsafe { erase(self.context, from, to - from) }))
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        // SAFETY: the caller's function, with a buffer of the length that it is told.
        outcome(self.write.map(|write| unsafe {
            write(self.context, offset, bytes.as_ptr().cast(), bytes.len() as u32)
        }))
    }
}

/// Replaces the profiles with those in the flash, which may be blank, and keeps every later event
/// there. `flash` is copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picorec_load(handle: *mut Handle, flash: *const Flash) -> Status {
    status(|| {
        // SAFETY: the caller's promise.
        let (state, flash) = unsafe { (state(handle)?, one(flash)?.checked()?) };
        state.journal = None;
        let (journal, found) = Journal::open(flash, &mut state.profiles)?;
        state.journal = Some(journal);
        if found == Found::Damaged { Err(Status::PicorecDamaged) } else { Ok(()) }
    })
}

/// Replaces what is in the flash with the profiles, and keeps every later event there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picorec_save(handle: *mut Handle, flash: *const Flash) -> Status {
    status(|| {
        // SAFETY: the caller's promise.
        let (state, flash) = unsafe { (state(handle)?, one(flash)?.checked()?) };
        state.journal = None;
        state.journal = Some(Journal::create(flash, &state.profiles)?);
        Ok(())
    })
}
