//! What the build needs to know of each board.

mod hifive1;
mod microbit;
mod nrf52840;
mod stm32f405;

pub struct Board {
    /// Also its cargo feature.
    pub name: &'static str,
    pub target: &'static str,
    /// The origin, and the length in KiB.
    pub flash: (u32, u32),
    pub ram: (u32, u32),
    pub qemu: Option<&'static str>,
    /// What probe-rs calls the chip.
    pub probe_chip: &'static str,
    /// Only the Nordic boards have the drivers for one.
    pub console: Option<Console>,
}

pub struct Console {
    pub page_bytes: u32,
    /// To send and to receive, wired to the board's USB serial port.
    pub pins: [u32; 2],
}

pub const DEFAULT: Board = stm32f405::BOARD;
pub const OTHERS: [Board; 3] = [microbit::BOARD, nrf52840::BOARD, hifive1::BOARD];
