//! A file that lists some of a model's items.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use picorec::model::Names;

use super::roles::{self, Role};
use super::table::Table;
use super::{TextOptions, decoded};

/// An id to each line, one line of ids, or a table with a column of ids. It may be empty.
pub fn for_each(
    path: &Path,
    known: Names<'_>,
    options: &TextOptions,
    mut visit: impl FnMut(&str) -> Result<()>,
) -> Result<()> {
    let (name, mut text) = (path.display(), String::new());
    let read =
        std::fs::File::open(path).and_then(|file| decoded(file, options).read_to_string(&mut text));
    read.with_context(|| format!("cannot read {name} as text: is --encoding needed?"))?;
    let lines = (1..)
        .zip(text.lines().flat_map(|line| line.split('\r')).map(str::trim))
        .filter(|(_, line)| !line.is_empty());
    let is_table = |(_, line): (usize, &str)| {
        known.find(line).is_none() && line.contains([',', ';', '\t', '|', '"'])
    };
    if !lines.clone().take(2).any(is_table) {
        let has_header = lines
            .clone()
            .next()
            .is_some_and(|(_, first)| known.find(first).is_none() && roles::is_known(first));
        return lines.skip(has_header.into()).try_for_each(|(number, line)| {
            visit(line).with_context(|| format!("{name}, line {number}"))
        });
    }
    let cells = |line: &'_ str| {
        Vec::from_iter(
            line.split([',', ';', '\t'])
                .map(|cell| cell.trim().to_owned())
                .filter(|cell| !cell.is_empty()),
        )
    };
    let rows = Vec::from_iter(lines.map(|(_, line)| cells(line)));
    let is_id = |cell: &String| known.find(cell).is_some();
    match &rows[..] {
        [ids] if ids.iter().filter(|id| is_id(id)).count() > 1 => {
            return ids.iter().try_for_each(|id| visit(id).context(name.to_string()));
        }
        [first, ..] => ensure!(
            first.iter().filter(|id| is_id(id)).count() < 2,
            "{name} has more than one id on a line: put one on each, or give the column of ids the header item"
        ),
        [] => {}
    }
    let is_data = |row: &Vec<String>| known.find(&row[0]).is_some();
    let table = Table::open_knowing(path, &options.encoding_only(), &[], &is_data)?;
    let names = table.header.as_deref().unwrap_or_default();
    let column =
        [Role::Label, Role::Item].iter().filter_map(|role| role.find(names)).min().unwrap_or(0);
    table.for_each_row(|row| match row.text(column)? {
        "" => Ok(()),
        id => visit(id).map_err(|problem| row.error(column, format!("cannot be used: {problem}"))),
    })
}
