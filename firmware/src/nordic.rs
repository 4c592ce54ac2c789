//! The serial port and the flash controller, whose registers the nRF51 and the nRF52840 share.

use embedded_storage::nor_flash::{self, ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use picorec::profile::Size;

use crate::model::{JOURNAL_START, PAGE_BYTES, SERIAL_PINS};

#[derive(Clone, Copy)]
struct Word(u32);

impl Word {
    fn read(self) -> u32 {
        // SAFETY: each word in this file is a register or in the journal's flash, and no Rust value.
        unsafe { (self.0 as *const u32).read_volatile() }
    }

    fn write(self, value: u32) {
        // SAFETY: as above.
        unsafe { (self.0 as *mut u32).write_volatile(value) }
    }

    fn wait(self) {
        while self.read() == 0 {}
    }
}

const START_CRYSTAL: Word = Word(0x4000_0000);
const CRYSTAL_STARTED: Word = Word(0x4000_0100);
const PINS_HIGH: Word = Word(0x5000_0508);
const PIN_SETTINGS: u32 = 0x5000_0700;

const START_RECEIVING: Word = Word(0x4000_2000);
const START_SENDING: Word = Word(0x4000_2008);
const RECEIVED: Word = Word(0x4000_2108);
const SENT: Word = Word(0x4000_211C);
const SERIAL_ERRORS: Word = Word(0x4000_2480);
const SERIAL_ENABLE: Word = Word(0x4000_2500);
const SENDING_PIN: Word = Word(0x4000_250C);
const RECEIVING_PIN: Word = Word(0x4000_2514);
const BYTE_IN: Word = Word(0x4000_2518);
const BYTE_OUT: Word = Word(0x4000_251C);
const BAUD_RATE: Word = Word(0x4000_2524);

const FLASH_READY: Word = Word(0x4001_E400);
const FLASH_MODE: Word = Word(0x4001_E504);
const ERASE_PAGE: Word = Word(0x4001_E508);

/// At 115,200 baud, with no parity and no flow control.
pub struct Serial(());

impl Serial {
    pub fn start() -> Self {
        let [sending, receiving] = SERIAL_PINS;
        // The internal oscillator is too rough for a serial port.
        START_CRYSTAL.write(1);
        CRYSTAL_STARTED.wait();
        PINS_HIGH.write(1 << sending);
        let (output, input) = (3, 0);
        Word(PIN_SETTINGS + 4 * sending).write(output);
        Word(PIN_SETTINGS + 4 * receiving).write(input);
        SENDING_PIN.write(sending);
        RECEIVING_PIN.write(receiving);
        BAUD_RATE.write(0x01D7_E000);
        SERIAL_ENABLE.write(4);
        START_SENDING.write(1);
        START_RECEIVING.write(1);
        Self(())
    }

    pub fn send(&self, bytes: &[u8]) {
        for &byte in bytes {
            SENT.write(0);
            BYTE_OUT.write(byte.into());
            SENT.wait();
        }
    }

    /// Waits for a byte. Also returns whether any was lost, as when six arrive during an erase.
    pub fn receive(&self) -> (u8, bool) {
        RECEIVED.wait();
        RECEIVED.write(0);
        let errors = SERIAL_ERRORS.read();
        SERIAL_ERRORS.write(errors);
        (BYTE_IN.read() as u8, errors != 0)
    }
}

/// The pages that the memory map keeps free for the journal.
pub struct Flash;

impl Flash {
    fn in_mode(mode: u32, work: impl Iterator<Item = (Word, u32)>) {
        FLASH_MODE.write(mode);
        FLASH_READY.wait();
        for (word, value) in work {
            word.write(value);
            FLASH_READY.wait();
        }
        FLASH_MODE.write(0);
    }

    fn words(offset: u32) -> impl Iterator<Item = Word> {
        (JOURNAL_START + offset..).step_by(4).map(Word)
    }
}

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 4;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        nor_flash::check_read(self, offset, bytes.len())?;
        bytes
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(Self::words(offset))
            .for_each(|(bytes, word)| *bytes = word.read().to_le_bytes());
        Ok(())
    }

    fn capacity(&self) -> usize {
        Size::CONSOLE_FLASH
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = PAGE_BYTES;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        nor_flash::check_erase(self, from, to)?;
        Self::in_mode(
            2,
            (from..to).step_by(PAGE_BYTES).map(|page| (ERASE_PAGE, JOURNAL_START + page)),
        );
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        nor_flash::check_write(self, offset, bytes.len())?;
        Self::in_mode(
            1,
            Self::words(offset).zip(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes)),
        );
        Ok(())
    }
}
