//! A model on disk.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use picorec::factors::Side;
use picorec::image::ImageError;
use picorec::{ItemId, Model, image};
use zerocopy::IntoBytes;

use crate::input::TextOptions;
use crate::input::catalogue::Catalogue;
use crate::input::names::NameList;
use crate::new_items::with_catalogue;
use crate::output::file::OutputFile;
use crate::output::terminal::counted;
use crate::training::algorithm_name;

#[derive(Args)]
pub struct ModelFile {
    /// A model from `picorec train`, or an image from `picorec export`
    #[arg(value_name = "MODEL")]
    path: PathBuf,
    /// A catalogue of item ids, titles and attributes. A model trained with one places its new items
    #[arg(long, value_name = "FILE")]
    items: Option<PathBuf>,
    #[command(flatten)]
    pub text: TextOptions,
}

impl ModelFile {
    pub fn at(path: &Path) -> Self {
        Self { path: path.into(), items: None, text: TextOptions::default() }
    }

    /// The files that it reads.
    pub fn paths(&self) -> [Option<&Path>; 2] {
        [Some(&self.path), self.items.as_deref()]
    }

    /// Opens the model in place and lends it to `then`.
    pub fn open_as_stored(&self, then: impl FnOnce(&Model) -> Result<()>) -> Result<()> {
        let name = self.path.display();
        let (words, len) = self.read().with_context(|| format!("cannot read {name}"))?;
        then(&image::open(&words.as_bytes()[..len]).with_context(|| name.to_string())?)
    }

    /// As stored, with `--items`, and with what an export packed also spelled out: names as text,
    /// and int8 as floats to show. Scores still come from the int8.
    pub fn open(&self, then: impl FnOnce(&Model) -> Result<()>) -> Result<()> {
        self.open_with_catalogue(|model, _| then(model))
    }

    pub fn open_with_catalogue(
        &self,
        then: impl FnOnce(&Model, Option<&Catalogue>) -> Result<()>,
    ) -> Result<()> {
        self.open_as_stored(|stored| {
            check_parts(stored).with_context(|| self.path.display().to_string())?;
            let (mut names, mut biases, mut factors) =
                (NameList::default(), Vec::new(), Vec::new());
            stored.item_numbers.iter().try_for_each(|number| names.push(&number.to_string()))?;
            for item in (0..).map(ItemId).take(stored.int8.count()) {
                let mut values = stored.int8.values(item);
                biases.extend(values.next());
                factors.extend(values);
            }
            let mut model = *stored;
            if names.count() > 0 {
                model.item_names = names.view();
            }
            if !biases.is_empty() {
                model.predictor.items = Side { biases: &biases, factors: &factors };
            }
            let Some(path) = &self.items else { return then(&model, None) };
            let catalogue = Catalogue::read(path, model.item_names, &self.text)?;
            with_catalogue(model, &catalogue, |model| then(&model, Some(&catalogue)))
        })
    }

    /// The file's bytes, held in words for their alignment, and how many there are.
    fn read(&self) -> std::io::Result<(Vec<u32>, usize)> {
        let mut file = File::open(&self.path)?;
        // The first word comes alone, so that a huge file of something else is refused at once.
        let (mut words, mut len) = (vec![0], 0);
        loop {
            let count = file.read(&mut words.as_mut_bytes()[len..])?;
            len += count;
            if count == 0 || !image::MAGIC.starts_with(&words.as_bytes()[..len.min(4)]) {
                return Ok((words, len));
            }
            if len == 4 {
                let first = words[0];
                words = vec![0; file.metadata()?.len() as usize / 4 + 16];
                words[0] = first;
            } else if len == words.len() * 4 {
                words.resize(words.len() * 2, 0);
            }
        }
    }
}

/// The core answers whatever a model's parts hold. The commands count on each part being whole.
fn check_parts(model: &Model) -> Result<(), ImageError> {
    let (predictor, items, users) =
        (&model.predictor, model.item_count(), model.user_names.ends.len());
    let (floats, bytes) = (predictor.items.biases.len(), model.int8.count());
    let of_items = [
        floats + bytes,
        model.item_counts.len(),
        model.item_noise.len(),
        model.titles.ends.len(),
        model.by_item.row_count(),
    ];
    let of_users =
        [predictor.users.biases.len(), model.rated.ends.len(), model.by_user.row_count()];
    let agree = items > 0
        && model.item_names.ends.len() + model.item_numbers.len() == items
        && (predictor.rank == 0 || floats + bytes > 0)
        && of_items.iter().all(|&len| len == 0 || len == items)
        && of_users.iter().all(|&len| len == 0 || len == users)
        && model.rated.ends.is_sorted();
    if agree { Ok(()) } else { Err(ImageError::Inconsistent) }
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

/// Saves a model, and returns a line that says so.
pub fn save_and_describe(model: &Model, file: &OutputFile) -> Result<String> {
    save(model, file)?;
    let mut summary = format!("wrote {}: {}", file.path.display(), algorithm_name(model.algorithm));
    if model.predictor.rank > 0 {
        summary += &format!(", rank {}", model.predictor.rank);
    }
    if let placed @ 1.. = model.item_counts.iter().filter(|&&count| count == 0).count() {
        summary += &format!(", {} placed by attributes", counted(placed, "unrated item"));
    }
    Ok(summary + &format!(", {} bytes", image::size(model)))
}
