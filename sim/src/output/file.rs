//! Output files, replaced whole or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;

pub struct OutputFile<'a> {
    pub path: &'a Path,
    /// Where a symbolic link leads.
    target: PathBuf,
}

impl<'a> OutputFile<'a> {
    /// Refuses, before any long work, a path that cannot be written or that is one of the `inputs`.
    pub fn check(path: &'a Path, inputs: &[Option<&Path>]) -> Result<Self> {
        let name = path.display();
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let mut inputs = inputs.iter().flatten().filter_map(|input| fs::canonicalize(input).ok());
        ensure!(
            !inputs.any(|input| input == target),
            "{name} is also an input: choose another name for the output"
        );
        ensure!(!target.is_dir(), "cannot write {name}: it is a folder");
        ensure!(
            target.parent().is_some_and(Path::is_dir),
            "cannot write {name}: its folder does not exist"
        );
        Ok(Self { path, target })
    }

    /// [`Self::check`] for another output of the same command, if there is one.
    pub fn check_second(
        &self,
        path: Option<&'a Path>,
        inputs: &[Option<&Path>],
    ) -> Result<Option<Self>> {
        let Some(path) = path else { return Ok(None) };
        let second = Self::check(path, inputs)?;
        ensure!(second.target != self.target, "two outputs name one file, {}", path.display());
        Ok(Some(second))
    }

    pub fn replace(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        self.try_replace(write).with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn try_replace(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let fill = |file: &File| -> Result<()> {
            let mut out = BufWriter::with_capacity(1 << 16, file);
            write(&mut out)?;
            Ok(out.flush()?)
        };
        if fs::metadata(&self.target).is_ok_and(|old| !old.is_file()) {
            // A device or a pipe is written to, never replaced.
            return fill(&File::options().write(true).open(&self.target)?);
        }
        // On Linux it has no name until it is whole, so not even a signal leaves a part behind.
        let new = AtomicWriteFile::open(&self.target)?;
        fill(new.as_file())?;
        Ok(new.commit()?)
    }
}
