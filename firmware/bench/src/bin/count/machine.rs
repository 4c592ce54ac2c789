//! The timer, the stack and the inputs of QEMU's mps2-an386 under `-icount shift=8`.

use core::fmt::Arguments;

use picorec::Rating;

const TIMER: *mut u32 = 0x4000_0000 as _;
const INPUTS: usize = 0x2100_0000;
const INPUT_SPACING: usize = 1 << 20;

/// In the order in which `run` loads them.
#[derive(Clone, Copy)]
pub enum Input {
    Rank16,
    Rank16Unpruned,
    Rank32,
    Rank32Unpruned,
    Ratings,
    Table,
    Coffee,
    Music,
    /// Catalogues of sizes and a rank that nothing was tuned to.
    Tiny,
    Usual,
    TenTimes,
}

/// Each is its length in bytes, and then its words.
pub fn input<T: zerocopy::FromBytes>(which: Input) -> &'static [T] {
    let start = (INPUTS + which as usize * INPUT_SPACING) as *const u32;
    // SAFETY: `run` has filled this memory, nothing writes to it, and any bytes are a `T`.
    unsafe {
        core::slice::from_raw_parts(start.add(1).cast(), start.read() as usize / size_of::<T>())
    }
}

pub fn ratings() -> [Rating; 100_000] {
    let rows = input::<[u16; 3]>(Input::Ratings);
    core::array::from_fn(|at| Rating::new(rows[at][0], rows[at][1], rows[at][2].into()))
}

pub fn start_timer() {
    // SAFETY: these are the timer's reload, value and control registers.
    unsafe {
        for (register, value) in [(2, u32::MAX), (1, u32::MAX), (0, 1)] {
            TIMER.add(register).write_volatile(value);
        }
    }
}

#[inline(never)]
fn instructions_in(work: &mut dyn FnMut()) -> u32 {
    // SAFETY: this is the timer's value register.
    let now = || unsafe { TIMER.add(1).read_volatile() };
    let before = now();
    core::hint::black_box(work)();
    // It counts down at 25 MHz, and an instruction takes 256 ns.
    ((u64::from(before.wrapping_sub(now())) * 10 + 32) / 64) as u32
}

/// The mean count of some calls, each less that of an empty one.
#[derive(Default)]
pub struct Mean {
    total: u64,
    calls: u64,
}

impl Mean {
    pub fn count(&mut self, work: &mut dyn FnMut()) {
        self.total += u64::from(instructions_in(work) - instructions_in(&mut || {}));
        self.calls += 1;
    }

    /// Takes in another's calls, and returns their total.
    pub fn add(&mut self, other: &Self) -> u64 {
        (self.total, self.calls) = (self.total + other.total, self.calls + other.calls);
        other.total
    }

    pub fn print(&self, name: Arguments) {
        semihosting::println!("{name} {}", (self.total + self.calls / 2) / self.calls);
    }
}

/// Prints a hash of results, which `run` holds to be the same on both cores.
pub fn print_bits(name: Arguments, values: impl Iterator<Item = f32>) {
    let hash = values.fold(0u32, |hash, value| hash.wrapping_mul(31).wrapping_add(value.to_bits()));
    semihosting::println!("bits-{name} {hash}");
}

/// How far below this function's own frame `work` wrote.
#[inline(never)]
pub fn stack_of(work: &mut dyn FnMut()) -> usize {
    const PAINT: u32 = 0xCCCC_CCCC;
    const DEPTH: usize = 16 << 10;
    let top: *mut u32;
    // SAFETY: memory below the stack pointer is free, and there are no interrupts to use it.
    unsafe {
        core::arch::asm!("mov {}, sp", out(reg) top);
        let mut word = top.sub(DEPTH);
        while word < top {
            word.write_volatile(PAINT);
            word = word.add(1);
        }
        core::hint::black_box(work)();
        word = top.sub(DEPTH);
        while word < top && word.read_volatile() == PAINT {
            word = word.add(1);
        }
        top.addr() - word.addr()
    }
}
