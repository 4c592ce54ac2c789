//! Ids as text, kept as written.

use std::hash::BuildHasher;

use anyhow::{Context, Result};
use hashbrown::HashTable;
use picorec::model::Names;

use super::lookalikes;
use crate::output::terminal::note;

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

    pub fn of<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let mut list = Self::default();
        names.into_iter().try_for_each(|name| list.push(name))?;
        Ok(list)
    }

    pub fn quiet_positions_in(&self, known: Names<'_>) -> Vec<u32> {
        self.iter().map(|name| known.find(name).map_or(u32::MAX, |at| at as u32)).collect()
    }

    /// The position of each of these names among a model's, or `u32::MAX`. Says if any is missing.
    pub fn positions_in(&self, known: Names<'_>, kind: &str) -> Vec<u32> {
        let positions = self.quiet_positions_in(known);
        let mut missing = self.iter().zip(&positions).filter(|(_, at)| **at == u32::MAX);
        if let Some((first, _)) = missing.next() {
            let problem = lookalikes::not_found(first, known, kind);
            match missing.count() {
                0 => note(format!("note: {problem}")),
                more => note(format!("note: {problem}; nor are {more} more of {}", self.count())),
            }
        }
        positions
    }
}

/// Numbers names in the order that they come.
#[derive(Default)]
pub struct Interner {
    pub names: NameList,
    /// One more than the number of each [`small_integer`]. Most ids are such, and this table is
    /// a fraction of a hash table's size, so it stays in cache.
    by_value: Vec<u32>,
    by_hash: HashTable<(u64, u32)>,
    hasher: foldhash::fast::RandomState,
}

/// The value of up to six digits with no leading zero, a spelling that no other name shares.
#[inline]
fn small_integer(name: &[u8]) -> Option<usize> {
    let digit = |byte: u8| byte.is_ascii_digit().then(|| usize::from(byte - b'0'));
    match name {
        [] | [b'0', _, ..] | [_, _, _, _, _, _, _, ..] => None,
        _ => name.iter().try_fold(0, |value, &byte| Some(value * 10 + digit(byte)?)),
    }
}

impl Interner {
    /// The number of `name`. `checked` gives it as text, and is called only when it is new.
    #[inline]
    pub fn number<'a>(
        &mut self,
        name: &[u8],
        checked: impl FnOnce() -> Result<&'a str>,
    ) -> Result<u32> {
        let next = self.names.count() as u32;
        if let Some(value) = small_integer(name) {
            if let Some(&known @ 1..) = self.by_value.get(value) {
                return Ok(known - 1);
            }
            self.by_value.resize(self.by_value.len().max(value + 1), 0);
            self.by_value[value] = next + 1;
        } else {
            let hash = self.hasher.hash_one(name);
            let same = |&(other, number): &(u64, u32)| {
                other == hash && self.names.view().bytes(number as usize) == Some(name)
            };
            if let Some(&(_, known)) = self.by_hash.find(hash, same) {
                return Ok(known);
            }
            self.by_hash.insert_unique(hash, (hash, next), |&(hash, _)| hash);
        }
        self.names.push(checked()?)?;
        Ok(next)
    }

    pub fn number_of(&mut self, name: &str) -> Result<u32> {
        self.number(name.as_bytes(), || Ok(name))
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
