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

/// `known` tells whether a cell is a name that a column of this kind of file would have.
pub fn locate(rows: &[Cells], told: Option<bool>, known: &dyn Fn(&str) -> bool) -> Start {
    let headed = |header: usize| Start { header: Some(header), first_data: header + 1 };
    let headless = |first_data| Start { header: None, first_data };
    let (width, _) = usual_width(rows);
    let filled = |row: &Cells| row.iter().filter(|cell| !cell.is_empty()).count();
    let is_title = |row: &Cells| filled(row) < width.min(2) && !is_number(&row[0]);
    let known_names = |row: &Cells| row.iter().filter(|cell| known(cell)).count();
    let titles = rows.iter().take(MAX_PREAMBLE).take_while(|row| is_title(row)).count();
    let titles = if titles == rows.len() { 0 } else { titles };
    match told {
        Some(true) => return headed(titles),
        Some(false) => return headless(0),
        None => {}
    }

    let is_named = |row: &Cells| known_names(row) >= 2 && !row.iter().any(|cell| is_number(cell));
    let recurs = |at: usize| {
        !rows[at][0].is_empty() && rows[at + 1..].iter().any(|row| row[0] == rows[at][0])
    };
    let body = rows.iter().filter(|row| row.len() == width);
    let numeric: Vec<usize> = (0..width).filter(|&at| is_numeric(body.clone(), at)).collect();
    let has_numbers = |row: &Cells| {
        is_number(&row[0]) || (row.len() >= width && numeric.iter().any(|&at| is_number(&row[at])))
    };
    // Rows of data above a named row are not a title: two files were joined.
    let mut above_data = (0..rows.len().min(MAX_PREAMBLE))
        .take_while(|&at| !(has_numbers(&rows[at]) && filled(&rows[at]) >= width.min(3)));
    if let Some(header) = above_data.find(|&at| is_named(&rows[at])) {
        return headed(header);
    }
    if numeric.is_empty() {
        return if known_names(&rows[titles]) > 0 { headed(titles) } else { headless(titles) };
    }

    let lacks_values = |row: &Cells| {
        filled(row) >= 2 && row.len() >= width && !numeric.iter().any(|&at| is_text(&row[at]))
    };
    let is_data = |at: usize| has_numbers(&rows[at]) || recurs(at) || lacks_values(&rows[at]);
    let first = (0..rows.len().min(MAX_PREAMBLE)).find(|&at| is_data(at)).unwrap_or(titles);
    if first > 0 && !is_title(&rows[first - 1]) {
        headed(first - 1)
    } else if has_numbers_for_names(&rows[first..], known) {
        headed(first)
    } else {
        headless(first)
    }
}

/// Whether the first row is a header such as `user,101,102`, `,101,102` or pandas' `0,1,2`.
fn has_numbers_for_names(rows: &[Cells], known: &dyn Fn(&str) -> bool) -> bool {
    let [first, rest @ ..] = rows else { return false };
    let counts_from_zero = first.iter().enumerate().all(|(at, cell)| *cell == at.to_string());
    let has_fractions = |row: &Cells| row.iter().all(|cell| cell.contains('.'));
    let corner = known(&first[0])
        || (first[0].is_empty() && first.len() > 2 && rest.iter().all(|row| !row[0].contains('.')));
    (corner && first_column_is_unique(rows))
        || (counts_from_zero
            && first.len() > 1
            && !rest.is_empty()
            && rest.iter().all(has_fractions))
}
