//! The inner loop of an int8 scan. Its arithmetic is exact, so all of its forms agree.
//!
//! On Cortex-M it is assembly: the compiler's loop runs out of registers, and takes up to twice
//! the instructions.

#[cfg_attr(arm_dsp, path = "arm_dsp.rs")]
#[cfg_attr(arm_m0, path = "arm_m0.rs")]
#[cfg_attr(not(any(arm_dsp, arm_m0)), path = "portable.rs")]
mod chosen;

pub(crate) use chosen::Weights;

/// Four int8 factors, the first in the lowest byte.
pub(crate) type Quad = u32;

/// The most quads in a row.
pub(crate) const MAX_QUADS: usize = 32;

/// Items, and one person's weights. An item's key is `bias_weight · bias + Σ weight · factor`.
pub(crate) struct Scan<'a> {
    biases: &'a [i8],
    quads: &'a [Quad],
    weights: &'a [Weights],
    bias_weight: i32,
    tail_weight: i32,
}

impl<'a> Scan<'a> {
    /// `None` unless there is a row for each bias, of 1 to [`MAX_QUADS`] quads as `weights` is.
    #[inline(always)]
    pub(crate) fn new(
        biases: &'a [i8],
        quads: &'a [Quad],
        weights: &'a [Weights],
        bias_weight: i32,
        tail_weight: i32,
    ) -> Option<Self> {
        let fits = (1..=MAX_QUADS).contains(&weights.len())
            && biases.len() <= 1 << 24
            && biases.len() * weights.len() <= quads.len();
        fits.then_some(Self { biases, quads, weights, bias_weight, tail_weight })
    }

    /// Consumes entries up to the first whose key is at least `lowest`, and returns its item and key.
    ///
    /// An entry is an item above a byte, `tail`. It is passed over after its first quad if adding
    /// `tail_weight · tail` would not reach `lowest`, and so is an item that does not exist.
    #[inline(always)]
    pub(crate) fn next_candidate(&self, entries: &mut &[u32], lowest: i32) -> Option<(usize, i32)> {
        let (position, key) = chosen::find(self, entries, lowest);
        let (entry, rest) = entries.get(position..)?.split_first()?;
        *entries = rest;
        Some(((entry >> 8) as usize, key))
    }

    /// What the assembly loads, in this order.
    #[cfg(any(arm_dsp, arm_m0))]
    #[inline(always)]
    fn frame(&self, entries: &[u32]) -> [usize; 8] {
        [
            self.biases.len(),
            self.biases.as_ptr().expose_provenance(),
            self.quads.as_ptr().expose_provenance(),
            self.weights.len() * size_of::<Quad>(),
            self.weights.as_ptr().expose_provenance(),
            self.bias_weight as usize,
            self.tail_weight as usize,
            entries.as_ptr_range().end.addr(),
        ]
    }
}
