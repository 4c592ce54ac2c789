//! A catalogue's cells as numbered attributes from 0 to 1.
//!
//! An attribute is named `column` for a flag, `column = tag` for a tag, and `column ~ 1995` for a
//! knot. A number is shared between the knots on either side, so its effect can bend at each.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use picorec::factors::Attributes;
use picorec::model::Names;
use picorec::ratings::Entry;

use super::catalogue::{Catalogue, Column};
use super::names::{Interner, NameList};
use crate::training::SparseBuffers;

const KNOTS: usize = 7;
/// The commonest tags of a column that are kept.
const MAX_TAGS: usize = 1000;

/// The attributes of a model's items.
#[derive(Default)]
pub struct ItemAttributes {
    pub names: NameList,
    rows: SparseBuffers,
}

impl ItemAttributes {
    /// Finds the attributes that tell `items` apart.
    pub fn learn(catalogue: &Catalogue, items: Names<'_>) -> Result<Self> {
        catalogue.require_some_of(items)?;
        let positions: Vec<_> =
            (0..items.ends.len()).map(|item| catalogue.ids.view().find(items.get(item)?)).collect();
        let rows: Vec<usize> =
            positions.iter().flatten().map(|&position| catalogue.row(position)).collect();
        let mut names = Interner::default();
        for name in catalogue.columns.iter().flat_map(|column| names_in(column, &rows)) {
            names.number_of(&name)?;
        }
        let mut own = Self { names: names.sorted()?.0, rows: SparseBuffers::default() };
        let encoder = Encoder::new(catalogue, own.names.view());
        for position in positions {
            own.rows.push(position.map(|position| encoder.encode(position)).unwrap_or_default());
        }
        Ok(own)
    }

    pub fn view(&self) -> Attributes<'_> {
        Attributes { by_item: self.rows.view(), count: self.names.count() }
    }
}

/// `Action|Comedy`, `action, comedy` and `['Action', 'Comedy']` are all the same.
fn tags(cell: &str) -> Vec<String> {
    let tidy = |tag: &str| {
        tag.trim_matches(|letter: char| letter.is_whitespace() || "[]{}'\"".contains(letter))
            .to_lowercase()
    };
    let mut tags: Vec<_> =
        cell.split(['|', ';', ',']).map(tidy).filter(|tag| !tag.is_empty()).collect();
    tags.sort_unstable();
    tags.dedup();
    tags
}

fn names_in(column: &Column, rows: &[usize]) -> Vec<String> {
    let filled = rows.iter().filter(|&&row| !column.texts.get(row).is_empty()).count();
    let mut numbers: Vec<f32> =
        rows.iter().map(|&row| column.numbers[row]).filter(|number| !number.is_nan()).collect();
    if numbers.len() * 5 < filled * 4 {
        let mut counts = HashMap::<String, usize>::new();
        rows.iter()
            .flat_map(|&row| tags(column.texts.get(row)))
            .for_each(|tag| *counts.entry(tag).or_default() += 1);
        let mut shared: Vec<_> =
            counts.into_iter().filter(|&(_, count)| count > 1 && count < rows.len()).collect();
        shared.sort_unstable_by(|first, second| (second.1, &first.0).cmp(&(first.1, &second.0)));
        return shared
            .iter()
            .take(MAX_TAGS)
            .map(|(tag, _)| format!("{} = {tag}", column.name))
            .collect();
    }
    if numbers.iter().all(|number| [0.0, 1.0].contains(number)) {
        let set = numbers.iter().filter(|&&number| number == 1.0).count();
        return Vec::from_iter((0 < set && set < rows.len()).then(|| column.name.clone()));
    }
    numbers.sort_unstable_by(f32::total_cmp);
    let mut knots: Vec<f32> =
        (0..KNOTS).map(|knot| numbers[knot * (numbers.len() - 1) / (KNOTS - 1)]).collect();
    knots.dedup();
    knots
        .iter()
        .filter(|_| knots.len() > 1)
        .map(|knot| format!("{} ~ {knot}", column.name))
        .collect()
}

/// Reads a catalogue by the attributes that a model knows, whichever catalogue those came from.
pub struct Encoder<'a> {
    catalogue: &'a Catalogue,
    names: Names<'a>,
    kinds: Vec<Kind<'a>>,
}

/// What the model knows of one column, by the numbers of its attributes.
#[derive(Default)]
struct Kind<'a> {
    flag: Option<u32>,
    tags: HashMap<&'a str, u32>,
    /// In rising order.
    knots: Vec<(f32, u32)>,
}

impl<'a> Encoder<'a> {
    pub fn new(catalogue: &'a Catalogue, names: Names<'a>) -> Self {
        let kind = |column: &Column| {
            let mut kind = Kind::default();
            for index in 0..names.ends.len() as u32 {
                let Some(rest) =
                    names.get(index as usize).and_then(|name| name.strip_prefix(&column.name))
                else {
                    continue;
                };
                match rest.split_at_checked(3) {
                    Some((" = ", tag)) => kind.tags.extend([(tag, index)]),
                    Some((" ~ ", knot)) => {
                        kind.knots.extend(knot.parse().map(|knot: f32| (knot, index)))
                    }
                    _ if rest.is_empty() => kind.flag = Some(index),
                    _ => {}
                }
            }
            kind.knots.sort_by(|first, second| first.0.total_cmp(&second.0));
            kind
        };
        Self { catalogue, names, kinds: catalogue.columns.iter().map(kind).collect() }
    }

    /// The model's columns that the catalogue does not have.
    pub fn missing_columns(&self) -> Vec<&'a str> {
        let columns =
            (0..self.names.ends.len()).filter_map(|index| self.names.get(index)?.split(' ').next());
        let missing =
            columns.filter(|name| self.catalogue.columns.iter().all(|column| column.name != *name));
        missing.collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn knows_a_column(&self) -> bool {
        self.kinds
            .iter()
            .any(|kind| kind.flag.is_some() || !kind.tags.is_empty() || !kind.knots.is_empty())
    }

    /// The attributes of the item at a position in the catalogue's ids, in rising order.
    pub fn encode(&self, position: usize) -> Vec<Entry> {
        let (row, mut own) = (self.catalogue.row(position), Vec::new());
        for (column, kind) in self.catalogue.columns.iter().zip(&self.kinds) {
            let number = column.numbers[row];
            own.extend(kind.flag.filter(|_| number == 1.0).map(|index| (index, 1.0)));
            if !kind.tags.is_empty() {
                own.extend(
                    tags(column.texts.get(row))
                        .iter()
                        .filter_map(|tag| Some((*kind.tags.get(tag.as_str())?, 1.0))),
                );
            }
            if !number.is_nan() && kind.knots.len() > 1 {
                let above = kind
                    .knots
                    .partition_point(|(knot, _)| *knot < number)
                    .clamp(1, kind.knots.len() - 1);
                let ((low, low_index), (high, high_index)) =
                    (kind.knots[above - 1], kind.knots[above]);
                let share = ((number - low) / (high - low)).clamp(0.0, 1.0);
                own.extend([(low_index, 1.0 - share), (high_index, share)]);
            }
        }
        own.retain(|(_, value)| *value > 0.0);
        own.sort_by_key(|(index, _)| *index);
        own.dedup_by_key(|(index, _)| *index);
        own.into_iter().map(|(index, value)| Entry { index, value }).collect()
    }
}
