//! The ratings in a table of any shape, one at a time.

use anyhow::{Result, bail};
use picorec::Rating;

use super::layout::Shape;
use super::names::Interner;
use super::roles;
use super::table::{Row, Table};
use crate::output::terminal::{counted, quoted};

/// The user of a file that is all one person's.
pub const ONE_PERSON: &str = "you";

pub struct Reader<'a> {
    pub table: &'a Table,
    pub shape: &'a Shape,
    /// Users, then items.
    pub names: [Interner; 2],
}

impl Reader<'_> {
    /// Visits each rating, with ids in order of appearance. Returns how many rows were skipped.
    pub fn for_each(&mut self, mut visit: impl FnMut(Rating, &Row) -> Result<()>) -> Result<usize> {
        let (table, [users, items]) = (self.table, &mut self.names);
        let mut skipped = 0;
        if let Shape::Long(columns) = self.shape {
            // Someone may be called Total, but not for the first time on the last row.
            let mut as_last_row = Ok(());
            table.for_each_row(|row| {
                as_last_row = Ok(());
                let (user, item) = (
                    columns.user.map_or(ONE_PERSON.as_bytes(), |user| row.bytes(user)),
                    row.bytes(columns.item),
                );
                match columns.value.map_or(Ok(Some(1.0)), |column| value(row, column))? {
                    Some(value) if !user.is_empty() && !item.is_empty() => {
                        let user = users.number(user, || {
                            if user.len() <= "grand total".len() && user[0].is_ascii_alphabetic() {
                                as_last_row = row.refuse_totals();
                            }
                            columns.user.map_or(Ok(ONE_PERSON), |user| row.text(user))
                        })?;
                        let item = items.number(item, || row.text(columns.item))?;
                        visit(Rating::new(user, item, value), row)?;
                    }
                    _ => skipped += 1,
                }
                Ok(())
            })?;
            return as_last_row.map(|()| skipped);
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

    /// How the file was read, and how many of its rows were `skipped`.
    pub fn in_words(&self, skipped: usize) -> String {
        let form = format!("({}; {})", self.shape_in_words(), self.table.form_in_words());
        match skipped {
            0 => form,
            _ => format!(
                "{form}; {} skipped for an empty user, item or value",
                counted(skipped, "row")
            ),
        }
    }

    fn shape_in_words(&self) -> String {
        match self.shape {
            Shape::Grid { turned: true } => "a grid, items down and people across".into(),
            Shape::Grid { .. } | Shape::Matrix => "a grid, people down and items across".into(),
            Shape::Long(columns) => {
                let roles = [
                    ("user", columns.user),
                    ("item", Some(columns.item)),
                    ("value", columns.value),
                    ("time", columns.time),
                    ("propensity", columns.propensity),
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
    let is_one_of =
        |words: [&[u8]; 2]| words.iter().any(|word| row.bytes(column).eq_ignore_ascii_case(word));
    let as_flag = |error| match (is_one_of([b"true", b"yes"]), is_one_of([b"false", b"no"])) {
        (false, false) => Err(error),
        (is_set, _) => Ok(Some(f64::from(is_set))),
    };
    match row.number(column).or_else(as_flag)? {
        Some(number) if number.abs() > Rating::LIMIT.into() => {
            Err(row.error(column, format!("is beyond {:e}, the largest rating", Rating::LIMIT)))
        }
        // Adding zero turns -0 into 0.
        number => Ok(number.map(|number| number as f32 + 0.0)),
    }
}
