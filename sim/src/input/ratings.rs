//! A file of ratings or events, in any layout, as numbered and sorted ratings.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use picorec::model::Names;
use picorec::ratings::Scale;
use picorec::{ItemId, Rating, UserId};

use super::layout::{self, Shape};
use super::names::{Interner, NameList};
use super::table::{Row, Table};
use super::{Layout, RatingsOptions, Repeats, TextOptions, lookalikes, repeats, roles};
use crate::output::terminal::{counted, note, quoted};

#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    pub users: NameList,
    pub items: NameList,
    /// In [`Rating::key`] order, one to a pair.
    pub ratings: Vec<Rating>,
    /// False for a log of events with no value column.
    pub has_values: bool,
}

impl Dataset {
    /// Reads a file, and says on standard error what was read.
    pub fn read(path: &Path, options: &RatingsOptions) -> Result<Self> {
        let header = options.layout.and_then(|layout| match layout {
            Layout::Long => None,
            Layout::Grid | Layout::Matrix => Some(layout == Layout::Grid),
        });
        let text = TextOptions { header: header.or(options.text.header), ..options.text.clone() };
        let table = Table::open(path, &text, &options.columns)?;
        ensure!(!table.sample.is_empty(), "{} has a header and no ratings", table.name);
        let shape = layout::shape(&table, options)?;
        let mut reader = Reader { table: &table, shape: &shape, names: Default::default() };

        let mut ratings = Vec::new();
        let skipped = reader.for_each(|rating, _| {
            ratings.push(rating);
            Ok(())
        })?;
        let rows = ratings.len();
        ensure!(
            rows > 0,
            "{} has no ratings: every row lacks a user, an item or a value",
            table.name
        );
        ensure!(rows < u32::MAX as usize, "{} has over 4 billion ratings", table.name);
        let [(users, user_places), (items, item_places)] =
            [reader.names[0].sorted()?, reader.names[1].sorted()?];
        let renumber = |rating: Rating| {
            Rating::new(
                user_places[rating.user.index()],
                item_places[rating.item.index()],
                rating.value,
            )
        };
        ratings.iter_mut().for_each(|rating| *rating = renumber(*rating));
        repeats::sort(&mut ratings, users.count());

        let long = if let Shape::Long(columns) = &shape { Some(columns) } else { None };
        let counts = long.is_some_and(|columns| columns.counts);
        let rule = options.repeats.unwrap_or(if counts { Repeats::Sum } else { Repeats::Latest });
        let time = long.and_then(|columns| columns.time).filter(|_| rule == Repeats::Latest);
        let rule = if rule == Repeats::Latest && time.is_none() { Repeats::Last } else { rule };
        let disputed = repeats::merge(&mut ratings, rule == Repeats::Sum, time.is_some());
        if let Some(time) = time.filter(|_| !disputed.is_empty()) {
            // Few files need their times, so they are not kept from the first reading.
            let mut latest: hashbrown::HashMap<_, _, foldhash::fast::RandomState> = disputed
                .into_iter()
                .map(|at| (ratings[at].key(), (at, f64::NEG_INFINITY)))
                .collect();
            reader.for_each(|rating, row| {
                if let Some((at, latest)) = latest.get_mut(&renumber(rating).key()) {
                    let time = repeats::time(row, time)?;
                    if time >= *latest {
                        (*latest, ratings[*at].value) = (time, rating.value);
                    }
                }
                Ok(())
            })?;
        }

        let has_values = long.is_none_or(|columns| columns.value.is_some());
        let dataset = Self { users, items, ratings, has_values };
        note(dataset.summary(&reader, skipped, rows - dataset.ratings.len(), rule));
        let twins = [(&dataset.users, "user"), (&dataset.items, "item")];
        twins
            .iter()
            .filter_map(|(names, kind)| lookalikes::among(names.view(), kind))
            .for_each(note);
        Ok(dataset)
    }

    /// These ratings under a model's ids. Names that it lacks become unknown ids.
    pub fn renumbered_for(&self, users: Names, items: Names) -> Vec<Rating> {
        let users = self.users.positions_in(users, "user");
        let items = self.items.positions_in(items, "item");
        let renumber = |rating: &Rating| Rating {
            user: UserId(users[rating.user.index()]),
            item: ItemId(items[rating.item.index()]),
            value: rating.value,
        };
        self.ratings.iter().map(renumber).collect()
    }

    fn summary(&self, reader: &Reader, skipped: usize, repeated: usize, rule: Repeats) -> String {
        let Scale { min, max, .. } = Scale::of(&self.ratings);
        let mut summary = format!(
            "read {}: {} from {min} to {max}, {}, {} ({}; {})",
            reader.table.name,
            counted(self.ratings.len(), if rule == Repeats::Sum { "count" } else { "rating" }),
            counted(self.users.count(), "user"),
            counted(self.items.count(), "item"),
            reader.shape_in_words(),
            reader.table.form_in_words(),
        );
        if skipped > 0 {
            summary +=
                &format!("; {} skipped for an empty user, item or value", counted(skipped, "row"));
        }
        if repeated > 0 {
            let outcome = match rule {
                Repeats::Latest => "the latest wins",
                Repeats::Last => "the latest in the file wins",
                Repeats::Sum => "added up",
            };
            summary += &format!("; {}, {outcome}", counted(repeated, "repeated pair"));
        }
        summary
    }
}

struct Reader<'a> {
    table: &'a Table,
    shape: &'a Shape,
    /// Users, then items.
    names: [Interner; 2],
}

impl Reader<'_> {
    /// Visits each rating, with ids in order of appearance. Returns how many rows were skipped.
    fn for_each(&mut self, mut visit: impl FnMut(Rating, &Row) -> Result<()>) -> Result<usize> {
        let (table, [users, items]) = (self.table, &mut self.names);
        let mut skipped = 0;
        if let Shape::Long(columns) = self.shape {
            table.for_each_row(|row| {
                let (user, item) = (row.bytes(columns.user), row.bytes(columns.item));
                match columns.value.map_or(Ok(Some(1.0)), |column| value(row, column))? {
                    Some(value) if !user.is_empty() && !item.is_empty() => {
                        let user = users.number(user, || row.text(columns.user))?;
                        let item = items.number(item, || row.text(columns.item))?;
                        visit(Rating::new(user, item, value), row)?;
                    }
                    _ => skipped += 1,
                }
                Ok(())
            })?;
            return Ok(skipped);
        }

        let turned = matches!(self.shape, Shape::Grid { turned: true });
        let (down, across) = if turned { (items, users) } else { (users, items) };
        let named = !matches!(self.shape, Shape::Matrix);
        let numbers = || (0..table.width).map(|number| number.to_string()).collect();
        let column_names: Vec<String> = table.header.clone().unwrap_or_else(numbers);
        if let Some(total) = column_names.iter().find(|name| roles::is_total(name)) {
            bail!("{}: {} is a column of totals: delete it", table.name, quoted(total));
        }
        let mut row_numbers = (0u64..).map(|number| number.to_string());
        table.for_each_row(|row| {
            row.refuse_totals()?;
            let row_number = row_numbers.next().unwrap_or_default();
            let row_name = if named { row.text(0)? } else { &row_number };
            if row_name.is_empty() {
                skipped += 1;
                return Ok(());
            }
            for (column, name) in column_names.iter().enumerate().skip(usize::from(named)) {
                let Some(value) = value(row, column)? else { continue };
                if name.is_empty() {
                    return Err(row.error(column, "is in a column with no name"));
                }
                let first = down.number(row_name.as_bytes(), || Ok(row_name))?;
                let second = across.number(name.as_bytes(), || Ok(name))?;
                let (user, item) = if turned { (second, first) } else { (first, second) };
                visit(Rating::new(user, item, value), row)?;
            }
            Ok(())
        })?;
        Ok(skipped)
    }

    fn shape_in_words(&self) -> String {
        match self.shape {
            Shape::Grid { turned: true } => "a grid, items down and people across".into(),
            Shape::Grid { .. } | Shape::Matrix => "a grid, people down and items across".into(),
            Shape::Long(columns) => {
                let roles = [
                    ("user", Some(columns.user)),
                    ("item", Some(columns.item)),
                    ("value", columns.value),
                    ("time", columns.time),
                ];
                let found = roles.into_iter().filter_map(|(role, column)| {
                    Some(format!("{role} = {}", self.table.column_name(column?)))
                });
                found.collect::<Vec<_>>().join(", ")
            }
        }
    }
}

#[inline]
fn value(row: &Row, column: usize) -> Result<Option<f32>> {
    match row.number(column)? {
        Some(number) if number.abs() > Rating::LIMIT.into() => {
            Err(row.error(column, format!("is beyond {:e}, the largest rating", Rating::LIMIT)))
        }
        // Adding zero turns -0 into 0.
        number => Ok(number.map(|number| number as f32 + 0.0)),
    }
}
