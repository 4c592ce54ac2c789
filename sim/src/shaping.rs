//! The flags that shape a list, and the rules that they name.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::Args;
use picorec::Model;
use picorec::model::Shaping;
use picorec::rank::{ItemSet, Rules};

use crate::input::catalogue::Catalogue;
use crate::input::names::Interner;
use crate::input::{TextOptions, id_lists};
use crate::serving::Serving;
use crate::training::share;

#[derive(Args)]
#[command(next_help_heading = "Shaping lists")]
pub struct ShapingFlags {
    /// List only these items: a file with an id to a row, or ids with commas between
    #[arg(long, value_name = "ITEMS", allow_hyphen_values = true)]
    allow: Option<String>,
    /// Never list these items, given likewise
    #[arg(long, value_name = "ITEMS", allow_hyphen_values = true)]
    deny: Option<String>,
    /// The column of --items that groups them, such as the artist
    #[arg(long, value_name = "COLUMN", requires_all = ["cap", "items"])]
    group: Option<String>,
    /// The most items from one group
    #[arg(long, value_name = "N", requires = "group", value_parser = clap::value_parser!(u32).range(1..))]
    cap: Option<u32>,
    /// From 0 to 1: how much score to give up for items that are less alike and less popular
    #[arg(long, default_value_t = 0.0, allow_negative_numbers = true, value_parser = share())]
    diversity: f32,
    /// The share of the slots that go to random items. Adds each item's propensity
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true, value_parser = share())]
    pub explore: Option<f32>,
    /// The share of the lists that are wholly random, and marked for eval to score apart
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true, value_parser = share())]
    pub holdout: Option<f32>,
    /// Seeds the exploration. Give another for each round of lists
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
}

/// What a [`Rules`] borrows.
pub struct RuleBuffers {
    allow: Option<Vec<u8>>,
    deny: Option<Vec<u8>>,
    groups: Vec<u16>,
}

impl ShapingFlags {
    pub fn read_rules(
        &self,
        model: &Model,
        catalogue: Option<&Catalogue>,
        text: &TextOptions,
    ) -> Result<RuleBuffers> {
        let set = |given: &Option<String>, flag| {
            given.as_ref().map(|items| item_set(items, model, text).context(flag)).transpose()
        };
        let groups = self
            .group
            .as_ref()
            .zip(catalogue)
            .map(|(column, catalogue)| groups(model, catalogue, column));
        Ok(RuleBuffers {
            allow: set(&self.allow, "--allow")?,
            deny: set(&self.deny, "--deny")?,
            groups: groups.transpose()?.unwrap_or_default(),
        })
    }

    pub fn shaping<'a>(&self, buffers: &'a RuleBuffers) -> Shaping<'a> {
        let rules = Rules {
            allow: buffers.allow.as_deref().map(ItemSet),
            deny: ItemSet(buffers.deny.as_deref().unwrap_or_default()),
            groups: &buffers.groups,
            cap: self.cap.unwrap_or(0) as usize,
        };
        Shaping {
            rules,
            diversity: self.diversity,
            explore: self.explore.unwrap_or(0.0),
            holdout: self.holdout.unwrap_or(0.0),
        }
    }
}

fn item_set(items: &str, model: &Model, text: &TextOptions) -> Result<Vec<u8>> {
    let (mut bytes, path) = (vec![0; model.item_count().div_ceil(8)], Path::new(items));
    let mut insert =
        |name: &str| model.item_named(name).map(|item| ItemSet::insert(&mut bytes, item));
    if model.item_names.find(items).is_some() {
        insert(items)?;
    } else if path.exists() {
        id_lists::for_each(path, model.item_names, text, insert)?;
    } else {
        items
            .split(',')
            .filter(|name| !name.trim().is_empty())
            .try_for_each(insert)
            .context("there is no file of that name either")?;
    }
    Ok(bytes)
}

/// Only a group of two or more needs a number.
fn groups(model: &Model, catalogue: &Catalogue, column: &str) -> Result<Vec<u16>> {
    let (cell, mut names, mut sizes) = (catalogue.column(column)?, Interner::default(), Vec::new());
    let mut number = |item| {
        let name = model.item_names.get(item).and_then(&cell).filter(|name| !name.is_empty());
        name.map(|name| names.number_of(&name.to_lowercase()).map(|number| number as usize))
            .transpose()
    };
    let numbers = (0..model.item_count()).map(&mut number).collect::<Result<Vec<_>>>()?;
    sizes.resize(names.names.count(), 0usize);
    numbers.iter().flatten().for_each(|&number| sizes[number] += 1);
    let shared: Vec<usize> = sizes
        .iter()
        .scan(0, |count, &size| {
            *count += usize::from(size > 1);
            Some(if size > 1 { *count } else { 0 })
        })
        .collect();
    ensure!(
        shared.iter().all(|&group| group <= u16::MAX.into()),
        "{column} has over {} groups of two or more",
        u16::MAX
    );
    Ok(numbers.into_iter().map(|number| number.map_or(0, |number| shared[number] as u16)).collect())
}
