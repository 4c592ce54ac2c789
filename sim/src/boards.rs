//! The boards that the firmware runs on, and what a model needs of them.

use clap::ValueEnum;
use picorec::model::Algorithm;
use picorec::neighbours::{Nearest, Slot};
use picorec::{Model, image};

/// What the firmware itself may take when it serves any kind of model. Its tests hold it to these.
pub const FIRMWARE_FLASH: u64 = 32 << 10;
pub const FIRMWARE_RAM: u64 = 4 << 10;
/// `user-knn` picks its neighbours on the stack.
const NEAREST_STACK: u64 = 8 * Nearest::MAX as u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Board {
    Stm32f405,
    Microbit,
    Nrf52840,
    Hifive1,
    /// A computer, with no limit on size
    Host,
}

/// Bytes of each kind of memory.
#[derive(Clone, Copy, Debug)]
pub struct Memory {
    pub flash: u64,
    pub ram: u64,
}

impl Memory {
    /// With the firmware around it.
    pub fn needed_by(model: &Model) -> Self {
        let stack = if model.algorithm == Algorithm::UserKnn { NEAREST_STACK } else { 0 };
        Self {
            flash: image::size(model) + FIRMWARE_FLASH,
            ram: slot_bytes(model) + stack + FIRMWARE_RAM,
        }
    }

    pub fn fits(self, board: Board) -> bool {
        self.flash <= board.memory().flash && self.ram <= board.memory().ram
    }
}

pub fn slot_bytes(model: &Model) -> u64 {
    (model.slots_needed() * size_of::<Slot>()) as u64
}

impl Board {
    /// A device numbers each side in 16 bits.
    pub const MAX_IDS: usize = u16::MAX as usize;

    pub fn memory(self) -> Memory {
        let (flash, ram) = match self {
            Self::Stm32f405 => (1024, 128),
            Self::Microbit => (256, 16),
            Self::Nrf52840 => (1024, 256),
            Self::Hifive1 => (424, 16),
            Self::Host => (1 << 40, 1 << 40),
        };
        Memory { flash: flash << 10, ram: ram << 10 }
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}
