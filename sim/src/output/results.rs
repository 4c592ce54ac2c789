//! Rows of results as an aligned table, CSV or JSON, written as they come.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};

use clap::ValueEnum;
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use super::terminal::printable;

/// A table's columns take their widths from this many rows at a time.
const ROWS_TO_ALIGN: usize = 10_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Csv,
    Json,
}

#[derive(Clone, Copy, Debug)]
pub enum Cell<'a> {
    Text(&'a str),
    Count(u64),
    Number(f32),
    Empty,
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl From<usize> for Cell<'_> {
    fn from(count: usize) -> Self {
        Self::Count(count as u64)
    }
}

impl From<f32> for Cell<'_> {
    fn from(number: f32) -> Self {
        Self::Number(number)
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

impl Cell<'_> {
    pub fn to_json(self) -> Value {
        match self {
            Self::Text(text) => text.into(),
            Self::Count(count) => count.into(),
            // Through text, or 0.1 would come out as 0.10000000149011612.
            Self::Number(number) => number.to_string().parse::<f64>().ok().into(),
            Self::Empty => Value::Null,
        }
    }

    /// As a person reads it.
    pub fn shown(self) -> String {
        match self {
            Self::Text(text) => printable(text).into(),
            Self::Count(count) => count.to_string(),
            Self::Number(number) if number != 0.0 && !(5e-5..1e9).contains(&number.abs()) => {
                format!("{number:.2e}")
            }
            Self::Number(number) => format!("{number:.4}"),
            Self::Empty => String::new(),
        }
    }
}

pub fn print_text(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes())?;
    out.flush()
}

pub fn print_json(value: &Value) -> io::Result<()> {
    print_text(&format!("{value:#}\n"))
}

/// Rows as a JSON list of objects.
pub fn json_rows<'a>(columns: &[&str], rows: impl Iterator<Item = Vec<Cell<'a>>>) -> Value {
    let object = |row: Vec<Cell>| {
        columns.iter().copied().zip(row.into_iter().map(Cell::to_json)).collect::<Value>()
    };
    rows.map(object).collect()
}

/// Named figures: a JSON object, or a row to each.
pub fn print_facts(format: Format, facts: &[(&str, Cell)]) -> io::Result<()> {
    match format {
        Format::Json => {
            print_json(&facts.iter().map(|&(key, cell)| (key, cell.to_json())).collect())
        }
        _ => print(
            format,
            &["property", "value"],
            facts.iter().map(|&(key, cell)| [key.into(), cell]),
        ),
    }
}

/// Prints rows that are all at hand.
pub fn print<'a>(
    format: Format,
    columns: &[&str],
    rows: impl IntoIterator<Item = impl AsRef<[Cell<'a>]>>,
) -> io::Result<()> {
    let mut results = Results::start(format, columns)?;
    rows.into_iter().try_for_each(|row| results.row(row.as_ref()))?;
    results.finish()
}

pub struct Results<W: Write> {
    style: Style<W>,
    columns: usize,
}

enum Style<W: Write> {
    Table { out: W, rows: Vec<Vec<String>>, widths: Vec<usize>, numeric: Vec<bool> },
    Csv { out: Box<csv::Writer<W>>, on_terminal: bool, text: String },
    Json { out: W, keys: Vec<String>, started: bool },
}

impl Results<BufWriter<StdoutLock<'static>>> {
    pub fn start(format: Format, columns: &[&str]) -> io::Result<Self> {
        let out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        Self::new(out, format, columns, io::stdout().is_terminal())
    }
}

impl<W: Write> Results<W> {
    pub fn new(out: W, format: Format, columns: &[&str], on_terminal: bool) -> io::Result<Self> {
        let style = match format {
            Format::Table => {
                let (widths, numeric) = (vec![0; columns.len()], vec![false; columns.len()]);
                Style::Table { out, rows: Vec::new(), widths, numeric }
            }
            Format::Csv => Style::Csv {
                out: Box::new(csv::Writer::from_writer(out)),
                on_terminal,
                text: String::new(),
            },
            Format::Json => {
                let keys = columns.iter().map(|&column| Value::from(column).to_string()).collect();
                Style::Json { out, keys, started: false }
            }
        };
        let mut results = Self { style, columns: columns.len() };
        if format != Format::Json {
            results.row(&columns.iter().map(|&column| column.into()).collect::<Vec<_>>())?;
        }
        Ok(results)
    }

    /// Cells past the last column are left out, so that a column at the end can be optional.
    pub fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        let cells = &cells[..self.columns];
        match &mut self.style {
            Style::Table { rows, numeric, .. } => {
                for (cell, numeric) in cells.iter().zip(numeric) {
                    *numeric |= matches!(cell, Cell::Count(_) | Cell::Number(_));
                }
                rows.push(cells.iter().map(|cell| cell.shown()).collect());
                if rows.len() >= ROWS_TO_ALIGN {
                    self.align_rows()?;
                }
            }
            Style::Csv { out, on_terminal, text } => {
                for cell in cells {
                    text.clear();
                    let _ = match cell {
                        Cell::Text(name) if *on_terminal => {
                            text.write_str(&printable(&guarded(name)))
                        }
                        Cell::Text(name) => text.write_str(&guarded(name)),
                        Cell::Count(count) => write!(text, "{count}"),
                        Cell::Number(number) => write!(text, "{number}"),
                        Cell::Empty => Ok(()),
                    };
                    out.write_field(&text).map_err(io_error)?;
                }
                out.write_record(None::<&[u8]>).map_err(io_error)?;
            }
            Style::Json { out, keys, started } => {
                let mut lead = if std::mem::replace(started, true) { ",\n  {" } else { "[\n  {" };
                for (key, cell) in keys.iter().zip(cells) {
                    [lead, key, ": "].iter().try_for_each(|part| out.write_all(part.as_bytes()))?;
                    match cell {
                        Cell::Text(text) => serde_json::to_writer(&mut *out, text),
                        Cell::Number(number) => serde_json::to_writer(&mut *out, number),
                        other => serde_json::to_writer(&mut *out, &other.to_json()),
                    }?;
                    lead = ", ";
                }
                out.write_all(b"}")?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.align_rows()?;
        match &mut self.style {
            Style::Table { out, .. } => out.flush(),
            Style::Csv { out, .. } => out.flush(),
            Style::Json { out, started, .. } => {
                writeln!(out, "{}", if *started { "\n]" } else { "[]" })?;
                out.flush()
            }
        }
    }

    fn align_rows(&mut self) -> io::Result<()> {
        let Style::Table { out, rows, widths, numeric } = &mut self.style else { return Ok(()) };
        for row in &*rows {
            row.iter()
                .zip(&mut *widths)
                .for_each(|(cell, width)| *width = cell.width().max(*width));
        }
        let mut line = String::new();
        for row in rows.drain(..) {
            line.clear();
            for ((cell, width), &numeric) in row.iter().zip(&*widths).zip(&*numeric) {
                let padding = width - cell.width();
                let (before, after) = if numeric { (padding, 2) } else { (0, padding + 2) };
                line.extend(std::iter::repeat_n(' ', before));
                line.push_str(cell);
                line.extend(std::iter::repeat_n(' ', after));
            }
            writeln!(out, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

/// Puts `'` before text that a spreadsheet would run as a formula.
fn guarded(text: &str) -> Cow<'_, str> {
    let is_number = || text.parse::<f64>().is_ok_and(f64::is_finite);
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_number() {
        return format!("'{text}").into();
    }
    text.into()
}

/// Keeps the kind of a failed write, so that a closed pipe is known for one.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
