//! The size that the other programs have before picorec is added.

#![no_std]
#![no_main]

use core::hint::black_box;

use picorec_bench::any;

#[cortex_m_rt::entry]
fn main() -> ! {
    loop {
        black_box(any::<u32>());
    }
}
