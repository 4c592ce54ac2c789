//! Start, output and exit, for both architectures.

#[cfg(feature = "hardware")]
use defmt_rtt as _;
#[cfg(not(feature = "hardware"))]
use defmt_semihosting as _;
use semihosting::process::exit;
#[cfg(target_arch = "arm")]
use {cortex_m as _, cortex_m_rt::entry};
#[cfg(target_arch = "riscv32")]
use {riscv as _, riscv_rt::entry};

#[entry]
fn main() -> ! {
    let succeeded = crate::run();
    #[cfg(feature = "measure-stack")]
    defmt::println!("stack: {=usize} bytes", stack::deepest());
    exit(if succeeded { 0 } else { 1 })
}

#[cfg(feature = "measure-stack")]
#[path = "stack.rs"]
mod stack;

fn fault() -> ! {
    exit(2)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    fault()
}

#[cfg(target_arch = "arm")]
#[cortex_m_rt::exception(trampoline = false)]
unsafe fn HardFault() -> ! {
    fault()
}

#[cfg(target_arch = "riscv32")]
#[unsafe(export_name = "ExceptionHandler")]
extern "C" fn trap(_: &riscv_rt::TrapFrame) -> ! {
    fault()
}
