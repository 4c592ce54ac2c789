//! Ways to part data for training and for testing. Each part is a data set of its own, so that
//! training does not even see the names in the test.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::dataset::Dataset;
use crate::input::RatingsOptions;
use crate::input::ratings::RatingsFile;
use crate::output::terminal::{counted, note};

pub struct Split {
    pub train: Dataset,
    pub test: Dataset,
}

impl Split {
    pub fn with_file(train: Dataset, test: &Path, options: &RatingsOptions) -> Result<Self> {
        let test = Dataset::read(test, options)?;
        test.note_strangers(train.users.view(), train.items.view());
        Ok(Self { train, test })
    }
}

/// Each of `count` random parts in turn is the test.
pub fn folds(
    dataset: &Dataset,
    count: u8,
    seed: u64,
) -> Result<impl Iterator<Item = Result<Split>>> {
    let len = dataset.ratings.len();
    ensure!(len >= count.into(), "{} cannot make {count} folds", counted(len, "rating"));
    let mut fold_of: Vec<u8> = (0..count).cycle().take(len).collect();
    picorec::draw(&mut fold_of, len, &mut picorec::seeded(seed));
    Ok((0..count).map(move |fold| {
        Ok(Split {
            train: dataset.part(|at| fold_of[at] != fold)?,
            test: dataset.part(|at| fold_of[at] == fold)?,
        })
    }))
}

/// The latest `share` of the rows is the test. Rows of one moment stay together.
pub fn by_time(file: &RatingsFile, share: f32, keep: impl Fn(usize) -> bool) -> Result<Split> {
    let times: Vec<f64> = file.times()?.iter().map(|time| time.utc).collect();
    let mut sorted = times.clone();
    sorted.sort_unstable_by(f64::total_cmp);
    let wanted = (sorted.len() as f64 * (1.0 - f64::from(share))).round() as usize;
    let later = sorted
        .iter()
        .skip(wanted.min(sorted.len().saturating_sub(1)))
        .find(|&&time| time > sorted[0]);
    let Some(&start) = later else {
        anyhow::bail!("every row has the same time, so none is later than the rest")
    };
    note("the earlier rows, to train on, and then the later, to test on:");
    Ok(Split {
        train: file.read(|row| keep(row) && times[row] < start)?,
        test: file.read(|row| keep(row) && times[row] >= start)?,
    })
}
