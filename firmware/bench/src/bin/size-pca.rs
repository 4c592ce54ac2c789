//! Everything that PCA links.

#![no_std]
#![no_main]

use core::hint::black_box;

use picorec_bench::{any, use_memory_routines};

#[cortex_m_rt::entry]
fn main() -> ! {
    loop {
        use_memory_routines();
        black_box(picorec_bench::top_three(any(), any()));
    }
}
