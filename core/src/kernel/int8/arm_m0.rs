#![expect(unsafe_code, reason = "the compiler cannot fit this loop in the registers")]

use super::Scan;

/// Whole words, which take one instruction to load where halves take two.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub(crate) struct Weights([i32; 4]);

impl Weights {
    pub(crate) fn new([first, second, third, fourth]: [i16; 4]) -> Self {
        Self([first.into(), second.into(), third.into(), fourth.into()])
    }
}

/// Adds the quad at r1, with the weights at r5, to r2.
macro_rules! quad {
    () => {
        "ldm r1!, {{r3}}
         sxtb r4, r3;                          ldm r5!, {{r0}}; muls r4, r0, r4; adds r2, r4
         lsls r4, r3, #16; asrs r4, r4, #24;   ldm r5!, {{r0}}; muls r4, r0, r4; adds r2, r4
         lsls r4, r3, #8;  asrs r4, r4, #24;   ldm r5!, {{r0}}; muls r4, r0, r4; adds r2, r4
         asrs r4, r3, #24;                     ldm r5!, {{r0}}; muls r4, r0, r4; adds r2, r4"
    };
}

/// The position and key of the first candidate. The position is past the end if there is none.
#[inline(never)]
pub(super) fn find(scan: &Scan<'_>, entries: &[u32], lowest: i32) -> (usize, i32) {
    let (address, key): (*const u32, i32);
    // SAFETY: it reads entries within their slice, and rows only for items below the number of
    // biases, for which `Scan::new` has checked that there are quads and weights.
    unsafe {
        core::arch::asm!(
            // lr: the frame. r8, r9: the next entry and the end. r10: lowest. r11: the entry.
            // r12: the end of its row.
            "mov lr, r0", "mov r8, r1", "mov r10, r2", "ldr r1, [r0, #28]", "mov r9, r1",
            "2:", "mov r1, r8", "cmp r1, r9", "beq 5f",
            "ldm r1!, {{r3}}", "mov r8, r1", "mov r11, r3", "lsrs r3, r3, #8",
            "mov r0, lr", "ldm r0!, {{r1, r2, r4, r5}}", "cmp r3, r1", "bhs 2b",
            "ldrsb r2, [r2, r3]", "muls r3, r5, r3", "adds r1, r4, r3", "adds r5, r1", "mov r12, r5",
            "ldr r5, [r0, #0]", "ldr r4, [r0, #4]", "muls r2, r4, r2",
            quad!(),
            "mov r0, lr", "ldr r0, [r0, #24]", "mov r4, r11", "uxtb r4, r4", "muls r4, r0, r4",
            "adds r4, r2", "cmp r4, r10", "blt 2b",
            "b 4f",
            "3:", quad!(),
            "4:", "cmp r1, r12", "bne 3b",
            "cmp r2, r10", "blt 2b",
            "mov r1, r8", "subs r1, #4",
            "5:",
            inout("r0") &scan.frame(entries) => _,
            inout("r1") entries.as_ptr() => address,
            inout("r2") lowest => key,
            out("r3") _, out("r4") _, out("r5") _, out("r8") _, out("r9") _, out("r10") _,
            out("r11") _, out("r12") _, out("lr") _,
            options(readonly, nostack),
        );
    }
    ((address.addr() - entries.as_ptr().addr()) / size_of::<u32>(), key)
}
