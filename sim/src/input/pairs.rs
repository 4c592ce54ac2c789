//! A file of users and items to predict for.

use std::path::Path;

use anyhow::Result;
use picorec::Model;

use super::names::{Interner, NameList};
use super::roles::is_known;
use super::table::Table;
use super::{TextOptions, layout};
use crate::output::terminal::{counted, note};

pub struct Pairs {
    pub users: NameList,
    pub items: NameList,
    /// Positions in `users` and `items`, one to each row of the file.
    pub rows: Vec<[u32; 2]>,
}

impl Pairs {
    pub fn read(
        path: &Path,
        columns: &[String],
        options: &TextOptions,
        model: &Model,
    ) -> Result<Self> {
        // Strangers are welcome here, so a first row is a header only if it says so.
        let is_data = |row: &Vec<String>| {
            let [user, item, more @ ..] = row.as_slice() else { return false };
            let unnamed =
                more.is_empty() && columns.is_empty() && !is_known(user) && !is_known(item);
            let met = model.user_names.find(user).or(model.item_names.find(item)).is_some();
            unnamed || (met && !(is_known(user) && is_known(item)))
        };
        let mut table = Table::open_knowing(path, options, columns, &is_data)?;
        let [user, item] = layout::id_columns(&table, columns)?;
        // Further columns are ignored, so a row may leave them out.
        table.min_cells = user.max(item) + 1;
        let (mut users, mut items, mut rows) =
            (Interner::default(), Interner::default(), Vec::new());
        table.for_each_row(|row| {
            let user = users.number(row.bytes(user), || row.text(user))?;
            rows.push([user, items.number(row.bytes(item), || row.text(item))?]);
            Ok(())
        })?;
        note(format!(
            "read {}: {} (user = {}, item = {}; {})",
            table.name,
            counted(rows.len(), "pair"),
            table.column_name(user),
            table.column_name(item),
            table.form_in_words(),
        ));
        Ok(Self { users: users.names, items: items.names, rows })
    }
}
