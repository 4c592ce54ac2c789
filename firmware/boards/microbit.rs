//! The BBC micro:bit v1: an nRF51822 with a Cortex-M0, and no SoftDevice.

pub const BOARD: super::Board = super::Board {
    name: "microbit",
    target: "thumbv6m-none-eabi",
    flash: (0, 256),
    ram: (0x2000_0000, 16),
    qemu: Some("qemu-system-arm -M microbit"),
    probe_chip: "nRF51822_xxAA",
    console: Some(super::Console { page_bytes: 1024, pins: [24, 25] }),
};
