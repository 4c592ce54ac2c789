//! Ids as text. Memory depends on how many there are, never on their values.

use std::hash::BuildHasher;

use anyhow::{Context, Result};
use hashbrown::HashTable;
use picorec::model::Names;

/// The owned form of [`Names`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NameList {
    ends: Vec<u32>,
    text: Vec<u8>,
}

impl NameList {
    pub fn view(&self) -> Names<'_> {
        Names { ends: &self.ends, text: &self.text }
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, index: usize) -> &str {
        self.view().get(index).unwrap_or_default()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.count()).map(|index| self.get(index))
    }

    pub fn push(&mut self, name: &str) -> Result<()> {
        self.text.extend_from_slice(name.as_bytes());
        self.ends.push(self.text.len().try_into().context("the names take over 4 GiB")?);
        Ok(())
    }

    /// The position of each of these names in `other`, or `u32::MAX`.
    pub fn positions_in(&self, other: Names<'_>) -> Vec<u32> {
        self.iter().map(|name| other.find(name).map_or(u32::MAX, |at| at as u32)).collect()
    }
}

/// Numbers names in the order that they come.
#[derive(Default)]
pub struct Interner {
    pub names: NameList,
    numbers: HashTable<(u64, u32)>,
    hasher: foldhash::fast::RandomState,
}

impl Interner {
    /// The number of `name`. `checked` gives it as text, and is called only when it is new.
    #[inline]
    pub fn number<'a>(
        &mut self,
        name: &[u8],
        checked: impl FnOnce() -> Result<&'a str>,
    ) -> Result<u32> {
        // Most ids fit in the key itself, which saves a cache miss on the text.
        let short = name.len() < 8;
        let key = match short {
            true => name.iter().fold(1, |key, &byte| key << 8 | u64::from(byte)),
            false => self.hasher.hash_one(name) | 1 << 63,
        };
        let hash = self.hasher.hash_one(key);
        let same = |&(other, number): &(u64, u32)| {
            other == key && (short || self.names.view().bytes(number as usize) == Some(name))
        };
        if let Some(&(_, number)) = self.numbers.find(hash, same) {
            return Ok(number);
        }
        let number = self.names.count() as u32;
        self.names.push(checked()?)?;
        self.numbers.insert_unique(hash, (key, number), |&(key, _)| self.hasher.hash_one(key));
        Ok(number)
    }

    /// The names in [`Names::order`], and the new position of each number. A model then does not
    /// depend on the order of a file's rows.
    pub fn sorted(&self) -> Result<(NameList, Vec<u32>)> {
        let mut order: Vec<(&str, usize)> = self.names.iter().zip(0..).collect();
        order.sort_by(|(first, _), (second, _)| Names::order(first.as_bytes(), second.as_bytes()));
        let (mut sorted, mut positions) = (NameList::default(), vec![0; order.len()]);
        for (position, (name, number)) in (0..).zip(order) {
            positions[number] = position;
            sorted.push(name)?;
        }
        Ok((sorted, positions))
    }
}
