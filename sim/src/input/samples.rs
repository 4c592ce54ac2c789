//! A table of measurements for PCA.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::TextOptions;
use super::names::NameList;
use super::roles::{self, Role};
use super::table::Table;
use crate::output::terminal::{counted, listed, note, quoted};

/// How far a column's values may lie from its first, if they differ at all. Beyond this, squares
/// leave the range of an f32.
const SPREADS: std::ops::RangeInclusive<f64> = 1e-15..=1e14;

pub struct Samples {
    pub columns: NameList,
    /// Row after row, less `origin`. An f32 has too few digits to hold a large offset as well.
    pub values: Vec<f32>,
    /// The first row.
    pub origin: Vec<f64>,
    /// The columns that were left out, with their cells if those were asked for.
    pub labels: Vec<(String, NameList)>,
    /// Each row's line in the file, likewise.
    pub lines: Vec<u64>,
    /// The position in `labels` of the column that was named as the label.
    label: Option<usize>,
}

impl Samples {
    /// Uses the `wanted` columns, or else all that hold numbers, less the `ignored` and the `label`.
    pub fn read(
        path: &Path,
        wanted: &[String],
        ignored: &[String],
        label: Option<&String>,
        keep_labels: bool,
        options: &TextOptions,
    ) -> Result<Self> {
        let ignored = &[ignored, label.map_or(&[], std::slice::from_ref)].concat();
        let table = Table::open(path, options, &[wanted, ignored].concat())?;
        ensure!(!table.sample.is_empty(), "{} has a header and no rows", table.name);
        let used = choose_columns(&table, wanted, ignored)?;
        let mut is_used = vec![false; table.width];
        used.iter().for_each(|&column| is_used[column] = true);
        let left_out: Vec<usize> =
            (0..table.min_cells).filter(|&column| !is_used[column]).collect();

        let label = label.map(|label| table.column(label)).transpose()?;
        let names = Vec::from_iter(used.iter().map(|&column| table.column_name(column)));
        let mut samples = Self {
            columns: NameList::of(names.iter().map(String::as_str))?,
            lines: Vec::new(),
            label: left_out.iter().position(|&column| Some(column) == label),
            values: Vec::new(),
            origin: Vec::new(),
            labels: left_out
                .iter()
                .map(|&column| (table.column_name(column), NameList::default()))
                .collect(),
        };
        let (mut numbers, mut spreads, mut skipped) = (Vec::new(), vec![0.0f64; used.len()], 0);
        table.for_each_row(|row| {
            if !is_used[0] {
                row.refuse_totals()?;
            }
            numbers.clear();
            for &column in &used {
                numbers.extend(row.number(column)?);
            }
            if numbers.len() < used.len() {
                skipped += 1;
                return Ok(());
            }
            if samples.origin.is_empty() {
                samples.origin.clone_from(&numbers);
            }
            for ((number, origin), spread) in numbers.iter().zip(&samples.origin).zip(&mut spreads)
            {
                *spread = spread.max((number - origin).abs());
                samples.values.push((number - origin) as f32);
            }
            samples.lines.extend(keep_labels.then(|| row.line()));
            for (&column, (_, cells)) in
                left_out.iter().zip(&mut samples.labels).filter(|_| keep_labels)
            {
                cells.push(row.text(column)?)?;
            }
            Ok(())
        })?;
        for (name, spread) in samples.columns.iter().zip(spreads) {
            ensure!(
                spread == 0.0 || SPREADS.contains(&spread),
                "{}: {name} varies by {spread:e}, outside {:e} to {:e}: change its unit, or add --ignore",
                table.name,
                SPREADS.start(),
                SPREADS.end(),
            );
        }
        note(samples.summary(&table, skipped));
        Ok(samples)
    }

    /// The column that was named as the label, or else a left-out one that is called such. Any
    /// other could hold people's ids.
    pub fn label(&self) -> Option<(&str, &NameList)> {
        let called = || self.labels.iter().find(|(name, _)| roles::is_class(name));
        let (name, cells) = self.label.map(|at| &self.labels[at]).or_else(called)?;
        Some((name, cells))
    }

    fn rows(&self) -> usize {
        self.values.len() / self.columns.count()
    }

    fn summary(&self, table: &Table, skipped: usize) -> String {
        let (rows, columns) =
            (counted(self.rows(), "row"), counted(self.columns.count(), "column"));
        let mut summary =
            format!("read {}: {rows} of {columns} ({})", table.name, table.form_in_words());
        if !self.labels.is_empty() {
            summary += &format!(
                "; left out: {}",
                listed(self.labels.iter().map(|(name, _)| quoted(name)))
            );
        }
        if skipped > 0 {
            summary += &format!("; {} skipped for an empty cell", counted(skipped, "row"));
        }
        summary
    }
}

fn choose_columns(table: &Table, wanted: &[String], ignored: &[String]) -> Result<Vec<usize>> {
    let find =
        |names: &[String]| names.iter().map(|name| table.column(name)).collect::<Result<Vec<_>>>();
    let (mut used, ignored) = (find(wanted)?, find(ignored)?);
    if used.is_empty() {
        let names = table.header.as_deref().unwrap_or_default();
        if ignored.is_empty()
            && [Role::User, Role::Item, Role::Rating].iter().all(|role| role.find(names).is_some())
        {
            bail!(
                "{} holds ratings: add --of users or --of items, or choose its --columns",
                table.name
            );
        }
        // R and pandas put row numbers in a first column with no name.
        let first = usize::from(names.first().is_some_and(String::is_empty));
        used.extend((first..table.width).filter(|&column| table.is_numeric(column)));
    }
    used.retain(|column| !ignored.contains(column));
    ensure!(
        !used.is_empty(),
        "{} has no column of numbers; it has {}",
        table.name,
        table.columns_in_words()
    );
    Ok(used)
}
