//! The one reader: any text table, as a header and then rows.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};

use super::dialect::{self, Cells};
use super::number::{self, Reading};
use super::records::{Records, Separator};
use super::source::{Source, decoded, read_head};
use super::{Decimal, TextOptions, header, roles};
use crate::output::terminal::{self, counted, quoted};

const ENCODING_HINT: &str = "name the file's encoding with --encoding, such as latin1 or cp949";

pub struct Table {
    /// The path, for messages.
    pub name: String,
    pub header: Option<Cells>,
    /// The first rows of data.
    pub sample: Vec<Cells>,
    pub width: usize,
    /// A row with fewer cells is an error. It is below `width` when the last columns are unnamed.
    pub min_cells: usize,
    file: File,
    options: TextOptions,
    /// Each column's decimal mark, where it is known.
    decimals: Vec<Option<Decimal>>,
    separator: Separator,
    rows_above_data: usize,
}

impl Table {
    /// `wanted` are the column names that the user asked for, which help to find the header.
    pub fn open(path: &Path, options: &TextOptions, wanted: &[String]) -> Result<Self> {
        Self::open_knowing(path, options, wanted, &|_| false)
    }

    /// `is_data` tells a first row that cannot be a header.
    pub fn open_knowing(
        path: &Path,
        options: &TextOptions,
        wanted: &[String],
        is_data: &dyn Fn(&Cells) -> bool,
    ) -> Result<Self> {
        let name = path.display().to_string();
        let unreadable = || format!("cannot read {name}");
        let source = Source::open(path).with_context(unreadable)?;
        let (head, whole) = read_head(decoded(&source.file, options)).with_context(unreadable)?;
        ensure!(
            !head.iter().take(16).any(|&byte| byte == 0),
            "{name} is not a text table: save it as CSV, or if it is UTF-16 add --encoding utf-16le"
        );
        let separator = options.separator.unwrap_or_else(|| dialect::detect(&head, whole));
        let mut rows =
            dialect::sample(&head, whole, separator).map_err(|error| anyhow!("{name}, {error}"))?;
        ensure!(!rows.is_empty(), "{name} is empty");

        let is_wanted =
            |cell: &str| dialect::is_text(cell) && wanted.iter().any(|name| same_name(name, cell));
        let is_name = &|cell: &str| roles::is_known(cell) || is_wanted(cell);
        let start =
            header::locate(&rows, &header::Hints { told: options.header, is_name, is_data });
        let sample = rows.split_off(start.first_data);
        let mut header = start.header.map(|at| rows.swap_remove(at));
        let (usual_width, _) = dialect::usual_width(&sample);
        if let Some(names) = &mut header {
            // R leaves its row names out of the header. Unquoted decimal commas also widen rows.
            let not_decimals =
                separator != Separator::Byte(b',') || head.windows(2).any(|two| two == b"\n\"");
            let one_more = sample.iter().all(|row| row.len() == names.len() + 1)
                && sample.iter().any(|row| used_cells(row) == row.len());
            if one_more && not_decimals && header::first_column_is_unique(&sample) {
                names.insert(0, String::new());
            }
            ensure!(
                !names.iter().any(|name| name.contains('\u{fffd}')),
                "{name}: the header is not {}: {ENCODING_HINT}",
                encoding_name(options)
            );
        }
        let usual_rows = sample.iter().filter(|row| row.len() == usual_width);
        let (width, min_cells) = match &header {
            Some(names) => (names.len(), used_cells(names)),
            None => (usual_width, usual_rows.map(|row| used_cells(row)).max().unwrap_or(0)),
        };
        let decimals = decimal_marks(&sample, width, separator, options.decimal);
        let (file, options) = (source.into_whole_file().with_context(unreadable)?, options.clone());
        let rows_above_data = start.first_data;
        Ok(Self {
            name,
            header,
            sample,
            width,
            min_cells,
            file,
            options,
            decimals,
            separator,
            rows_above_data,
        })
    }

    /// Calls `visit` on each row of data, from the top.
    pub fn for_each_row(&self, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        (&self.file).rewind()?;
        let progress = terminal::progress("reading", Some(self.file.metadata()?.len()));
        let source: Box<dyn Read> =
            Box::new(decoded(progress.wrap_read(&self.file), &self.options));
        let mut row = Row {
            table: self,
            records: Records::new(BufReader::with_capacity(1 << 16, source), self.separator),
        };
        let mut to_skip = self.rows_above_data;
        while row.records.advance().map_err(|error| anyhow!("{}, {error}", self.name))? {
            if to_skip > 0 {
                to_skip -= 1;
                continue;
            }
            if row.records.cell_count() != self.width {
                row.check_length()?;
            }
            visit(&row)?;
        }
        Ok(())
    }

    /// The column that the user means by a name, or by a number from 1.
    pub fn column(&self, wanted: &str) -> Result<usize> {
        let names = self.header.as_deref().unwrap_or_default();
        let numbered =
            wanted.parse::<usize>().ok().filter(|number| (1..=self.width).contains(number));
        (numbered.map(|number| number - 1))
            .or_else(|| names.iter().position(|name| name == wanted))
            .or_else(|| names.iter().position(|name| same_name(name, wanted)))
            .with_context(|| {
                format!(
                    "{} has no column {}; it has {}",
                    self.name,
                    quoted(wanted),
                    self.columns_in_words()
                )
            })
    }

    /// A column's name, or its number from 1.
    pub fn column_name(&self, column: usize) -> String {
        match self.header.as_ref().and_then(|names| names.get(column)) {
            Some(name) if !name.is_empty() => name.clone(),
            _ => format!("column {}", column + 1),
        }
    }

    pub fn columns_in_words(&self) -> String {
        match &self.header {
            Some(names) => terminal::listed(names.iter().map(|name| quoted(name))),
            None => format!("{} and no header", counted(self.min_cells, "column")),
        }
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        header::is_numeric(self.sample.iter(), column)
    }

    /// How the file was taken apart, for the note on what was read.
    pub fn form_in_words(&self) -> String {
        let mut words = format!("split by {}", self.separator);
        if self.header.is_none() {
            words += ", no header";
        }
        match self.rows_above_data - usize::from(self.header.is_some()) {
            0 => words,
            titles => format!("{words}, {} above the table left out", counted(titles, "row")),
        }
    }
}

pub struct Row<'a> {
    table: &'a Table,
    records: Records<BufReader<Box<dyn Read + 'a>>>,
}

impl Row<'_> {
    #[inline]
    pub fn bytes(&self, column: usize) -> &[u8] {
        self.records.cell(column)
    }

    pub fn text(&self, column: usize) -> Result<&str> {
        let options = &self.table.options;
        // A decoder marks bytes that it cannot read with U+FFFD, which would make two names one.
        let sound = |text: &&str| options.encoding.is_none() || !text.contains('\u{fffd}');
        let cell = self.bytes(column);
        if cell.iter().any(|byte| b"\r\n".contains(byte))
            && cell.iter().filter(|&&byte| Separator::Byte(byte) == self.table.separator).count()
                + 1
                >= self.table.width
        {
            return Err(
                self.error(column, "has swallowed a row: a quote above this line is not closed")
            );
        }
        str::from_utf8(cell).ok().filter(sound).ok_or_else(|| {
            self.error(column, format!("is not {}: {ENCODING_HINT}", encoding_name(options)))
        })
    }

    /// `None` for a cell that says there is no value.
    #[inline]
    pub fn number(&self, column: usize) -> Result<Option<f64>> {
        let (cell, options) = (self.bytes(column), &self.table.options);
        let reading = number::read(cell, self.table.decimals[column]);
        if let Some(marker) = options.missing.as_deref().map(str::as_bytes)
            && (cell == marker
                || matches!(reading, Reading::Number(_)) && reading == number::read(marker, None))
        {
            return Ok(None);
        }
        match reading {
            Reading::Number(number) => Ok(Some(number)),
            Reading::Missing => Ok(None),
            Reading::Text => Err(self.error(column, "is not a finite number")),
            Reading::Ambiguous => {
                Err(self
                    .error(column, "can be read two ways: add --decimal comma or --decimal point"))
            }
        }
    }

    pub fn line(&self) -> u64 {
        self.records.line()
    }

    /// Names the file, the line, the column and the cell, and then the `problem`.
    #[cold]
    pub fn error(&self, column: usize, problem: impl Display) -> Error {
        let cell = quoted(&String::from_utf8_lossy(self.bytes(column)));
        anyhow!("{}: {cell} {problem}", self.place(column))
    }

    /// Refuses the row of totals that spreadsheets put under a table, where it would pass for data.
    pub fn refuse_totals(&self) -> Result<()> {
        if str::from_utf8(self.bytes(0)).is_ok_and(roles::is_total) {
            return Err(self.error(0, "starts a row of totals: delete the row"));
        }
        Ok(())
    }

    fn place(&self, column: usize) -> String {
        let named = self.table.header.as_ref().and_then(|names| names.get(column));
        let name = named.filter(|name| !name.is_empty()).map(|name| format!(" ({name})"));
        let (file, line) = (&self.table.name, self.records.line());
        format!("{file}, line {line}, column {}{}", column + 1, name.unwrap_or_default())
    }

    fn check_length(&self) -> Result<()> {
        let (cells, table) = (self.records.cell_count(), self.table);
        if cells < table.min_cells {
            let start = quoted(&String::from_utf8_lossy(self.bytes(0)));
            bail!(
                "{}: the row that starts {start} has {}, not {}",
                self.place(cells),
                counted(cells, "cell"),
                table.min_cells
            );
        }
        match (table.width..cells).find(|&column| !self.bytes(column).is_empty()) {
            Some(extra) => Err(self.error(
                extra,
                format!(
                    "is past the table's {}: a cell that holds the separator needs quotes",
                    counted(table.width, "column")
                ),
            )),
            None => Ok(()),
        }
    }
}

/// A point elsewhere may be in a date, so it speaks for a column only where commas split cells.
fn decimal_marks(
    sample: &[Cells],
    width: usize,
    separator: Separator,
    told: Option<Decimal>,
) -> Vec<Option<Decimal>> {
    let anywhere = number::decimal_mark(sample.iter().flatten().map(String::as_str))
        .filter(|&mark| mark == Decimal::Comma || separator == Separator::Byte(b','));
    let own = |column: usize| {
        number::decimal_mark(sample.iter().filter_map(|row| Some(row.get(column)?.as_str())))
    };
    (0..width).map(|column| told.or_else(|| own(column)).or(anywhere)).collect()
}

fn same_name(first: &str, second: &str) -> bool {
    let plain = roles::plain(first);
    !plain.is_empty() && plain == roles::plain(second)
}

fn used_cells(row: &[String]) -> usize {
    row.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

fn encoding_name(options: &TextOptions) -> &'static str {
    options.encoding.map_or("UTF-8", |encoding| encoding.name())
}
