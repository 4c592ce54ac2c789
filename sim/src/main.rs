use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::process::ExitCode;

fn main() -> ExitCode {
    picorec_sim::run(std::env::args_os())
}

/// The system's allocator, with an error message in place of an abort.
struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

fn or_exit(memory: *mut u8, bytes: usize) -> *mut u8 {
    if memory.is_null() {
        // Standard error has no buffer, so this allocates nothing.
        let _ = writeln!(
            std::io::stderr(),
            "error: out of memory, asking for {} MiB more: use fewer rows, a lower --rank or fewer --components",
            bytes.div_ceil(1 << 20)
        );
        std::process::exit(1);
    }
    memory
}

#[expect(unsafe_code, reason = "the trait is unsafe")]
// SAFETY: each method returns just what `System` does, and `or_exit` never unwinds.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` asks for.
        or_exit(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` asks for.
        or_exit(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: `memory` came from `System`, through this allocator.
        or_exit(unsafe { System.realloc(memory, layout, bytes) }, bytes)
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: `memory` came from `System`, through this allocator.
        unsafe { System.dealloc(memory, layout) }
    }
}
