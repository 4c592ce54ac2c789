//! What `cargo run` starts: runs the firmware in QEMU or on a board, and exits with its status.

use std::io::{self, ErrorKind, Read, Write};
use std::process::{Child, Command, ExitCode, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use defmt_decoder::{DecodeError, Table};

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode> {
    let elf = env::args().nth(1).context("start this through `cargo run` in firmware/")?;
    let mut child = match (env::var("PICOREC_PROBE_CHIP"), env::var("PICOREC_QEMU")) {
        (Ok(chip), _) => start(
            Command::new("probe-rs").args(["run", "--chip", &chip, &elf]),
            "cargo install --locked probe-rs-tools",
        )?,
        (_, Ok(qemu)) => emulate(&qemu, &elf)?,
        _ => bail!("QEMU has no model of this board: flash it, as with `cargo flash-nrf52840`"),
    };
    Ok(child.wait()?.code().map_or(ExitCode::FAILURE, |code| (code as u8).into()))
}

fn start(command: &mut Command, install: &str) -> Result<Child> {
    let program = command.get_program().display().to_string();
    match command.spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("{program} is missing: install it with {install}")
        }
        outcome => outcome.with_context(|| format!("cannot start {program}")),
    }
}

/// Returns when the firmware has stopped printing.
fn emulate(qemu: &str, elf: &str) -> Result<Child> {
    let table = Table::parse(&fs::read(elf)?)?.context("the firmware has no defmt strings")?;
    let mut words = qemu.split(' ');
    let mut child = start(
        Command::new(words.next().unwrap_or_default())
            .args(words)
            .args("-display none -monitor none -serial none".split(' '))
            .args(["-semihosting-config", "enable=on,target=native", "-kernel", elf])
            .stdin(Stdio::null())
            .stdout(Stdio::piped()),
        "`sudo apt-get install qemu-system-arm qemu-system-misc` or `brew install qemu`",
    )?;
    let output = child.stdout.take().context("QEMU has no output")?;
    if let Err(error) = print_frames(&table, output) {
        child.kill()?;
        return Err(error);
    }
    Ok(child)
}

fn print_frames(table: &Table, mut output: impl Read) -> Result<()> {
    let (mut decoder, mut buffer) = (table.new_stream_decoder(), [0; 4096]);
    while let count @ 1.. = output.read(&mut buffer)? {
        decoder.received(&buffer[..count]);
        loop {
            match decoder.decode() {
                Ok(frame) => writeln!(io::stdout(), "{}", frame.display_message())?,
                Err(DecodeError::UnexpectedEof) => break,
                Err(DecodeError::Malformed) => bail!("the firmware's output is not defmt"),
            }
        }
    }
    Ok(())
}
