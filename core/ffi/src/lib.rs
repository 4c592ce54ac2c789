//! The C interface. `include/picorec.h` is made from this source, and `docs/c.md` is its manual.
//!
//! Every function checks its pointers for null and alignment, and its buffers for length. What it
//! cannot check is that a pointer leads to as much memory as is said, which is the caller's promise.

#![cfg_attr(target_os = "none", no_std)]
#![expect(clippy::missing_safety_doc, reason = "the promise above is that of every function")]

mod flash;
mod pca;
mod pointers;
mod profiles;
mod shaping;
mod status;

pub use flash::*;
pub use pca::*;
pub use profiles::*;
pub use shaping::*;
pub use status::Status;

/// The core has no panic, so nothing comes here.
#[cfg(target_os = "none")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
