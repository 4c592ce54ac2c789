//! The nRF52840-DK, with no SoftDevice or bootloader. QEMU has no model of it.

pub const BOARD: super::Board = super::Board {
    name: "nrf52840",
    target: "thumbv7em-none-eabihf",
    flash: (0, 1024),
    ram: (0x2000_0000, 256),
    qemu: None,
    probe_chip: "nRF52840_xxAA",
    console: Some(super::Console { page_bytes: 4096, pins: [6, 8] }),
};
