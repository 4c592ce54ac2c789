//! The picorec simulator: files, names, buffers, threads and printing around the core.
//!
//! It is a library so that the benchmarks and tests can read files as the commands do. The command
//! line is the interface; nothing here is stable.

pub mod boards;
mod commands;
mod counters;
pub mod dataset;
mod device_image;
mod explanation;
mod finishing;
mod flash_file;
mod indexing;
pub mod input;
mod model_file;
mod new_items;
mod output;
mod page;
mod projection;
pub mod serving;
mod shaping;
mod splits;
pub mod testing;
pub mod threads;
pub mod training;
mod world;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;

use commands::Command;
use output::results::Format;

/// Train, evaluate and query recommenders that run on a microcontroller. With no command, a tour.
#[derive(Parser)]
#[command(name = "picorec", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// How to print results
    #[arg(long, global = true, default_value = "table", help_heading = "General")]
    format: Format,
    /// Threads to use; no result depends on it [default: one to a core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256), help_heading = "General")]
    threads: Option<u16>,
    /// Run the scalar code that a microcontroller runs, not SIMD; no result depends on it
    #[arg(long, global = true, help_heading = "General")]
    scalar: bool,
}

/// Runs the command line. The status is 1 for bad input and 2 for bad usage.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let cli = Cli::parse_from(arguments);
    picorec::use_scalar_code(cli.scalar);
    let threads = threads::Threads::new(cli.threads.map(Into::into));
    match cli.command.unwrap_or(Command::Demo).run(cli.format, &threads) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output::terminal::note(format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// A reader such as `head` has seen all that it wanted.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<std::io::Error>()
        .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct ReadmeExample;
