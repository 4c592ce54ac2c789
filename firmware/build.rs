//! Writes the board's memory map, takes in the model, and tells the runner where to run.

mod boards;

use std::path::{Path, PathBuf};
use std::{env, fs};

use boards::{Board, Console};
use picorec::profile::Size;
use zerocopy::IntoBytes;

fn main() {
    if let Err(problem) = build() {
        println!("cargo::error={problem}");
    }
}

fn has_feature(name: &str) -> bool {
    env::var_os(format!("CARGO_FEATURE_{}", name.to_uppercase())).is_some()
}

fn build() -> Result<(), Box<dyn std::error::Error>> {
    let mut chosen = boards::OTHERS.into_iter().filter(|board| has_feature(board.name));
    let board = chosen.next().unwrap_or(boards::DEFAULT);
    if chosen.next().is_some() {
        return Err("choose one board".into());
    }
    if env::var("TARGET")? != board.target {
        return Err(format!("the {} needs --target {}", board.name, board.target).into());
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let (mut program, mut facts) = (board.flash, take_model(&out)?);
    if has_feature("console") {
        let Console { page_bytes, pins } =
            board.console.as_ref().ok_or("the console needs the microbit or the nrf52840")?;
        program.1 -= (Size::CONSOLE_FLASH >> 10) as u32;
        facts += &format!("pub const JOURNAL_START: u32 = {};\n", program.0 + (program.1 << 10));
        facts += &format!(
            "pub const PAGE_BYTES: usize = {page_bytes};\npub const SERIAL_PINS: [u32; 2] = {pins:?};\n"
        );
        println!("cargo::rustc-env=PICOREC_CONSOLE=1");
    }
    link(&board, program, &out)?;
    fs::write(out.join("model.rs"), facts)?;

    let (name, flash, ram) = (board.name, board.flash.1, board.ram.1);
    println!("cargo::rustc-env=PICOREC_BOARD={name}, {flash} KiB of flash and {ram} KiB of RAM");
    // Cargo passes these on to the runner.
    match (has_feature("hardware"), board.qemu) {
        (true, _) => println!("cargo::rustc-env=PICOREC_PROBE_CHIP={}", board.probe_chip),
        (false, Some(qemu)) => println!("cargo::rustc-env=PICOREC_QEMU={qemu}"),
        (false, None) => {}
    }
    Ok(())
}

fn link(board: &Board, program: (u32, u32), out: &Path) -> std::io::Result<()> {
    let region = |name, (origin, kibibytes)| {
        format!("{name} : ORIGIN = {origin:#x}, LENGTH = {kibibytes}K\n")
    };
    let mut map =
        format!("MEMORY {{\n{}{}}}\n", region("FLASH", program), region("RAM", board.ram));
    if board.target.starts_with("riscv") {
        for (memory, sections) in [("FLASH", "TEXT RODATA"), ("RAM", "DATA BSS HEAP STACK")] {
            map.extend(
                sections
                    .split(' ')
                    .map(|name| format!("REGION_ALIAS(\"REGION_{name}\", {memory});\n")),
            );
        }
    }
    println!("cargo::rustc-link-search={}", out.display());
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rustc-link-arg=-Tdefmt.x");
    fs::write(out.join("memory.x"), map)
}

/// The device checks the image for itself. It is opened here only to leave out the code and the
/// memory that it does not need. Returns the constants that say what it is.
fn take_model(out: &Path) -> Result<String, Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-env-changed=PICOREC_MODEL");
    let path = env::var_os("PICOREC_MODEL").filter(|path| !path.is_empty()).map(PathBuf::from);
    let mut bytes = Vec::new();
    if let Some(path) = &path {
        println!("cargo::rerun-if-changed={}", path.display());
        bytes = fs::read(path)
            .map_err(|error| format!("cannot read PICOREC_MODEL, {}: {error}", path.display()))?;
    }
    let mut words = vec![0u32; bytes.len().div_ceil(4)];
    words.as_mut_bytes()[..bytes.len()].copy_from_slice(&bytes);
    let model = picorec::image::open(&words.as_bytes()[..bytes.len()]).unwrap_or_default();
    let mut facts = format!("pub const INT8: bool = {};\n", model.int8.count() > 0);
    facts += &match has_feature("console") {
        true => format!("pub const RANK: usize = {};\n", model.predictor.rank),
        false => format!(
            "pub const GIVEN: bool = {};\npub const SLOTS: usize = {};\n",
            path.is_some(),
            model.slots_needed()
        ),
    };
    fs::write(out.join("model.bin"), bytes)?;
    Ok(facts)
}
