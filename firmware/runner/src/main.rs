//! What `cargo run` starts: runs the firmware in QEMU or on a board, and exits with its status.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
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
    let mut words = qemu.split(' ');
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words).args("-display none -monitor none".split(' '));
    command.args(["-semihosting-config", "enable=on,target=native", "-kernel", elf]);
    let install = "`sudo apt-get install qemu-system-arm qemu-system-misc` or `brew install qemu`";
    if env::var_os("PICOREC_CONSOLE").is_some() {
        return converse(start(
            command.args(["-serial", "stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped()),
            install,
        )?);
    }
    let table = Table::parse(&fs::read(elf)?)?.context("the firmware has no defmt strings")?;
    let mut child = start(
        command.args(["-serial", "none"]).stdin(Stdio::null()).stdout(Stdio::piped()),
        install,
    )?;
    let output = child.stdout.take().context("QEMU has no output")?;
    if let Err(error) = print_frames(&table, output) {
        child.kill()?;
        return Err(error);
    }
    Ok(child)
}

/// Passes lines to the console one at a time, as its serial port has no flow control.
fn converse(mut child: Child) -> Result<Child> {
    let (mut port, output) =
        child.stdin.take().zip(child.stdout.take()).context("QEMU has no serial port")?;
    let mut answers = BufReader::new(output).split(b'\n');
    let mut print_until = |ends: &[&str]| -> Result<bool> {
        for line in answers.by_ref() {
            let line = String::from_utf8_lossy(&line?).trim_end_matches('\r').to_owned();
            writeln!(io::stdout(), "{line}")?;
            if ends.iter().any(|end| line == *end || end.ends_with(' ') && line.starts_with(end)) {
                return Ok(true);
            }
        }
        Ok(false)
    };
    let mut talk = || -> Result<()> {
        let mut is_running = print_until(&["picorec is "])?;
        let mut lines = io::stdin().lock().split(b'\n');
        while is_running {
            let Some(line) = lines.next().transpose()? else {
                return Ok(port.write_all(b"quit\n")?);
            };
            let line = line.trim_ascii();
            if !line.is_empty() && !line.starts_with(b"#") {
                port.write_all(&[line, b"\n"].concat())?;
                let ends: &[&str] = if line.eq_ignore_ascii_case(b"reset") {
                    &["picorec is "]
                } else {
                    &["ok", "error: "]
                };
                is_running = print_until(ends)? && !line.eq_ignore_ascii_case(b"quit");
            }
        }
        Ok(())
    };
    if let Err(error) = talk() {
        child.kill()?;
        return Err(error);
    }
    // The answer to the last `quit` needs somewhere to go.
    answers.count();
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
