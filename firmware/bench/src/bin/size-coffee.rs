//! Everything that the coffee machine links, software floats included.

#![no_std]
#![no_main]

use core::hint::black_box;

use picorec_bench::{any, product, use_memory_routines};

#[cortex_m_rt::entry]
fn main() -> ! {
    loop {
        use_memory_routines();
        black_box(product::run::<3>(any(), product::COFFEE, any(), any(), any(), any()));
    }
}
