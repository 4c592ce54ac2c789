//! Times as people and programs write them.

use std::borrow::Cow;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use jiff::fmt::{strtime, temporal::Pieces};
use jiff::{civil, tz::Offset};

use super::table::{Row, Table};
use crate::output::terminal::quoted;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum DateOrder {
    /// The day comes first
    Dmy,
    /// The month comes first
    Mdy,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Time {
    /// Seconds since 1970. A time with no offset counts as UTC.
    pub utc: f64,
    /// Seconds to add for the time that the clock on the wall showed.
    pub offset: i32,
}

const SURE_DATES: [&str; 11] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%a, %d %b %Y",
];
const TIMES: [&str; 8] = [
    "",
    " %H:%M",
    " %H:%M:%S%.f",
    " %I:%M %p",
    " %I:%M:%S %p",
    " %H:%M:%S%.f UTC",
    " %H:%M:%S%.f %z",
    " %H:%M:%S%.f %:z",
];

/// Reads dates, trying first the form that the last one had.
pub struct Calendar {
    forms: Vec<String>,
    last: Option<usize>,
}

impl Calendar {
    /// With no `order`, a date whose day and month could be swapped is not read.
    pub fn new(order: Option<DateOrder>) -> Self {
        let swappable: &[&str] = match order {
            Some(DateOrder::Dmy) => &["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d.%m.%y"],
            Some(DateOrder::Mdy) => &["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"],
            None => &[],
        };
        let forms = SURE_DATES
            .iter()
            .chain(swappable)
            .flat_map(|date| TIMES.map(|time| [date, time].concat()));
        Self { forms: forms.collect(), last: None }
    }

    /// One that reads most of a column's first rows, if any does.
    pub fn of_column(table: &Table, column: usize) -> Option<Self> {
        let cells = table
            .sample
            .iter()
            .filter_map(|row| row.get(column))
            .filter(|cell| !cell.is_empty())
            .take(50);
        let read = |calendar: &mut Self| {
            cells.clone().filter(|cell| calendar.parse(cell).is_some()).count()
        };
        let choices = [Some(DateOrder::Mdy), Some(DateOrder::Dmy)]
            .map(Self::new)
            .map(|mut calendar| (read(&mut calendar), calendar));
        let (count, best) = choices.into_iter().max_by_key(|(count, _)| *count)?;
        (count * 2 > cells.count()).then_some(best)
    }

    pub fn parse(&mut self, text: &str) -> Option<Time> {
        let in_form = |form: &String| {
            let parts = strtime::parse(form, text).ok()?;
            at(parts.to_date().ok()?, parts.to_time().ok(), parts.offset())
        };
        if let Some(time) = self.last.and_then(|last| in_form(&self.forms[last])) {
            return Some(time);
        }
        if text.bytes().all(|byte| byte.is_ascii_digit())
            || !text.bytes().any(|byte| byte.is_ascii_digit())
        {
            return None;
        }
        if let Ok(pieces) = Pieces::parse(text) {
            return at(pieces.date(), pieces.time(), pieces.to_numeric_offset());
        }
        let (form, time) = self
            .forms
            .iter()
            .enumerate()
            .find_map(|(number, form)| Some((number, in_form(form)?)))?;
        self.last = Some(form);
        Some(time)
    }
}

fn at(date: civil::Date, time: Option<civil::Time>, offset: Option<Offset>) -> Option<Time> {
    let offset = offset.unwrap_or(Offset::UTC);
    let moment = offset
        .to_timestamp(date.to_datetime(time.unwrap_or_default()))
        .ok()
        .filter(|_| date.year() >= 1000)?;
    Some(Time { utc: moment.as_duration().as_secs_f64(), offset: offset.seconds() })
}

/// What a number in a time column is.
#[derive(Clone, Copy, PartialEq)]
enum Numbers {
    /// Seconds, or thousandths of them and so on.
    Unix,
    /// A date's digits run together, as in 20240105 or 20240105143000.
    Digits,
    /// Days since 1900, as a spreadsheet keeps them.
    Days,
}

impl Numbers {
    fn of(table: &Table, column: usize) -> Option<Self> {
        let cells =
            table.sample.iter().filter_map(|row| row.get(column)).filter(|cell| !cell.is_empty());
        let all = |holds: &dyn Fn(&str) -> bool| cells.clone().all(|cell| holds(cell));
        let is_day = |cell: &str| {
            cell.replace(',', ".")
                .parse()
                .is_ok_and(|days: f64| (25_569.0..73_000.0).contains(&days))
        };
        let says_date = table.column_name(column).to_lowercase().contains("date")
            || cells.clone().any(|cell| cell.contains(['.', ',']));
        table.is_numeric(column).then(|| match () {
            () if all(&|cell| from_digits(cell).is_some()) => Self::Digits,
            () if says_date && all(&is_day) => Self::Days,
            () => Self::Unix,
        })
    }
}

fn from_digits(text: &str) -> Option<Time> {
    let form =
        [(8, "%Y%m%d"), (14, "%Y%m%d%H%M%S")].into_iter().find(|(len, _)| *len == text.len())?.1;
    let parts = strtime::parse(form, text)
        .ok()
        .filter(|parts| parts.year().is_some_and(|year| (1970..2100).contains(&year)))?;
    at(parts.to_date().ok()?, parts.to_time().ok(), None)
}

/// Reads a table's time column.
pub struct Clock {
    column: usize,
    /// The time of day, where it has a column to itself.
    hours: Option<usize>,
    calendar: Calendar,
    numbers: Option<Numbers>,
}

impl Clock {
    /// Where day and month could be swapped, the whole column must show which is which.
    pub fn new(table: &Table, mut column: usize, mut order: Option<DateOrder>) -> Result<Self> {
        let is_hours = |&at: &usize| {
            let as_time = |cell: &String| Calendar::new(None).parse(&format!("2000/1/1 {cell}"));
            table
                .sample
                .first()
                .and_then(|row| row.get(at))
                .filter(|cell| cell.contains(':'))
                .and_then(as_time)
                .is_some()
        };
        let mut hours = (0..table.min_cells)
            .find(is_hours)
            .filter(|&at| at == column || table.column_name(at).eq_ignore_ascii_case("time"));
        if hours == Some(column) {
            column = table.column("date").unwrap_or(column);
        }
        hours.take_if(|at| {
            *at == column || table.sample.first().is_some_and(|row| row[column].contains(':'))
        });
        let [mut sure, mut day_first, mut month_first] =
            [None, Some(DateOrder::Dmy), Some(DateOrder::Mdy)].map(Calendar::new);
        let first =
            table.sample.iter().filter_map(|row| row.get(column)).find(|cell| !cell.is_empty());
        let numbers = Numbers::of(table, column);
        if order.is_none()
            && numbers.is_none()
            && first.is_some_and(|cell| sure.parse(cell).is_none())
        {
            let mut doubtful = None;
            table.for_each_row(|row| {
                if order.is_none() {
                    let text = row.text(column)?;
                    match (day_first.parse(text), month_first.parse(text)) {
                        (Some(_), None) => order = Some(DateOrder::Dmy),
                        (None, Some(_)) => order = Some(DateOrder::Mdy),
                        (one, other) if one != other && doubtful.is_none() => {
                            doubtful = Some(quoted(text))
                        }
                        _ => {}
                    }
                }
                Ok(())
            })?;
            ensure!(
                order.is_some() || doubtful.is_none(),
                "{}: in dates such as {}, the day and the month could be swapped: add --date-order dmy or --date-order mdy",
                table.name,
                doubtful.unwrap_or_default()
            );
            order = order.or(Some(DateOrder::Dmy));
        }
        Ok(Self { column, hours, calendar: Calendar::new(order), numbers })
    }

    pub fn require(&mut self, row: &Row) -> Result<Time> {
        self.read(row)?
            .ok_or_else(|| row.error(self.column, "is not a time, and every row needs one"))
    }

    /// `None` for an empty cell.
    pub fn read(&mut self, row: &Row) -> Result<Option<Time>> {
        match (self.numbers, self.numbers.and_then(|_| row.number(self.column).ok())) {
            (Some(Numbers::Digits), Some(Some(_))) => {
                return from_digits(row.text(self.column)?)
                    .map(Some)
                    .ok_or_else(|| row.error(self.column, "is not a date like the others"));
            }
            (Some(Numbers::Days), Some(days)) => {
                return Ok(days.map(|days| from_number(((days - 25_569.0) * 86_400.0).round())));
            }
            (_, Some(number)) => return Ok(number.map(from_number)),
            (_, None) => {}
        }
        let text = match self.hours {
            Some(hours) => Cow::Owned(format!("{} {}", row.text(self.column)?, row.text(hours)?)),
            None => row.text(self.column)?.into(),
        };
        if let Some(time) = self.calendar.parse(text.trim_end()) {
            return Ok(Some(time));
        }
        let problem =
            "is neither Unix seconds nor a date like the others, such as 2024-01-05 14:30";
        Ok(row.number(self.column).map_err(|_| row.error(self.column, problem))?.map(from_number))
    }
}

fn from_number(mut utc: f64) -> Time {
    // Past the year 5000.
    while utc.abs() >= 1e11 {
        utc /= 1000.0;
    }
    Time { utc, offset: 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_spellings_are_one_moment() {
        let mut calendar = Calendar::new(Some(DateOrder::Mdy));
        for text in [
            "2024-03-01T14:05:00Z",
            "2024-03-01 14:05",
            "2024-03-01 15:05:00+01:00",
            "2024/3/1 14:05",
            "3/1/2024 2:05 PM",
            "3/1/24 14:05",
            "01.03.2024 14:05:00",
            "1 Mar 2024 14:05",
            "March 1, 2024 2:05 pm",
            "2024-03-01 14:05:00.000 UTC",
            "Fri, 01 Mar 2024 09:05:00 -0500",
        ] {
            assert_eq!(calendar.parse(text).map(|time| time.utc), Some(1_709_301_900.0), "{text}");
        }
        assert_eq!(from_number(1_709_301_900_000.0).utc, 1_709_301_900.0);
        assert_eq!(Calendar::new(None).parse("3/1/2024"), None);
    }
}
