//! The size that the other programs have before picorec is added.

#![no_std]
#![no_main]

use picorec_bench::use_memory_routines;

#[cortex_m_rt::entry]
fn main() -> ! {
    loop {
        use_memory_routines();
    }
}
