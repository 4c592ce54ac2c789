//! Flash as numbered slots of 16 bytes, each with its own checksum.

use embedded_storage::nor_flash::NorFlash;

use zerocopy::{FromBytes, IntoBytes, transmute};

use super::ProfileError;
use crate::image::CRC;

pub(super) const SLOT: usize = 16;
/// The checksum of any bytes that end in their own.
const WHOLE: u32 = !crc::CRC_32_ISO_HDLC.residue;
pub(super) type Payload = [u8; 12];

#[derive(FromBytes, IntoBytes)]
#[repr(C)]
struct Sealed {
    payload: Payload,
    checksum: u32,
}

#[repr(C, align(4))]
struct Bytes([u8; SLOT]);

/// What a slot holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Slot {
    Blank,
    /// Torn by a power cut, or damaged.
    Spoiled,
    /// Whole, or one bit off and put right.
    Sound {
        payload: Payload,
        is_repaired: bool,
    },
}

/// The two halves of a flash.
#[derive(Debug)]
pub(super) struct Banks<Flash> {
    pub(super) flash: Flash,
    /// In each half.
    pub(super) slots: u32,
}

impl<Flash: NorFlash> Banks<Flash> {
    pub(super) fn new(flash: Flash) -> Self {
        const {
            assert!(
                SLOT.is_multiple_of(Flash::WRITE_SIZE) && SLOT.is_multiple_of(Flash::READ_SIZE),
                "a slot is whole words"
            );
            assert!(Flash::ERASE_SIZE.is_multiple_of(SLOT), "a page is whole slots");
        }
        let pages = flash.capacity().min(1 << 30) / Flash::ERASE_SIZE / 2;
        Self { flash, slots: (pages * Flash::ERASE_SIZE / SLOT) as u32 }
    }

    fn offset(&self, bank: bool, slot: u32) -> u32 {
        (u32::from(bank) * self.slots + slot) * SLOT as u32
    }

    /// Aligned, as some drivers need.
    #[inline(never)]
    fn read_bytes(&mut self, bank: bool, slot: u32) -> Result<Bytes, ProfileError> {
        let mut bytes = Bytes([0; SLOT]);
        self.flash.read(self.offset(bank, slot), &mut bytes.0).map_err(|_| ProfileError::Flash)?;
        Ok(bytes)
    }

    #[inline(never)]
    pub(super) fn read(&mut self, bank: bool, slot: u32) -> Result<Slot, ProfileError> {
        let bytes = &mut self.read_bytes(bank, slot)?.0;
        match bytes.iter().fold((0xFF, 0), |(all, any), byte| (all & byte, any | byte)) {
            (0xFF, _) => return Ok(Slot::Blank),
            (_, 0) => return Ok(Slot::Spoiled),
            _ => {}
        }
        // Whole slots differ in at least five bits, so two or three flips are never put "right".
        for flipped in 0..=8 * SLOT {
            let flip = |bytes: &mut [u8; SLOT]| {
                bytes.get_mut(flipped.wrapping_sub(1) / 8).map(|byte| *byte ^= 1 << (flipped % 8))
            };
            flip(bytes);
            if CRC.checksum(bytes) == WHOLE {
                let [payload @ .., _, _, _, _] = *bytes;
                return Ok(Slot::Sound { payload, is_repaired: flipped > 0 });
            }
            flip(bytes);
        }
        Ok(Slot::Spoiled)
    }

    /// Reads back what it wrote, as worn flash can fail without saying so.
    #[inline(never)]
    pub(super) fn write(
        &mut self,
        bank: bool,
        slot: u32,
        payload: &Payload,
    ) -> Result<(), ProfileError> {
        let bytes =
            Bytes(transmute!(Sealed { payload: *payload, checksum: CRC.checksum(payload) }));

        self.flash.write(self.offset(bank, slot), &bytes.0).map_err(|_| ProfileError::Flash)?;
        if self.read_bytes(bank, slot)?.0 == bytes.0 { Ok(()) } else { Err(ProfileError::Flash) }
    }

    pub(super) fn erase(&mut self, bank: bool) -> Result<(), ProfileError> {
        self.flash
            .erase(self.offset(bank, 0), self.offset(bank, self.slots))
            .map_err(|_| ProfileError::Flash)
    }
}
