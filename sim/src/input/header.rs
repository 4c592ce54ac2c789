//! Finds where a table starts, and whether a row names its columns.

use super::dialect::{Cells, is_number, is_text, usual_width};

/// How far down a header may be.
const MAX_PREAMBLE: usize = 30;

#[derive(Debug, PartialEq, Eq)]
pub struct Start {
    pub header: Option<usize>,
    pub first_data: usize,
}

/// Whether numbers are at least half of what a column holds.
pub fn is_numeric<'a>(rows: impl Iterator<Item = &'a Cells> + Clone, column: usize) -> bool {
    let cells = rows.filter_map(|row| row.get(column));
    let numbers = cells.clone().filter(|cell| is_number(cell)).count();
    numbers > 0 && numbers >= cells.filter(|cell| is_text(cell)).count()
}

pub fn first_column_is_unique(rows: &[Cells]) -> bool {
    let mut seen = std::collections::HashSet::new();
    rows.iter().all(|row| row[0].is_empty() || seen.insert(&row[0]))
}

/// What the caller knows of the file that it asks for.
pub struct Hints<'a> {
    /// Whether the user said that there is a header.
    pub told: Option<bool>,
    /// Whether a cell is a name that a column would have.
    pub is_name: &'a dyn Fn(&str) -> bool,
    /// Whether a row is surely data.
    pub is_data: &'a dyn Fn(&Cells) -> bool,
}

pub fn locate(rows: &[Cells], hints: &Hints) -> Start {
    let headed = |header: usize| Start { header: Some(header), first_data: header + 1 };
    let headless = |first_data| Start { header: None, first_data };
    let (width, _) = usual_width(rows);
    let top = 0..rows.len().min(MAX_PREAMBLE);
    let filled = |row: &Cells| row.iter().filter(|cell| !cell.is_empty()).count();
    let has_number = |row: &&Cells| row.iter().any(|cell| is_number(cell));
    let is_title = |row: &Cells| filled(row) < width.min(2) && !is_number(&row[0]);
    let below_titles = top.clone().find(|&at| !is_title(&rows[at])).unwrap_or(0);
    match hints.told {
        Some(true) => return headed(below_titles),
        Some(false) => return headless(0),
        None if (hints.is_data)(&rows[below_titles]) => return headless(below_titles),
        None => {}
    }

    let body = rows.iter().filter(|row| row.len() == width).filter(has_number);
    let numeric: Vec<usize> = (0..width).filter(|&at| is_numeric(body.clone(), at)).collect();
    let has_values = |row: &Cells| {
        let is_value = |cell: &str| is_number(cell) || cell.parse::<f64>().is_ok();
        is_number(&row[0]) || (row.len() >= width && numeric.iter().any(|&at| is_value(&row[at])))
    };
    // A name does not come again in its own column, as a person or an item does.
    let recurs = |at: usize| {
        let cells = rows[at].iter().enumerate().take(3).filter(|(_, cell)| is_text(cell));
        cells
            .into_iter()
            .any(|(column, cell)| rows[at + 1..].iter().any(|row| row.get(column) == Some(cell)))
    };
    let names = |at: usize| rows[at].iter().filter(|cell| (hints.is_name)(cell)).count();
    // Rows of data above a named row are not a title: two files were joined.
    let above_data =
        top.clone().take_while(|&at| !(has_values(&rows[at]) && filled(&rows[at]) >= width.min(3)));
    let named = above_data.filter(|&at| names(at) >= 2 && !has_number(&&rows[at]));
    if let Some(header) = named.min_by_key(|&at| std::cmp::Reverse(names(at))) {
        return headed(header);
    }
    if numeric.is_empty() {
        let is_header = names(below_titles) > 0 && !recurs(below_titles);
        return if is_header { headed(below_titles) } else { headless(below_titles) };
    }

    let lacks_values = |row: &Cells| {
        filled(row) >= 2 && row.len() >= width && !numeric.iter().any(|&at| is_text(&row[at]))
    };
    let is_data = |&at: &usize| has_values(&rows[at]) || recurs(at) || lacks_values(&rows[at]);
    let first = top.clone().find(is_data).unwrap_or(below_titles);
    if first > 0 && !is_title(&rows[first - 1]) {
        headed(first - 1)
    } else if has_numbers_for_names(&rows[first..], hints.is_name) {
        headed(first)
    } else {
        headless(first)
    }
}

/// Whether the first row is a header such as `user,101,102`, `country,2019,2020` or pandas' `0,1,2`.
fn has_numbers_for_names(rows: &[Cells], is_name: &dyn Fn(&str) -> bool) -> bool {
    let [first, rest @ ..] = rows else { return false };
    let (corner, labelled) = (&first[0], !is_number(&first[0]));
    let columns = usize::from(labelled)..first.len();
    let Ok(names) =
        first[columns.clone()].iter().map(|cell| cell.parse()).collect::<Result<Vec<f64>, _>>()
    else {
        return is_name(corner) && first_column_is_unique(rows);
    };
    let has_fraction = |cell: &String| cell.contains('.');
    let blank_corner =
        corner.is_empty() && names.len() > 1 && !rest.iter().any(|row| has_fraction(&row[0]));
    let counts_from_zero = names.len() > 1
        && (0..).zip(first).all(|(at, cell)| *cell == at.to_string())
        && !rest.is_empty()
        && rest.iter().flatten().all(has_fraction);
    let far_from_its_column = |(column, name): (usize, &f64)| {
        let values = rest.iter().filter_map(|row| row.get(column)?.parse::<f64>().ok());
        let (low, high) =
            (values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max));
        low <= high
            && (name - high).max(low - name) > 5.0 * (high - low).max(low.abs()).max(high.abs())
    };
    let rising_and_apart = first.len() > 2
        && rest.len() > 1
        && names.is_sorted_by(|name, next| name < next)
        && columns.zip(&names).all(far_from_its_column);
    ((is_name(corner) || blank_corner) && first_column_is_unique(rows))
        || counts_from_zero
        || rising_and_apart
}
