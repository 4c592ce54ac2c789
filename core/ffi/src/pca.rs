//! PCA of samples that arrive one at a time.

use core::ffi::c_void;

use picorec::pca::{Pca, Request, StreamIn, stream_memory};

use crate::pointers::{carve, filled, many, opened, out};
use crate::status::{Status, status};

const MARK: u32 = u32::from_le_bytes(*b"pca ");

/// A running covariance and its latest fit, inside the caller's memory.
pub struct PcaHandle {
    _opaque: [u8; 0],
}

#[repr(C)]
struct State {
    mark: u32,
    components: usize,
    stream: StreamIn<'static>,
    /// What `fitted` borrows.
    workspace: *mut [f32],
    fitted: Option<Pca<'static>>,
}

unsafe fn state<'a>(handle: *mut PcaHandle) -> Result<&'a mut State, Status> {
    // SAFETY: the caller's promise.
    unsafe { opened(handle.cast(), MARK) }
}

/// Starts with no samples, in `memory` that has PICOREC_PCA_BYTES and stays where it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picorec_pca_open(
    channels: u32,
    components: u32,
    memory: *mut c_void,
    memory_bytes: usize,
    handle: *mut *mut PcaHandle,
) -> Status {
    const { assert!(size_of::<State>() <= 32 * size_of::<usize>()) };
    let (channels, components) = (channels as usize, components as usize);
    // SAFETY: the caller's promise, which for the memory lasts as long as the handle.
    status(|| unsafe {
        let handle = out(handle)?.write(core::ptr::null_mut());
        (1..=channels).contains(&components).then_some(()).ok_or(Status::PicorecOutOfRange)?;
        let (state, words) = carve::<State>(memory, memory_bytes)?;
        state.as_mut_ptr().cast::<u32>().write(0);
        let (workspace, sums) = words
            .split_at_mut_checked(stream_memory(channels, components))
            .ok_or(Status::PicorecTooSmall)?;
        let stream = StreamIn::new(channels, sums)?;
        *handle = core::ptr::from_mut(state.write(State {
            mark: MARK,
            components,
            stream,
            workspace,
            fitted: None,
        }))
        .cast();
        Ok(())
    })
}

/// Takes a sample of one value to each channel. One with a NaN, or beyond 1e12, changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picorec_pca_push(
    handle: *mut PcaHandle,
    sample: *const f32,
    channels: usize,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe { Ok(state(handle)?.stream.push(many(sample, channels)?)?) })
}

/// Finds the components of the samples so far, and writes the variance along each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picorec_pca_fit(
    handle: *mut PcaHandle,
    standardize: bool,
    eigenvalues: *mut f32,
    components: usize,
) -> Status {
    // SAFETY: the caller's promise. The last fit is dropped before its workspace is used again.
    status(|| unsafe {
        let (state, eigenvalues) = (state(handle)?, filled(eigenvalues, components, 0.0)?);
        (components >= state.components).then_some(()).ok_or(Status::PicorecTooSmall)?;
        state.fitted = None;
        let pca = state.stream.fit(
            &Request { standardize, ..Request::top(state.components) },
            &mut *state.workspace,
        )?;
        eigenvalues
            .iter_mut()
            .zip(state.fitted.insert(pca).eigenvalues())
            .for_each(|(to, from)| *to = *from);
        Ok(())
    })
}

/// By the latest fit, writes a sample's score on each component, and its distance from what those
/// scores rebuild.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picorec_pca_project(
    handle: *mut PcaHandle,
    sample: *const f32,
    channels: usize,
    scores: *mut f32,
    components: usize,
    error: *mut f32,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let pca = state(handle)?.fitted.ok_or(Status::PicorecTooFewSamples)?;
        let (sample, scores) = (many(sample, channels)?, filled(scores, components, 0.0)?);
        (channels == pca.mean().len() && sample.iter().all(|value| value.is_finite()))
            .then_some(())
            .ok_or(Status::PicorecOutOfRange)?;
        (components >= pca.eigenvalues().len()).then_some(()).ok_or(Status::PicorecTooSmall)?;
        pca.project(sample, scores);
        out(error)?.write(pca.error(sample, scores));
        Ok(())
    })
}

/// By the latest fit, writes one component's unit axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picorec_pca_axis(
    handle: *mut PcaHandle,
    component: u32,
    axis: *mut f32,
    channels: usize,
) -> Status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let pca = state(handle)?.fitted.ok_or(Status::PicorecTooFewSamples)?;
        let own = pca.axes().nth(component as usize).ok_or(Status::PicorecOutOfRange)?;
        (channels >= own.len()).then_some(()).ok_or(Status::PicorecTooSmall)?;
        filled(axis, channels, 0.0)?.iter_mut().zip(own).for_each(|(to, from)| *to = *from);
        Ok(())
    })
}
