#![expect(unsafe_code, reason = "the DSP intrinsics are not stable")]

use super::{MAX_QUADS, Scan};

/// The even and the odd lanes as pairs of halves, which is how `SXTB16` unpacks a quad.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub(crate) struct Weights([u32; 2]);

impl Weights {
    pub(crate) fn new(weights: [i16; 4]) -> Self {
        let pair = |low: i16, high: i16| u32::from(low as u16) | u32::from(high as u16) << 16;
        Self([pair(weights[0], weights[2]), pair(weights[1], weights[3])])
    }
}

/// Adds the quad at r4, with the weights at r9, to r2, in six instructions of four bytes.
macro_rules! quad {
    () => {
        "ldr.w r3, [r4], #4
         ldrd r5, r8, [r9], #8
         sxtb16 r10, r3
         smlad r2, r10, r5, r2
         sxtb16 r10, r3, ror #8
         smlad r2, r10, r8, r2"
    };
}
const QUAD_CODE_BYTES: usize = 24;

/// The position and key of the first candidate. The position is past the end if there is none.
#[inline(never)]
pub(super) fn find(scan: &Scan<'_>, entries: &[u32], lowest: i32) -> (usize, i32) {
    let (address, key): (*const u32, i32);
    // A row's later quads are unrolled, and entered as far from their end as the row needs.
    let code_to_run = (scan.weights.len() - 1) * QUAD_CODE_BYTES;
    // SAFETY: it reads entries within their slice, and rows only for items below the number of biases,
    // for which `Scan::new` has checked that there are quads and at most `MAX_QUADS` weights.
    unsafe {
        core::arch::asm!(
            // r0: the frame. r1: the next entry. r11: lowest. r12: where the unrolled quads start.
            "adr.w r4, 4f", "sub r12, r4, r12",
            "2:", "ldr r2, [r0, #28]", "cmp r1, r2", "beq.w 5f",
            "ldm r0, {{r2, r3, r4, r5, r9, r10}}",
            "ldr lr, [r1], #4", "lsr r8, lr, #8", "cmp r8, r2", "bhs 2b",
            "ldrsb r2, [r3, r8]", "mla r4, r8, r5, r4", "mul r2, r2, r10",
            quad!(),
            "ldr r3, [r0, #24]", "uxtb lr, lr", "mla r3, r3, lr, r2", "cmp r3, r11", "blt 2b",
            "mov pc, r12",
            ".rept {more}", quad!(), ".endr",
            "4:", "cmp r2, r11", "blt.w 2b",
            "sub r1, #4",
            "5:",
            more = const MAX_QUADS - 1,
            in("r0") &scan.frame(entries),
            inout("r1") entries.as_ptr() => address,
            out("r2") key,
            in("r11") lowest,
            out("r3") _, out("r4") _, out("r5") _, out("r8") _, out("r9") _, out("r10") _,
            inout("r12") code_to_run => _, out("lr") _,
            options(readonly, nostack),
        );
    }
    ((address.addr() - entries.as_ptr().addr()) / size_of::<u32>(), key)
}
