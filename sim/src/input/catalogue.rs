//! A catalogue: a row to each item, with its id, maybe a title, and its attributes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use picorec::model::Names;

use super::TextOptions;
use super::names::{Interner, NameList};
use super::roles::{self, Role};
use super::table::{Row, Table};
use super::times::Calendar;
use crate::output::terminal::{counted, listed, note, quoted};

pub struct Catalogue {
    /// The path, for messages.
    pub name: String,
    /// In [`Names::order`].
    pub ids: NameList,
    id_column: String,
    /// For each id, its last row in the file.
    rows: Vec<usize>,
    title_column: String,
    titles: NameList,
    pub(super) columns: Vec<Column>,
}

/// A column of attributes, with a value to each row of the file.
pub(super) struct Column {
    pub name: String,
    pub texts: NameList,
    /// Yes is 1, no is 0 and a date is its year. It is NaN for other text.
    pub numbers: Vec<f32>,
}

impl Catalogue {
    /// The `known` items help to tell which column holds the ids.
    pub fn read(path: &Path, known: Names<'_>, options: &TextOptions) -> Result<Self> {
        let table = Table::open(path, &options.encoding_only(), &[])?;
        ensure!(
            table.width > 1,
            "{} needs a column of ids, and one of titles or attributes",
            table.name
        );
        let id = id_column(&table, known);
        let title = title_column(&table, id);
        let others: Vec<usize> = (0..table.min_cells)
            .filter(|&at| at != id && Some(at) != title && !is_row_number(&table, at))
            .collect();
        let column = |&at: &usize| Column {
            name: roles::plain(&table.column_name(at)),
            texts: NameList::default(),
            numbers: Vec::new(),
        };
        let mut columns: Vec<Column> = others.iter().map(column).collect();
        let mut calendars: Vec<_> =
            others.iter().map(|&at| Calendar::of_column(&table, at)).collect();

        let (mut ids, mut titles, mut numbers) =
            (Interner::default(), NameList::default(), Vec::new());
        table.for_each_row(|row| {
            if row.bytes(id).is_empty() {
                return Ok(());
            }
            numbers.push(ids.number_of(row.text(id)?)?);
            titles.push(title.map_or(Ok(""), |title| row.text(title))?)?;
            for ((column, &at), calendar) in columns.iter_mut().zip(&others).zip(&mut calendars) {
                let (text, number) = attribute(row, at, calendar.as_mut())?;
                column.texts.push(text)?;
                column.numbers.push(number.unwrap_or(f32::NAN));
            }
            Ok(())
        })?;
        let (ids, places) = ids.sorted()?;
        let mut rows = vec![0; ids.count()];
        numbers
            .iter()
            .enumerate()
            .for_each(|(row, &number)| rows[places[number as usize] as usize] = row);

        let (id_column, matched) =
            (table.column_name(id), ids.iter().filter(|id| known.find(id).is_some()).count());
        let mut summary = format!("read {}: {}", table.name, counted(ids.count(), "item"));
        if !known.ends.is_empty() {
            summary += &format!(
                ", with {} for {matched} of the {} known",
                if title.is_some() { "titles" } else { "attributes" },
                known.ends.len()
            );
        }
        summary += &format!(" (item = {id_column}");
        summary.extend(title.map(|title| format!(", title = {}", table.column_name(title))));
        note(format!(
            "{summary}, {} of attributes; {})",
            counted(columns.len(), "column"),
            table.form_in_words()
        ));
        let title_column =
            title.map(|title| roles::plain(&table.column_name(title))).unwrap_or_default();
        Ok(Self { name: table.name, ids, id_column, title_column, rows, titles, columns })
    }

    pub fn read_if(
        path: &Option<PathBuf>,
        known: Names<'_>,
        options: &TextOptions,
    ) -> Result<Option<Self>> {
        path.as_ref().map(|path| Self::read(path, known, options)).transpose()
    }

    /// Refuses a catalogue of other items altogether.
    pub fn require_some_of(&self, items: Names<'_>) -> Result<()> {
        ensure!(
            self.ids.iter().any(|id| items.find(id).is_some()),
            "{}: no id in {} is among the items, which have ids such as {}. A new item needs attributes, and a factor model trained with the same columns",
            self.name,
            self.id_column,
            quoted(items.get(0).unwrap_or_default())
        );
        Ok(())
    }

    pub fn title(&self, id: &str) -> Option<&str> {
        Some(self.titles.get(self.row(self.ids.view().find(id)?))).filter(|title| !title.is_empty())
    }

    /// Gives an item's text in the column of this name.
    pub fn column<'a>(&'a self, name: &str) -> Result<impl Fn(&str) -> Option<&'a str> + use<'a>> {
        let names = [roles::plain(name), roles::plain(&format!("column {name}"))];
        let column = self
            .columns
            .iter()
            .find(|column| names.contains(&column.name))
            .map(|column| &column.texts)
            .or(names.contains(&self.title_column).then_some(&self.titles))
            .with_context(|| {
                format!(
                    "{} has no column of attributes named {}; it has {}",
                    self.name,
                    quoted(name),
                    listed(self.columns.iter().map(|column| quoted(&column.name)))
                )
            })?;
        Ok(|id: &str| Some(column.get(self.row(self.ids.view().find(id)?))))
    }

    /// Where the columns keep the item at a position in `ids`.
    pub(super) fn row(&self, position: usize) -> usize {
        self.rows[position]
    }
}

/// A cell as text, which is empty for no value, and as a number.
fn attribute<'r>(
    row: &'r Row,
    column: usize,
    calendar: Option<&mut Calendar>,
) -> Result<(&'r str, Option<f32>)> {
    const SECONDS_IN_A_YEAR: f64 = 31_556_952.0;
    let text = row.text(column)?;
    let is_one_of = |words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    let number = match row.number(column) {
        Ok(None) => return Ok(("", None)),
        Ok(number) => number,
        Err(_) if is_one_of(&["yes", "true", "y", "x"]) => Some(1.0),
        Err(_) if is_one_of(&["no", "false", "n"]) => Some(0.0),
        Err(_) => calendar
            .and_then(|calendar| calendar.parse(text))
            .map(|time| 1970.0 + time.utc / SECONDS_IN_A_YEAR),
    };
    Ok((text, number.map(|number| number as f32).filter(|number| number.abs() < 1e30)))
}

/// The likely column that holds the most of the known items.
fn id_column(table: &Table, known: Names<'_>) -> usize {
    let names = table.header.as_deref().unwrap_or_default();
    let (item, title) = (Role::Item.find(names), Role::Title.find(names));
    let unlike_title = |column: &usize| Some(*column) != title;
    let first = usize::from(is_row_number(table, 0));
    let likely = [
        item.filter(unlike_title),
        Role::Label.find(names).filter(unlike_title),
        Some(first),
        item,
        title,
        Some(0),
        Some(1),
    ];
    let matches = |&column: &usize| {
        table.sample.iter().filter_map(|row| known.find(row.get(column)?)).count()
    };
    likely
        .into_iter()
        .flatten()
        .min_by_key(|column| std::cmp::Reverse(matches(column)))
        .unwrap_or(0)
}

/// One that is named so, or else the first if it reads like titles and not like tags.
fn title_column(table: &Table, id: usize) -> Option<usize> {
    let names = table.header.as_deref().unwrap_or_default();
    let named = [Role::Title.find(names), Role::Item.find(names)]
        .into_iter()
        .flatten()
        .find(|&column| column != id);
    named.or_else(|| {
        let first =
            (0..table.min_cells).find(|&column| column != id && !is_row_number(table, column))?;
        let cells = table.sample.iter().filter_map(|row| row.get(first));
        let is_varied = cells.clone().collect::<HashSet<_>>().len() * 10 >= table.sample.len() * 9;
        let is_tags = cells.filter(|cell| cell.contains('|')).count() * 10 > table.sample.len()
            || ["genre", "tag", "categor"]
                .iter()
                .any(|word| table.column_name(first).to_lowercase().contains(word));
        (is_varied && !is_tags && !table.is_numeric(first)).then_some(first)
    })
}

fn is_row_number(table: &Table, column: usize) -> bool {
    column == 0 && table.header.as_ref().is_some_and(|names| names[0].is_empty())
}
