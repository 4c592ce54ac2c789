//! A NOR flash that enforces the rules, counts its erases, and can lose power.

use embedded_storage::nor_flash::{self, ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use rand_core::Rng;
use rand_xorshift::XorShiftRng;

const WORD: usize = 4;

#[derive(Clone)]
pub struct Nor<const PAGE: usize> {
    pub cells: Vec<u8>,
    /// Words that have been written, or half erased, since their last whole erase.
    spent: Vec<bool>,
    pub erases: Vec<u32>,
    /// Words written and pages erased.
    pub operations: usize,
    /// The operation that the power fails in. Nothing works from then until [`Self::power_on`].
    cut_at: usize,
    rng: XorShiftRng,
}

impl<const PAGE: usize> Nor<PAGE> {
    pub fn new(pages: usize, seed: u64) -> Self {
        let (cells, spent) = (vec![0xFF; pages * PAGE], vec![false; pages * PAGE / WORD]);
        Self {
            cells,
            spent,
            erases: vec![0; pages],
            operations: 0,
            cut_at: usize::MAX,
            rng: picorec::seeded(seed),
        }
    }

    /// For so many more operations.
    pub fn power_on(&mut self, operations: usize) {
        self.cut_at = self.operations.saturating_add(operations);
    }

    pub fn is_cut(&self) -> bool {
        self.operations > self.cut_at
    }

    /// Sets bytes, or in the operation that is cut, none, few, about half, most or all of their bits.
    fn operate(&mut self, start: usize, bytes: &[u8]) -> Result<(), NorFlashErrorKind> {
        self.operations += 1;
        let style = if self.is_cut() { self.rng.next_u32() % 5 } else { 4 };
        for (cell, byte) in self.cells[start..].iter_mut().zip(bytes) {
            let mut random = || self.rng.next_u32() as u8;
            let reached = match style {
                0 => 0,
                1 => random() & random() & random(),
                2 => random(),
                3 => random() | random() | random() | random(),
                _ => 0xFF,
            };
            *cell = *cell & !reached | byte & reached;
        }
        self.power()
    }

    fn power(&self) -> Result<(), NorFlashErrorKind> {
        if self.is_cut() { Err(NorFlashErrorKind::Other) } else { Ok(()) }
    }
}

impl<const PAGE: usize> ErrorType for Nor<PAGE> {
    type Error = NorFlashErrorKind;
}

impl<const PAGE: usize> ReadNorFlash for Nor<PAGE> {
    const READ_SIZE: usize = WORD;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        nor_flash::check_read(self, offset, bytes.len()).unwrap();
        bytes.copy_from_slice(&self.cells[offset as usize..][..bytes.len()]);
        self.power()
    }

    fn capacity(&self) -> usize {
        self.cells.len()
    }
}

impl<const PAGE: usize> NorFlash for Nor<PAGE> {
    const WRITE_SIZE: usize = WORD;
    const ERASE_SIZE: usize = PAGE;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        nor_flash::check_erase(self, from, to).unwrap();
        for start in (from as usize..to as usize).step_by(PAGE) {
            self.power()?;
            self.erases[start / PAGE] += 1;
            let outcome = self.operate(start, &[0xFF; PAGE]);
            self.spent[start / WORD..][..PAGE / WORD].fill(outcome.is_err());
            outcome?;
        }
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        nor_flash::check_write(self, offset, bytes.len()).unwrap();
        for (start, word) in (offset as usize..).step_by(WORD).zip(bytes.chunks(WORD)) {
            self.power()?;
            assert!(!self.spent[start / WORD], "the word at {start} is written twice");
            let cleared: [u8; WORD] = std::array::from_fn(|at| word[at] & self.cells[start + at]);
            let outcome = self.operate(start, &cleared);
            self.spent[start / WORD] = self.cells[start..][..WORD] != [0xFF; WORD];
            outcome?;
        }
        Ok(())
    }
}
