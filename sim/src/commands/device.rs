use std::io::{self, Read, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use picorec::profile::{Console, Profiles, Request, Size};

use crate::flash_file::FlashFile;
use crate::input::decoded;
use crate::model_file::ModelFile;
use crate::output::file::OutputFile;

#[derive(Args)]
pub struct Device {
    #[command(flatten)]
    model: ModelFile,
    /// The file that stands for the board's flash. It is made if it is not there
    #[arg(long, value_name = "FILE", help_heading = None)]
    flash: PathBuf,
}

impl Device {
    pub fn run(self) -> Result<()> {
        let file = OutputFile::check(&self.flash, &self.model.paths())?;
        self.model.open(|model| {
            let mut memory = vec![0.0; Size::CONSOLE.memory(model.predictor.rank)];
            Profiles::new(model, Size::CONSOLE, &mut memory)?;
            let mut flash = FlashFile::open(&file)?;
            // The last line counts even if nothing ends it.
            let mut input = io::BufReader::new(decoded(io::stdin(), &self.model.text))
                .chain(&b"\n"[..])
                .bytes();
            loop {
                let (profiles, mut answer) =
                    (Profiles::new(model, Size::CONSOLE, &mut memory)?, Vec::new());
                let mut console =
                    Console::start(profiles, &mut flash, &mut |bytes| answer.extend(bytes))
                        .with_context(|| self.flash.display().to_string())?;
                let mut request = None;
                while print(&mut answer).map(|()| request.is_none())? {
                    let Some(byte) = input.next().transpose()? else { return Ok(()) };
                    request = console.feed(byte, &mut |bytes| answer.extend(bytes));
                }
                if request == Some(Request::Quit) {
                    return Ok(());
                }
            }
        })
    }
}

/// A serial terminal needs the carriage returns, and this one does not.
fn print(answer: &mut Vec<u8>) -> io::Result<()> {
    answer.retain(|&byte| byte != b'\r');
    if answer.is_empty() { Ok(()) } else { io::stdout().write_all(&std::mem::take(answer)) }
}
