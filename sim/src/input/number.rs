//! Numbers as people write them.

use super::Decimal;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    Number(f64),
    Missing,
    /// Such as `1,234`, in a file that does not show its decimal mark.
    Ambiguous,
    Text,
}

const MISSING: [&str; 9] = ["", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?"];

#[inline]
pub fn read(cell: &[u8], decimal: Option<Decimal>) -> Reading {
    match fast_float2::parse::<f64, _>(cell) {
        Ok(number) if number.is_finite() && decimal != Some(Decimal::Comma) => {
            Reading::Number(number)
        }
        _ => str::from_utf8(cell).map_or(Reading::Text, |text| read_local(text, decimal)),
    }
}

fn read_local(text: &str, decimal: Option<Decimal>) -> Reading {
    if MISSING.iter().any(|word| text.eq_ignore_ascii_case(word)) {
        return Reading::Missing;
    }
    match (parse(text, Decimal::Point), parse(text, Decimal::Comma), decimal) {
        (None, None, _) => Reading::Text,
        (Some(number), None, _) | (None, Some(number), _) => Reading::Number(number),
        (Some(_), Some(number), Some(Decimal::Comma)) => Reading::Number(number),
        (Some(point), Some(comma), None) if point != comma => Reading::Ambiguous,
        (Some(number), Some(_), _) => Reading::Number(number),
    }
}

/// The decimal mark, if some cells can only be read with it and none only with the other.
pub fn decimal_mark<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Decimal> {
    let cells = cells.filter(|cell| cell.contains(['.', ',']));
    let mut marks =
        cells.filter_map(|cell| match (parse(cell, Decimal::Point), parse(cell, Decimal::Comma)) {
            (Some(_), None) => Some(Decimal::Point),
            (None, Some(_)) => Some(Decimal::Comma),
            _ => None,
        });
    marks.next().filter(|first| marks.all(|mark| mark == *first))
}

/// Reads with one decimal mark. The other mark, or a space, may only stand between thousands.
fn parse(text: &str, decimal: Decimal) -> Option<f64> {
    let (mark, other) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let between_thousands = [other, ' ', '\u{a0}', '\u{202f}', '\''];
    let finite =
        |text: &str| fast_float2::parse(text).ok().filter(|number: &f64| number.is_finite());
    if !text.contains(between_thousands) && !text.contains([',', '−']) {
        return finite(text);
    }
    let text = text.replace('−', "-");
    let (whole, fraction) = text.split_once(mark).unwrap_or((&text, ""));
    let groups: Vec<&str> = whole.trim_start_matches(['-', '+']).split(between_thousands).collect();
    if let [first, rest @ ..] = groups.as_slice()
        && !rest.is_empty()
    {
        let leads = (1..=3).contains(&first.len()) && !first.starts_with('0');
        let digits =
            |group: &&str| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
        if !leads || !rest.iter().all(digits) {
            return None;
        }
    }
    let point = if fraction.is_empty() { "" } else { "." };
    finite(&format!("{}{point}{fraction}", whole.replace(between_thousands, "")))
}

#[cfg(test)]
mod tests {
    use super::Decimal::{Comma, Point};
    use super::Reading::{Ambiguous, Missing, Number, Text};
    use super::*;

    #[test]
    fn reads_numbers_as_people_write_them() {
        for (cell, decimal, expected) in [
            ("3.5", None, Number(3.5)),
            ("3,5", None, Number(3.5)),
            ("3.5", Some(Comma), Number(3.5)),
            ("-0,125", None, Number(-0.125)),
            ("−2", None, Number(-2.0)),
            ("1,5e3", None, Number(1500.0)),
            ("1.234", None, Number(1.234)),
            ("1.234", Some(Comma), Number(1234.0)),
            ("1,234", None, Ambiguous),
            ("1,234", Some(Point), Number(1234.0)),
            ("1,234", Some(Comma), Number(1.234)),
            ("1,234,567", None, Number(1_234_567.0)),
            ("1.234,5", None, Number(1234.5)),
            ("1\u{a0}234,5", None, Number(1234.5)),
            ("NaN", None, Missing),
            ("inf", None, Text),
            ("1e999", None, Text),
            ("1,2,3", None, Text),
            ("4 5", None, Text),
        ] {
            assert_eq!(read(cell.as_bytes(), decimal), expected, "{cell}");
        }
    }

    #[test]
    fn the_decimal_mark_needs_evidence_that_agrees() {
        assert_eq!(decimal_mark(["1,234", "2,5"].into_iter()), Some(Comma));
        assert_eq!(decimal_mark(["1,234", "2.5"].into_iter()), Some(Point));
        assert_eq!(decimal_mark(["1,234", "2"].into_iter()), None);
        assert_eq!(decimal_mark(["1,5", "2.5"].into_iter()), None);
    }
}
