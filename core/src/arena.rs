//! Cuts the caller's one buffer into the pieces that a computation needs.

use zerocopy::{FromBytes, IntoBytes, KnownLayout};

use crate::kernel::LINE;
use crate::ratings::CapacityError;

pub(crate) struct Arena<'a>(&'a mut [f32]);

/// How long a buffer must be to hold pieces of these lengths, in 4-byte words.
pub(crate) const fn words_for(mut pieces: &[usize]) -> usize {
    let mut total = LINE;
    while let [piece, rest @ ..] = pieces {
        total = total.saturating_add(piece.div_ceil(LINE).saturating_mul(LINE));
        pieces = rest;
    }
    total
}

impl<'a> Arena<'a> {
    pub(crate) fn new(memory: &'a mut [f32]) -> Self {
        Self(memory)
    }

    /// `len` zeroed values. They start on a cache line, so that no vector spans two.
    pub(crate) fn take<T>(&mut self, len: usize) -> Result<&'a mut [T], CapacityError>
    where
        T: FromBytes + IntoBytes + KnownLayout,
    {
        let piece = self.take_words(len.saturating_mul(size_of::<T>() / size_of::<f32>()));
        <[T]>::mut_from_bytes(piece.ok_or(CapacityError)?.as_mut_bytes()).map_err(|_| CapacityError)
    }

    #[inline(never)]
    fn take_words(&mut self, words: usize) -> Option<&'a mut [f32]> {
        let gap = (self.0.as_ptr().addr() / size_of::<f32>()).wrapping_neg() % LINE;
        self.0.split_off_mut(..gap)?;
        let piece = self.0.split_off_mut(..words)?;
        piece.fill(0.0);
        Some(piece)
    }

    /// What is left, for pieces that are needed only for a while.
    pub(crate) fn lend(&mut self) -> Arena<'_> {
        Arena(self.0)
    }

    pub(crate) fn into_rest(self) -> &'a mut [f32] {
        self.0
    }
}
