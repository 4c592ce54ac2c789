//! What the benchmark's programs share. Each prints lines of a name and a number for `run`.

#![no_std]

pub mod product;

use core::hint::black_box;

use picorec::pca::{Request, Stream, stream_memory};
use semihosting::process::exit;

pub const CHANNELS: usize = 30;
pub type PcaMemory = [f32; stream_memory(CHANNELS, 3)];

/// The top three eigenvalues. This same function is counted, sized and painted under.
#[inline(never)]
pub fn top_three(stream: &Stream<CHANNELS>, memory: &mut PcaMemory) -> Option<[f32; 3]> {
    stream.fit(&Request::top(3), memory).ok()?.eigenvalues().try_into().ok()
}

/// A value that the compiler knows nothing of, for programs that are sized and never run.
pub fn any<T>() -> T {
    black_box(None).unwrap_or_else(|| exit(1))
}

/// Links the routines that copy, clear and compare memory, which any firmware has already.
pub fn use_memory_routines() {
    any::<&mut [u32]>().fill(0);
    any::<&mut [u32; 64]>().copy_from_slice(any::<&[u32; 64]>());
    any::<&mut [u8; 99]>().copy_from_slice(any::<&[u8; 99]>());
    black_box(any::<&[u8]>() == any::<&[u8]>());
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    exit(1)
}
