//! A model on disk.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use picorec::{Model, image};
use zerocopy::IntoBytes;

use crate::input::{TextOptions, titles};
use crate::output::file::OutputFile;

#[derive(Args)]
pub struct ModelFile {
    /// A model from `picorec train`
    #[arg(value_name = "MODEL")]
    path: PathBuf,
    /// A catalogue of item ids and titles, in place of the titles in the model
    #[arg(long, value_name = "FILE")]
    items: Option<PathBuf>,
    #[command(flatten)]
    pub text: TextOptions,
}

impl ModelFile {
    /// Opens the model in place and lends it to `then`.
    pub fn open(&self, then: impl FnOnce(&Model) -> Result<()>) -> Result<()> {
        let name = self.path.display();
        let (words, len) = self.read().with_context(|| format!("cannot read {name}"))?;
        let model = image::open(&words.as_bytes()[..len]).with_context(|| name.to_string())?;
        match &self.items {
            Some(path) => {
                let titles = titles::read(path, model.item_names, &self.text)?;
                then(&Model { titles: titles.view(), ..model })
            }
            None => then(&model),
        }
    }

    /// The file's bytes, held in words for their alignment, and how many there are.
    fn read(&self) -> std::io::Result<(Vec<u32>, usize)> {
        let mut file = File::open(&self.path)?;
        let mut words = vec![0; file.metadata()?.len() as usize / 4 + 16];
        let mut len = 0;
        loop {
            // One word comes first, so that a huge file of something else is refused at once.
            let end = if len == 0 { 4 } else { words.len() * 4 };
            let count = file.read(&mut words.as_mut_bytes()[len..end])?;
            len += count;
            if count == 0 || words.as_bytes()[0] != image::MAGIC[0] {
                return Ok((words, len));
            }
            if len == words.len() * 4 {
                words.resize(words.len() * 2, 0);
            }
        }
    }
}

pub fn save(model: &Model, file: &OutputFile) -> Result<()> {
    file.replace(|out| {
        let mut outcome = Ok(());
        image::write(model, |bytes| {
            if outcome.is_ok() {
                outcome = out.write_all(bytes);
            }
        })?;
        Ok(outcome?)
    })
}
