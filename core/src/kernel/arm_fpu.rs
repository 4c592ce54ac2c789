//! The inner loops for a Cortex-M FPU, with instructions that the compiler does not choose: loads
//! of eight registers at once, `VSQRT`, and `VMLA`, which unlike `VFMA` rounds the product before
//! it adds. Each gives the bits of the portable kernel that calls it.

#![expect(unsafe_code, reason = "there are no stable intrinsics for these")]

use super::{LANES, Lanes};

/// Assembly that may overwrite s0 to s25. Rust cannot pass operands in them on these cores.
macro_rules! fpu {
    ($($body:tt)*) => {
        core::arch::asm!(
            $($body)*
            out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _, out("d5") _,
            out("d6") _, out("d7") _, out("d8") _, out("d9") _, out("d10") _, out("d11") _,
            out("d12") _,
            options(nostack),
        )
    };
}

/// One instruction for each lane. `\a`, `\b` and `\c` are its register in s0-s7, s8-s15, s16-s23.
macro_rules! each_lane {
    ($instruction:literal) => {
        concat!(
            ".macro lane a, b, c\n",
            $instruction,
            "\n.endm\n",
            "lane s0, s8, s16\nlane s1, s9, s17\nlane s2, s10, s18\nlane s3, s11, s19\n",
            "lane s4, s12, s20\nlane s5, s13, s21\nlane s6, s14, s22\nlane s7, s15, s23\n",
            ".purgem lane",
        )
    };
}

#[inline(always)]
pub(crate) fn sqrt(value: f32) -> f32 {
    let mut bits = value.to_bits();
    // SAFETY: it touches only the registers named.
    unsafe {
        core::arch::asm!(
            "vmov s0, {0}", "vsqrt.f32 s0, s0", "vmov {0}, s0",
            inout(reg) bits, out("s0") _, options(pure, nomem, nostack),
        );
    }
    f32::from_bits(bits)
}

/// The dot product of whole chunks, or `None` if there are none.
#[inline(always)]
pub(super) fn dot(left: &[Lanes], right: &[Lanes]) -> Option<f32> {
    let mut count_then_sum = left.len().min(right.len()).checked_sub(1)?;
    // SAFETY: it reads as many chunks as both slices have.
    unsafe {
        fpu!(
            "vldmia {left}!, {{s0-s7}}", "vldmia {right}!, {{s8-s15}}",
            each_lane!(r"vmul.f32 \c, \a, \b"),
            "cmp {count}, #0", "beq 3f",
            "2:", "vldmia {left}!, {{s0-s7}}", "vldmia {right}!, {{s8-s15}}",
            each_lane!(r"vmla.f32 \c, \a, \b"),
            "subs {count}, #1", "bne 2b",
            "3:", "vadd.f32 s0, s16, s20", "vadd.f32 s1, s17, s21",
            "vadd.f32 s2, s18, s22", "vadd.f32 s3, s19, s23",
            "vadd.f32 s0, s0, s1", "vadd.f32 s2, s2, s3", "vadd.f32 s0, s0, s2",
            "vmov {count}, s0",
            left = inout(reg) left.as_ptr() => _,
            right = inout(reg) right.as_ptr() => _,
            count = inout(reg) count_then_sum,
        );
    }
    Some(f32::from_bits(count_then_sum as u32))
}

#[inline(always)]
pub(super) fn add_row_dots(sums: &mut [f32], weights: &Lanes, rows: &[Lanes]) {
    let count @ 1.. = sums.len().min(rows.len()) else { return };
    // SAFETY: it reads the weights, and touches as many sums and rows as both slices have.
    unsafe {
        fpu!(
            "vldmia {weights}, {{s0-s7}}",
            "2:", "vldmia {rows}!, {{s8-s15}}", "vldr s16, [{sums}]",
            each_lane!(r"vmla.f32 s16, \a, \b"),
            "vstmia {sums}!, {{s16}}", "subs {count}, #1", "bne 2b",
            weights = in(reg) weights,
            rows = inout(reg) rows.as_ptr() => _,
            sums = inout(reg) sums.as_mut_ptr() => _,
            count = inout(reg) count => _,
        );
    }
}

#[inline(always)]
pub(super) fn update(p: &mut [Lanes], q: &mut [Lanes], keep: f32, gain: f32) {
    let count @ 1.. = p.len().min(q.len()) else { return };
    // SAFETY: it reads and writes as many chunks as both slices have.
    unsafe {
        fpu!(
            "vmov s24, s25, {keep}, {gain}",
            "2:", "vldmia {p}, {{s0-s7}}", "vldmia {q}, {{s8-s15}}",
            each_lane!(r"vmul.f32 \c, \a, s24; vmla.f32 \c, \b, s25"),
            each_lane!(r"vmul.f32 \b, \b, s24; vmla.f32 \b, \a, s25"),
            "vstmia {p}!, {{s16-s23}}", "vstmia {q}!, {{s8-s15}}",
            "subs {count}, #1", "bne 2b",
            p = inout(reg) p.as_mut_ptr() => _,
            q = inout(reg) q.as_mut_ptr() => _,
            count = inout(reg) count => _,
            keep = in(reg) keep.to_bits(),
            gain = in(reg) gain.to_bits(),
        );
    }
}

/// `Σ rows[i] · weights[i · stride]`, in an even and an odd chain.
#[inline(never)]
pub(super) fn weighted_sum(weights: &[f32], stride: usize, rows: &[Lanes]) -> Lanes {
    let mut sum = [0.0; LANES];
    // SAFETY: it reads no more rows or weights than there are, and writes only `sum`.
    unsafe {
        fpu!(
            "vldmia {sum}, {{s8-s15}}", "vldmia {sum}, {{s16-s23}}",
            "2:", "subs {count}, #1", "blo 3f",
            "vldmia {rows}!, {{s0-s7}}", "vldr s24, [{weight}]", "add {weight}, {step}",
            each_lane!(r"vmla.f32 \b, \a, s24"),
            "subs {count}, #1", "blo 3f",
            "vldmia {rows}!, {{s0-s7}}", "vldr s24, [{weight}]", "add {weight}, {step}",
            each_lane!(r"vmla.f32 \c, \a, s24"),
            "b 2b",
            "3:", each_lane!(r"vadd.f32 \a, \b, \c"), "vstmia {sum}, {{s0-s7}}",

            sum = in(reg) &mut sum,
            rows = inout(reg) rows.as_ptr() => _,
            weight = inout(reg) weights.as_ptr() => _,
            step = in(reg) stride * size_of::<f32>(),
            count = inout(reg) rows.len().min(weights.len().div_ceil(stride.max(1))) => _,
        );
    }
    sum
}

/// Where [`scale_and_add`] finds each row's weight.
pub(super) enum Weights<'a> {
    Vector(&'a [f32]),
    OwnLane(usize),
}

/// `row = row · scales + amounts · weight` for each row.
#[inline(never)]
pub(super) fn scale_and_add(rows: &mut [Lanes], scales: &Lanes, amounts: &Lanes, weights: Weights) {
    let (len, rows) = (rows.len(), rows.as_mut_ptr());
    let (count @ 1.., weight, step) = (match weights {
        Weights::Vector(vector) => (len.min(vector.len()), vector.as_ptr(), size_of::<f32>()),
        Weights::OwnLane(lane) => {
            (len, rows.cast_const().cast::<f32>().wrapping_add(lane % LANES), size_of::<Lanes>())
        }
    }) else {
        return;
    };
    // SAFETY: it touches no more rows or weights than there are.
    unsafe {
        fpu!(
            "vldmia {scales}, {{s8-s15}}", "vldmia {amounts}, {{s16-s23}}",
            "2:", "vldmia {rows}, {{s0-s7}}", "vldr s24, [{weight}]", "add {weight}, {step}",
            each_lane!(r"vmul.f32 \a, \a, \b; vmla.f32 \a, \c, s24"),
            "vstmia {rows}!, {{s0-s7}}", "subs {count}, #1", "bne 2b",
            scales = in(reg) scales,
            amounts = in(reg) amounts,
            rows = inout(reg) rows => _,
            weight = inout(reg) weight => _,
            step = in(reg) step,
            count = inout(reg) count => _,
        );
    }
}
