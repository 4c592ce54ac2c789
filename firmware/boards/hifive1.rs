//! The HiFive1 Rev B. Its bootloader has the first 64 KiB; the rest is what SiFive's SDK maps.

pub const BOARD: super::Board = super::Board {
    name: "hifive1",
    target: "riscv32imac-unknown-none-elf",
    flash: (0x2001_0000, 424),
    ram: (0x8000_0000, 16),
    qemu: Some("qemu-system-riscv32 -M sifive_e,revb=true"),
    probe_chip: "fe310-g002",
    console: None,
};
