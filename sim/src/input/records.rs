//! UTF-8 bytes into rows of trimmed cells.

use std::fmt;
use std::io::BufRead;
use std::ops::Range;

use anyhow::{Result, bail};
use csv_core::ReadRecordResult;

const MAX_ROW_BYTES: usize = 16 << 20;
const MAX_CELLS: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    Byte(u8),
    /// A run of spaces and tabs.
    Spaces,
    /// `::`, as in the larger MovieLens sets.
    Colons,
}

impl std::str::FromStr for Separator {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.as_bytes() {
            b"tab" | b"\\t" => Ok(Self::Byte(b'\t')),
            b"space" | b" " => Ok(Self::Spaces),
            b"::" => Ok(Self::Colons),
            &[byte] if !b"\"\r\n".contains(&byte) => Ok(Self::Byte(byte)),
            _ => Err("give one character, tab, space or ::"),
        }
    }
}

impl fmt::Display for Separator {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Byte(b'\t') => write!(out, "tabs"),
            Self::Byte(byte) => write!(out, "\"{}\"", char::from(*byte)),
            Self::Spaces => write!(out, "spaces"),
            Self::Colons => write!(out, "\"::\""),
        }
    }
}

pub struct Records<R> {
    source: R,
    separator: Separator,
    parser: csv_core::Reader,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    cells: Vec<Range<usize>>,
    line: u64,
}

impl Records<&[u8]> {
    pub fn is_spent(&self) -> bool {
        self.source.is_empty()
    }
}

impl<R: BufRead> Records<R> {
    pub fn new(source: R, separator: Separator) -> Self {
        let mut parser = csv_core::ReaderBuilder::new();
        match separator {
            Separator::Byte(byte) => parser.delimiter(byte),
            Separator::Spaces => parser.delimiter(b' '),
            // No UTF-8 text holds this byte, so each line arrives as one field.
            Separator::Colons => parser.delimiter(0xFF).quoting(false),
        };
        let (bytes, ends) = (vec![0; 1024], vec![0; 32]);
        Self { source, separator, parser: parser.build(), bytes, ends, cells: Vec::new(), line: 0 }
    }

    /// Moves to the next row that is not blank. Returns false at the end.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        while let Some(fields) = self.read_fields()? {
            self.cut_cells(fields);
            if self.cells.iter().any(|cell| !cell.is_empty()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The line on which the row ends, from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    pub fn cell_count(&self) -> usize {
        self.cells.len()
    }

    /// Empty past the end of the row.
    #[inline]
    pub fn cell(&self, column: usize) -> &[u8] {
        self.cells.get(column).map_or(&[], |cell| &self.bytes[cell.clone()])
    }

    #[inline]
    fn read_fields(&mut self) -> Result<Option<usize>> {
        let (mut written, mut fields) = (0, 0);
        loop {
            // A line end is supplied after the last byte. Only an open quote can swallow it.
            let buffered = self.source.fill_buf()?;
            let at_end = buffered.is_empty();
            let input = if at_end { b"\n" } else { buffered };
            let (outcome, read, new_bytes, new_fields) = self.parser.read_record(
                input,
                &mut self.bytes[written..],
                &mut self.ends[fields..],
            );
            let ended_by_newline = input[..read].ends_with(b"\n");
            self.source.consume(if at_end { 0 } else { read });
            (written, fields) = (written + new_bytes, fields + new_fields);
            let next_line = self.line + 1;
            match outcome {
                ReadRecordResult::Record => {
                    // The parser counts only "\n", which old Mac files lack.
                    self.line = next_line.max(self.parser.line() - u64::from(ended_by_newline));
                    return Ok(Some(fields));
                }
                ReadRecordResult::InputEmpty if !at_end => {}
                ReadRecordResult::InputEmpty | ReadRecordResult::End if written == 0 => {
                    return Ok(None);
                }
                ReadRecordResult::InputEmpty | ReadRecordResult::End => {
                    bail!("line {next_line}: a quote opens and never closes")
                }
                ReadRecordResult::OutputFull if written >= MAX_ROW_BYTES => {
                    bail!("line {next_line}: the row is over 16 MiB long, or a quote never closes")
                }
                ReadRecordResult::OutputEndsFull if fields >= MAX_CELLS => {
                    bail!("line {next_line}: the row has over {MAX_CELLS} cells")
                }
                ReadRecordResult::OutputFull => self.bytes.resize(written * 2, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(fields * 2, 0),
            }
        }
    }

    #[inline]
    fn cut_cells(&mut self, fields: usize) {
        self.cells.clear();
        let mut start = 0;
        let mut plain = true;
        for &end in &self.ends[..fields] {
            let field = &self.bytes[start..end];
            plain &= field.first().is_some_and(u8::is_ascii_graphic)
                && field.last().is_some_and(u8::is_ascii_graphic);
            self.cells.push(start..end);
            start = end;
        }
        let tabbed = self.separator == Separator::Spaces && self.bytes[..start].contains(&b'\t');
        if !plain || tabbed || self.separator == Separator::Colons {
            self.tidy_cells(start);
        }
    }

    fn tidy_cells(&mut self, len: usize) {
        match self.separator {
            Separator::Byte(separator) => self.unquote_padded(separator),
            Separator::Spaces => {
                for cell in std::mem::take(&mut self.cells) {
                    let mut start = cell.start;
                    for word in self.bytes[cell].split(|&byte| byte == b'\t') {
                        self.cells.extend((!word.is_empty()).then_some(start..start + word.len()));
                        start += word.len() + 1;
                    }
                }
            }
            Separator::Colons => {
                self.cells.clear();
                let mut start = 0;
                while let Some(gap) = self.bytes[start..len].windows(2).position(|two| two == b"::")
                {
                    self.cells.push(start..start + gap);
                    start += gap + 2;
                }
                self.cells.push(start..len);
            }
        }
        for cell in &mut self.cells {
            if let Ok(text) = str::from_utf8(&self.bytes[cell.clone()]) {
                let start = cell.end - text.trim_start().len();
                *cell = start..start + text.trim().len();
            }
        }
    }

    /// In `1, "Up, Up"` the space hides the quote from a CSV parser, so the cell arrives in pieces.
    /// The mended text goes after the row's own bytes.
    fn unquote_padded(&mut self, separator: u8) {
        let mut free = self.cells.last().map_or(0, |cell| cell.end);
        let (mut from, mut to) = (0, 0);
        while from < self.cells.len() {
            let piece = |at: usize| &self.bytes[self.cells[at].clone()];
            let mut cell = self.cells[from].clone();
            if piece(from).starts_with(b" ") && piece(from).trim_ascii().starts_with(b"\"") {
                let mut quotes = 0;
                let closing = (from..self.cells.len()).find(|&at| {
                    quotes += piece(at).iter().filter(|&&byte| byte == b'"').count();
                    quotes % 2 == 0
                });
                let Some(last) = closing else { break };
                let joined = (from..=last).map(piece).collect::<Vec<_>>().join(&separator);
                if let [b'"', inner @ .., b'"'] = joined.trim_ascii() {
                    let mut second_quote = false;
                    let mut text = inner.to_vec();
                    text.retain(|&byte| {
                        second_quote = byte == b'"' && !second_quote;
                        byte != b'"' || second_quote
                    });
                    self.bytes.resize(self.bytes.len().max(free + text.len()), 0);
                    (cell, free, from) = (free..free + text.len(), free + text.len(), last);
                    self.bytes[cell.clone()].copy_from_slice(&text);
                }
            }
            self.cells[to] = cell;
            (from, to) = (from + 1, to + 1);
        }
        self.cells.drain(to..from);
    }
}
