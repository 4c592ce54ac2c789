//! A file that stands for a board's flash.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};

use anyhow::{Context, Result, bail, ensure};
use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use picorec::profile::Size;

use crate::output::file::OutputFile;
use crate::output::terminal::note;

const BYTES: usize = Size::CONSOLE_FLASH;

pub struct FlashFile {
    file: File,
    cells: Vec<u8>,
}

impl FlashFile {
    /// Makes a blank one if there is none. A file of anything else is left alone.
    pub fn open(output: &OutputFile) -> Result<Self> {
        let (path, name) = (output.path, output.path.display());
        if path.metadata().map_or(true, |old| old.is_file() && old.len() == 0) {
            output.replace(|out| Ok(out.write_all(&[0xFF; BYTES])?))?;
        }
        let file = File::options()
            .read(true)
            .write(true)
            .open(path)
            .with_context(|| format!("cannot open {name}"))?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            bail!("another picorec device is using {name}");
        }
        let mut cells = Vec::new();
        (&file)
            .take(BYTES as u64 + 1)
            .read_to_end(&mut cells)
            .with_context(|| format!("cannot read {name}"))?;
        // Erased flash is most of any journal, and all but a torn snapshot of one that never began.
        let erased = cells.iter().filter(|&&byte| byte == 0xFF || byte == 0).count();
        let has_header = cells
            .chunks(BYTES / 2)
            .any(|half| half.iter().zip(b"PRJ").filter(|(byte, own)| byte == own).count() >= 2);
        ensure!(
            cells.len() == BYTES && (has_header || erased + 256 > BYTES),
            "{name} is not a picorec flash file: name one, or a new file"
        );
        Ok(Self { file, cells })
    }

    fn store(&mut self, start: usize, len: usize) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(start as u64))?;
        self.file.write_all(&self.cells[start..][..len])?;
        self.file.sync_data()
    }

    fn change(
        &mut self,
        start: u32,
        bytes: impl ExactSizeIterator<Item = u8>,
        combine: fn(u8, u8) -> u8,
    ) -> Result<(), NorFlashErrorKind> {
        let (start, len) = (start as usize, bytes.len());
        self.cells[start..][..len]
            .iter_mut()
            .zip(bytes)
            .for_each(|(cell, byte)| *cell = combine(*cell, byte));
        self.store(start, len).map_err(|error| {
            note(format!("error: cannot write the flash file: {error}"));
            NorFlashErrorKind::Other
        })
    }
}

impl ErrorType for FlashFile {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for FlashFile {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        bytes.copy_from_slice(&self.cells[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        BYTES
    }
}

impl NorFlash for FlashFile {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 4096;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        self.change(from, (from..to).map(|_| 0xFF), |_, erased| erased)
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        self.change(offset, bytes.iter().copied(), |cell, byte| cell & byte)
    }
}
