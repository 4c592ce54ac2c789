//! Any STM32F405RG board. The RAM is SRAM1 and SRAM2; the 64 KiB of core-coupled RAM is unused.

pub const BOARD: super::Board = super::Board {
    name: "stm32f405",
    target: "thumbv7em-none-eabihf",
    flash: (0x0800_0000, 1024),
    ram: (0x2000_0000, 128),
    qemu: Some("qemu-system-arm -M netduinoplus2"),
    probe_chip: "STM32F405RG",
    console: None,
};
