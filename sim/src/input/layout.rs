//! Which cells of a table are users, items and values.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};

use super::dialect::{is_number, is_text};
use super::header::first_column_is_unique;
use super::roles::Role;
use super::table::Table;
use super::{Layout, RatingsOptions};

pub enum Shape {
    Long(Columns),
    /// `turned` has items down and people across.
    Grid {
        turned: bool,
    },
    Matrix,
}

pub struct Columns {
    /// Without one, the rows are all one person's.
    pub user: Option<usize>,
    pub item: usize,
    /// Without one, each row is one event.
    pub value: Option<usize>,
    pub time: Option<usize>,
    pub propensity: Option<usize>,
    /// Whether the values are counts of events, not ratings.
    pub counts: bool,
    /// Whether the header calls them ratings.
    pub named_rating: bool,
}

pub fn shape(table: &Table, options: &RatingsOptions) -> Result<Shape> {
    let names = table.header.as_deref().unwrap_or_default();
    let named = |role: Role| role.find(names).is_some();
    let turned = Role::Item.find(names) == Some(0) && !named(Role::User);
    let is_long = !options.columns.is_empty()
        || named(Role::Rating)
        || named(Role::Count)
        || options.propensities.as_ref().is_some_and(|wanted| wanted.is_required)
        || is_one_person(table, options)
        || (named(Role::Item) && !turned);
    match options.layout {
        Some(Layout::Matrix) => Ok(Shape::Matrix),
        Some(Layout::Grid) => Ok(Shape::Grid { turned }),
        None if !is_long && is_grid(table)? => Ok(Shape::Grid { turned }),
        None | Some(Layout::Long) => long_columns(table, options).map(Shape::Long),
    }
}

/// The user, item and value columns of a log that began as the output of `recommend`, whose `score`
/// is the model's and no rating. There are none for any other table.
pub fn columns_of_own_list(table: &Table) -> Result<Vec<String>> {
    const OWN: [&str; 8] =
        ["user", "rank", "item", "score", "source", "propensity", "holdout", "title"];
    let names = table.header.as_deref().unwrap_or_default();
    let has = |own: &&str| names.iter().any(|name| name == own);
    if !OWN[..4].iter().all(has) {
        return Ok(Vec::new());
    }
    let mut added: Vec<String> = names
        .iter()
        .filter(|name| !name.is_empty() && !OWN.contains(&name.as_str()))
        .cloned()
        .collect();
    Role::Time.find(&added).map(|time| added.remove(time));
    let value = value_column(&added).or((added.len() == 1).then_some(0));
    // With neither a propensity nor a response, the scores may well be someone's ratings.
    if value.is_none() && (!added.is_empty() || !has(&"propensity")) {
        return Err(unclear(table));
    }
    Ok(["user".into(), "item".into()]
        .into_iter()
        .chain(value.map(|value| added.remove(value)))
        .collect())
}

fn is_one_person(table: &Table, options: &RatingsOptions) -> bool {
    let names = table.header.as_deref().unwrap_or_default();
    let named = |role: Role| role.find(names).is_some();
    options.may_be_one_person
        && options.columns.is_empty()
        && named(Role::Item)
        && !named(Role::User)
}

fn is_grid(table: &Table) -> Result<bool> {
    let cells = |column: usize| table.sample.iter().filter_map(move |row| row.get(column));
    let values = 1..table.min_cells;
    let could_be = table.min_cells > 2
        && values
            .clone()
            .all(|column| table.is_numeric(column) || !cells(column).any(|cell| is_text(cell)));
    if !could_be {
        return Ok(false);
    }
    let has_blanks = |column: &usize| cells(*column).any(|cell| !is_number(cell) && !is_text(cell));
    let blank_columns = values.filter(has_blanks).count();
    let one_row_each = first_column_is_unique(&table.sample);
    // A column of numbers with blanks in it is more likely ratings than names.
    let has_names = !(table.is_numeric(0) && has_blanks(&0));
    let wide = table.min_cells > 4;
    // In the long form the second column holds items, which are not left blank.
    let gappy = has_blanks(&1) || blank_columns > 1 || (wide && blank_columns > 0);
    match (table.header.is_some(), one_row_each) {
        (true, true) if gappy && has_names => Ok(true),
        (false, true) if !gappy && !wide => Ok(false),
        (_, false) if !wide => Ok(false),
        _ => Err(list_or_grid(table)),
    }
}

fn list_or_grid(table: &Table) -> anyhow::Error {
    anyhow::anyhow!(
        "{} could be a list of ratings or a grid of them: add --layout long (a row to each rating), \
         --layout grid (people down, items across) or --layout matrix (a grid with no names; add \
         --missing 0 if 0 means unrated)",
        table.name
    )
}

/// The user and item columns: as asked for, or by name, or else the first that are free.
pub fn id_columns(table: &Table, wanted: &[String]) -> Result<[usize; 2]> {
    if let [user, item, ..] = wanted {
        let columns = [table.column(user)?, table.column(item)?];
        ensure!(columns[0] != columns[1], "--columns names one column twice");
        return Ok(columns);
    }
    ensure!(wanted.is_empty(), "--columns needs at least two: user,item");
    ensure!(
        table.min_cells >= 2,
        "{} has one column, and needs one for users and one for items: is --separator needed? One person's history needs only the header item",
        table.name
    );
    let names = table.header.as_deref().unwrap_or_default();
    let mut free = free_columns(table).into_iter();
    // Order decides only when no column would be left over.
    let named = [Role::User.find(names), Role::Item.find(names), value_column(names)];
    let unnamed = named.iter().filter(|column| column.is_none()).count();
    let guessable = table.header.is_none() || free.len() <= unnamed;
    let mut find = |role: Role| role.find(names).or_else(|| free.next().filter(|_| guessable));
    match (find(Role::User), find(Role::Item)) {
        (Some(user), Some(item)) => Ok([user, item]),
        _ => Err(unclear(table)),
    }
}

fn value_column(names: &[String]) -> Option<usize> {
    // Beside a count, a plain "value" is more likely money.
    let rating = Role::Rating.find(names);
    rating
        .filter(|&at| !names[at].eq_ignore_ascii_case("value"))
        .or(Role::Count.find(names))
        .or(rating)
}

/// The columns whose names say nothing. An unnamed first column is a row number.
fn free_columns(table: &Table) -> Vec<usize> {
    let names = table.header.as_deref().unwrap_or_default();
    let roles = [
        Role::User,
        Role::Item,
        Role::Rating,
        Role::Count,
        Role::Time,
        Role::Propensity,
        Role::Holdout,
        Role::Money,
    ];
    let taken = roles.map(|role| role.find(names));
    let row_numbers = names.first().is_some_and(|name| {
        name.is_empty() || (name.eq_ignore_ascii_case("id") && table.min_cells > 3)
    });
    (usize::from(row_numbers)..table.min_cells).filter(|&at| !taken.contains(&Some(at))).collect()
}

fn long_columns(table: &Table, options: &RatingsOptions) -> Result<Columns> {
    ensure!(options.columns.len() <= 3, "--columns takes at most three: user,item,value");
    let names = table.header.as_deref().unwrap_or_default();
    let (user, item) = match Role::Item.find(names).filter(|_| is_one_person(table, options)) {
        Some(item) if free_columns(table).is_empty() => (None, item),
        Some(_) => bail!(
            "{} has {}: name the column of people user or, if it is all one person's, keep only the item and the value",
            table.name,
            table.columns_in_words()
        ),
        None => id_columns(table, &options.columns).map(|[user, item]| (Some(user), item))?,
    };
    let propensity = match &options.propensities {
        Some(wanted) if wanted.is_required => Some(table.column(&wanted.column)?),
        wanted => wanted.as_ref().and_then(|wanted| table.column(&wanted.column).ok()),
    };
    let mut free = free_columns(table);
    free.retain(|&column| ![user, Some(item), propensity].contains(&Some(column)));
    let told_time = options.time.as_ref().map(|time| table.column(time)).transpose()?;
    let times = Vec::from_iter(free.iter().copied().filter(|&at| holds_times(table, at)));
    let unnamed_time = times.first().copied().filter(|_| times.len() == 1);
    let time = told_time.or(Role::Time.find(names)).or(unnamed_time);
    free.retain(|&column| {
        Some(column) != time && !(table.header.is_some() && times.contains(&column))
    });

    let named_value = value_column(names).filter(|&column| Some(column) != propensity);
    let value = match (options.columns.as_slice(), named_value, free.as_slice()) {
        ([_, _, value], ..) => Some(table.column(value)?),
        ([_, _], ..) | (_, None, []) => None,
        (_, Some(value), _) => Some(value),
        (_, None, &[value, ..]) if table.header.is_none() => Some(value),
        (_, None, &[value]) if table.is_numeric(value) => Some(value),
        _ => return Err(unclear(table)),
    };
    let guessed =
        table.header.is_some() && options.columns.is_empty() && Role::Item.find(names).is_none();
    let people: HashSet<_> = table.sample.iter().map(|row| row.get(user?)).collect();
    if guessed
        && options.layout.is_none()
        && value.is_some()
        && table.is_numeric(item)
        && people.len() == table.sample.len()
    {
        return Err(list_or_grid(table));
    }
    let named_rating = value.is_some() && value == Role::Rating.find(names);
    let counts = value.is_none() || value == Role::Count.find(names);
    ensure!(
        propensity.is_none() || ![user, Some(item), value].contains(&propensity),
        "--ips names a column that holds the user, the item or the value"
    );
    Ok(Columns { user, item, value, time, propensity, counts, named_rating })
}

/// Whether a column holds Unix times since 1973, or dates.
pub fn holds_times(table: &Table, column: usize) -> bool {
    let mut cells = table
        .sample
        .iter()
        .filter_map(|row| row.get(column))
        .filter(|cell| !cell.is_empty())
        .peekable();
    let is_unix = cells.peek().is_some()
        && cells.all(|cell| cell.parse::<f64>().is_ok_and(|number| number >= 1e8));
    is_unix
        || (!table.is_numeric(column) && super::times::Calendar::of_column(table, column).is_some())
}

fn unclear(table: &Table) -> anyhow::Error {
    anyhow::anyhow!(
        "{}: which columns hold the user, the item and the value? It has {}. Name them with \
         --columns USER,ITEM,VALUE, or USER,ITEM for events. A grid needs names in its first column \
         and numbers in the rest",
        table.name,
        table.columns_in_words()
    )
}
