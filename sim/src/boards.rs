//! The boards that the firmware runs on, and what a model needs of them.

use clap::ValueEnum;
use picorec::model::Algorithm;
use picorec::neighbours::{Nearest, Slot};
use picorec::{Model, image};

use crate::output::terminal::listed;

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

    /// Says what would fit. Each of `steps` is a flag, if it applies, and the model with it and
    /// all before it.
    pub fn refusal(self, device: &Model, steps: &[(bool, &str, Model)]) -> String {
        let (needed, has) = (Memory::needed_by(device), self.memory());
        let steps: Vec<_> = steps.iter().filter(|(applies, ..)| *applies).collect();
        let mut remedies = Vec::new();
        match steps.iter().position(|(.., model)| Memory::needed_by(model).fits(self)) {
            Some(last) => remedies.push(
                Vec::from_iter(steps[..=last].iter().map(|(_, flag, _)| *flag)).join(" and "),
            ),
            None => {
                let smallest = steps.last().map_or(device, |(.., model)| model);
                let excess = Memory::needed_by(smallest).flash.saturating_sub(has.flash);
                let quads_over = excess.div_ceil(4 * smallest.item_count().max(1) as u64) as usize;
                remedies.push(match smallest.predictor.rank.div_ceil(4).checked_sub(quads_over) {
                    Some(quads @ 1..) => format!(
                        "training at --rank {} and exporting with --int8 --no-titles",
                        4 * quads
                    ),
                    _ if smallest.slots_needed() > 0 => "training with --algo als".into(),
                    _ => "training on fewer items".into(),
                });
            }
        }
        let boards = Board::value_variants()
            .iter()
            .filter(|&&board| board != Board::Host && needed.fits(board));
        remedies.extend(boards.map(|board| format!("--board {}", board.name())));
        format!(
            "with the firmware, the model needs {} bytes of flash and {} of RAM, and the {} has {} and {}. \
             Any of these would fit: {}",
            needed.flash,
            needed.ram,
            self.name(),
            has.flash,
            has.ram,
            listed(remedies.into_iter()),
        )
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}
