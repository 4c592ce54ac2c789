//! A catalogue that gives items their titles.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use picorec::model::Names;

use super::TextOptions;
use super::names::NameList;
use super::roles::Role;
use super::table::Table;
use crate::output::terminal::{counted, note, quoted};

/// The title of each of `items`, which is empty where the catalogue has none.
pub fn read(path: &Path, items: Names<'_>, options: &TextOptions) -> Result<NameList> {
    let table = Table::open(path, &options.encoding_only(), &[])?;
    let names = table.header.as_deref().unwrap_or_default();
    // The ids are in the likely column that holds the most of the items.
    let likely = [Role::Item.find(names), Role::Label.find(names), Some(0), Some(1)];
    let matches = |&column: &usize| {
        table.sample.iter().filter_map(|row| items.find(row.get(column)?)).count()
    };
    let id = likely
        .into_iter()
        .flatten()
        .min_by_key(|column| std::cmp::Reverse(matches(column)))
        .unwrap_or(0);
    let titles = [Role::Title.find(names), Role::Item.find(names), Some(0)];
    let title = titles.into_iter().flatten().find(|&column| column != id).unwrap_or(1);
    ensure!(id.max(title) < table.width, "{} needs a column of ids and one of titles", table.name);

    let mut titles = vec![String::new(); items.ends.len()];
    let mut matched = 0;
    table.for_each_row(|row| {
        if let Some(item) = items.find(row.text(id)?) {
            matched += usize::from(titles[item].is_empty());
            titles[item] = row.text(title)?.into();
        }
        Ok(())
    })?;
    let (id_name, title_name) = (table.column_name(id), table.column_name(title));
    if matched == 0 {
        let example = quoted(items.get(0).unwrap_or_default());
        bail!(
            "{}: no id in {id_name} is among the items, which have ids such as {example}",
            table.name
        );
    }
    note(format!(
        "read {}: titles for {matched} of {} (item = {id_name}, title = {title_name}; {})",
        table.name,
        counted(titles.len(), "item"),
        table.form_in_words(),
    ));
    let mut list = NameList::default();
    titles.iter().try_for_each(|title| list.push(title))?;
    Ok(list)
}
