//! One module to each command.

mod demo;
mod device;
mod eval;
mod explain;
mod export;
mod import;
mod inspect;
mod pca;
mod predict;
mod recommend;
mod replay;
mod report;
mod similar;
mod simulate;
mod survey;
mod train;

use anyhow::Result;
use clap::{CommandFactory, Subcommand};

use crate::output::results::{self, Format};
use crate::threads::Threads;

#[derive(Subcommand)]
pub enum Command {
    /// A tour of the methods, on a built-in table
    Demo,
    /// Train a model on a file of ratings or events, or on a catalogue alone
    Train(train::Train),
    /// Predict a rating for each user and item in a file
    Predict(predict::Predict),
    /// List the best items that a person has not rated
    Recommend(recommend::Recommend),
    /// Ask a newcomer about the few items that tell most of their taste
    Survey(survey::SurveyCommand),
    /// List the people most like a person, or the items most like an item
    Similar(similar::Similar),
    /// Show one prediction term by term
    Explain(explain::Explain),
    /// Measure algorithms beside the baselines
    Eval(eval::Eval),
    /// Find the principal components of a table, or of ratings
    Pca(pca::PcaCommand),
    /// Write one page that shows what a model learns from some ratings
    Report(report::Report),
    /// Write the image that a device serves
    Export(export::Export),
    /// Play a log through the device's code, guessing each event before learning it
    Replay(replay::Replay),
    /// The device's console, with a file for its flash
    Device(device::Device),
    /// Watch a recommender learn from its own lists, on made-up people
    Simulate(simulate::Simulate),
    /// Make a model from factors that were trained elsewhere
    Import(import::Import),
    /// Show what a model holds, and the flash and RAM that it needs
    Inspect(inspect::Inspect),
    /// Print the script that completes commands and flags in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn run(self, format: Format, threads: &Threads) -> Result<()> {
        match self {
            Self::Demo => demo::run(format),
            Self::Train(command) => command.run(format, threads),
            Self::Predict(command) => command.run(format, threads),
            Self::Recommend(command) => command.run(format, threads),
            Self::Similar(command) => command.run(format),
            Self::Explain(command) => command.run(format),
            Self::Eval(command) => command.run(format, threads),
            Self::Pca(command) => command.run(format),
            Self::Export(command) => command.run(format, threads),
            Self::Report(command) => command.run(threads),
            Self::Survey(command) => command.run(format),
            Self::Import(command) => command.run(),
            Self::Replay(command) => command.run(format, threads),
            Self::Device(command) => command.run(),
            Self::Simulate(command) => command.run(format, threads),
            Self::Inspect(command) => command.run(format),
            Self::Completions { shell } => {
                // Into memory first, as the generator panics on a closed pipe.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut crate::Cli::command(), "picorec", &mut script);
                Ok(results::print_text(&String::from_utf8(script)?)?)
            }
        }
    }
}
