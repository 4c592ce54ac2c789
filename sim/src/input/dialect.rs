//! Finds the separator from the first rows of a file.

use super::number::{self, Reading};
use super::records::{Records, Separator};

/// How many rows decide the separator, the header and the kinds of column.
const SAMPLE_ROWS: usize = 200;

/// In order of preference. Commas come after `;` and tabs because they also stand in numbers.
const CANDIDATES: [Separator; 6] = [
    Separator::Colons,
    Separator::Byte(b'\t'),
    Separator::Byte(b';'),
    Separator::Byte(b','),
    Separator::Byte(b'|'),
    Separator::Spaces,
];

pub type Cells = Vec<String>;

/// The first rows of `head`. Unless it is the `whole` file, its last row may be cut and is dropped.
pub fn sample(head: &[u8], whole: bool, separator: Separator) -> anyhow::Result<Vec<Cells>> {
    let mut records = Records::new(head, separator);
    let mut rows = Vec::new();
    while rows.len() < SAMPLE_ROWS {
        match records.advance() {
            Ok(true) => {}
            // A quote that is open here may close further on. If not, reading the file says so.
            Err(_) if records.is_spent() && !rows.is_empty() => break,
            Err(error) => return Err(error),
            Ok(false) => break,
        }
        let cells = (0..records.cell_count()).map(|at| String::from_utf8_lossy(records.cell(at)));
        rows.push(cells.map(Into::into).collect());
    }
    if !whole && rows.len() > 1 {
        rows.pop();
    }
    Ok(rows)
}

/// The number of cells that most rows have, and how many have it. Later rows win a tie.
pub fn usual_width(rows: &[Cells]) -> (usize, usize) {
    let with_width = |width| rows.iter().filter(|row| row.len() == width).count();
    let widths = rows.iter().map(|row| (row.len(), with_width(row.len())));
    widths.max_by_key(|&(_, rows)| rows).unwrap_or((0, 0))
}

pub fn is_number(cell: &str) -> bool {
    matches!(number::read(cell.as_bytes(), None), Reading::Number(_) | Reading::Ambiguous)
}

pub fn is_text(cell: &str) -> bool {
    number::read(cell.as_bytes(), None) == Reading::Text
}

pub fn detect(head: &[u8], whole: bool) -> Separator {
    struct Fit {
        separator: Separator,
        width: usize,
        /// The share of rows that it splits.
        split: f64,
        /// The share of rows that it splits into the usual number of cells.
        regular: f64,
        all_numbers: bool,
        /// Whether it may only have cut a decimal comma.
        cuts_numbers: bool,
    }
    let fits = CANDIDATES.map(|separator| {
        let rows = sample(head, whole, separator).unwrap_or_default();
        let share = |count: usize| count as f64 / rows.len().max(1) as f64;
        let (width, regular) = usual_width(&rows);
        let numeric = |row: &&Cells| row.len() > 1 && !row.iter().any(|cell| is_text(cell));
        let in_a_number = |row: &Cells| {
            row[0].ends_with(|last: char| last.is_ascii_digit())
                && row[0].contains([' ', '|'])
                && row[1].parse::<u32>().is_ok()
        };
        Fit {
            separator,
            width,
            cuts_numbers: width == 2
                && separator == Separator::Byte(b',')
                && rows.iter().filter(|row| row.len() == 2).all(in_a_number),
            split: share(rows.iter().filter(|row| row.len() > 1).count()),
            regular: if width > 1 { share(regular) } else { 0.0 },
            all_numbers: share(rows.iter().filter(numeric).count()) > 0.5,
        }
    });
    // A few rows may be titles or mistakes, so all that nearly split the most rows stay in.
    let most = fits.iter().map(|fit| fit.split).fold(0.0, f64::max);
    let contenders = fits.iter().filter(|fit| fit.regular > 0.0 && fit.split >= 0.5 * most);
    let wider = contenders.clone().any(|fit| fit.width > 2);
    let merit = |fit: &Fit| {
        (
            fit.all_numbers,
            !(fit.cuts_numbers && wider),
            fit.separator != Separator::Spaces,
            fit.regular,
        )
    };
    let best = contenders.reduce(|best, fit| if merit(fit) > merit(best) { fit } else { best });
    best.map_or(Separator::Byte(b','), |fit| fit.separator)
}
