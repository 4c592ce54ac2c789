//! From C's pointers to references. Each function's caller promises that a pointer which passes the
//! checks leads to that many values, which nothing else uses for as long as the result lives.

use core::mem::MaybeUninit;

use crate::Status;

fn check<T>(pointer: *const T, len: usize) -> Result<(), Status> {
    if pointer.is_null() {
        Err(Status::PicorecNull)
    } else if !pointer.is_aligned() {
        Err(Status::PicorecMisaligned)
    } else if len > isize::MAX as usize / size_of::<T>() {
        Err(Status::PicorecOutOfRange)
    } else {
        Ok(())
    }
}

pub(crate) unsafe fn one<'a, T>(pointer: *const T) -> Result<&'a T, Status> {
    // SAFETY: checked, and promised.
    check(pointer, 1).map(|()| unsafe { &*pointer })
}

pub(crate) unsafe fn many<'a, T>(pointer: *const T, len: usize) -> Result<&'a [T], Status> {
    // SAFETY: checked, and promised.
    check(pointer, len).map(|()| unsafe { core::slice::from_raw_parts(pointer, len) })
}

/// [`many`], where null with a length of 0 is none.
pub(crate) unsafe fn optional<'a, T>(
    pointer: *const T,
    len: usize,
) -> Result<Option<&'a [T]>, Status> {
    // SAFETY: promised.
    if pointer.is_null() && len == 0 { Ok(None) } else { unsafe { many(pointer, len) }.map(Some) }
}

/// Somewhere to put a result.
pub(crate) unsafe fn out<'a, T>(pointer: *mut T) -> Result<&'a mut MaybeUninit<T>, Status> {
    // SAFETY: checked, and promised. It need not hold a value yet.
    check(pointer, 1).map(|()| unsafe { &mut *pointer.cast() })
}

/// Fills the memory with a value first, as C may have left it uninitialised.
pub(crate) unsafe fn filled<'a, T: Copy>(
    pointer: *mut T,
    len: usize,
    value: T,
) -> Result<&'a mut [T], Status> {
    check(pointer, len)?;
    // SAFETY: checked, and promised. Each value is written before the slice is made.
    unsafe {
        (0..len).for_each(|at| pointer.add(at).write(value));
        Ok(core::slice::from_raw_parts_mut(pointer, len))
    }
}

/// Cuts the caller's memory into a place for a `T` and the words after it.
pub(crate) unsafe fn carve<'a, T>(
    memory: *mut core::ffi::c_void,
    bytes: usize,
) -> Result<(&'a mut MaybeUninit<T>, &'a mut [f32]), Status> {
    let head = memory.cast::<T>();
    check(head, 1)?;
    let words =
        bytes.checked_sub(size_of::<T>()).ok_or(Status::PicorecTooSmall)? / size_of::<f32>();
    // SAFETY: promised, and the two parts do not overlap.
    unsafe { Ok((out(head)?, filled(head.add(1).cast(), words, 0.0)?)) }
}

/// A handle starts with a mark, which tells it from memory that was never opened.
pub(crate) unsafe fn opened<'a, T>(handle: *mut T, mark: u32) -> Result<&'a mut T, Status> {
    check(handle, 1)?;
    // SAFETY: promised. `T` is `repr(C)` with the mark first, which only a whole `T` is written with.
    unsafe {
        (handle.cast::<u32>().read() == mark).then(|| &mut *handle).ok_or(Status::PicorecNotOpen)
    }
}
