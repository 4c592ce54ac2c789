//! Pages that open offline. Every figure is worked out here or in the core, and goes into the page
//! as JSON, from which its script selects and draws.

pub mod components;
pub mod ratings;

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use crate::output::file::OutputFile;
use crate::output::results::Cell;
use crate::output::terminal::{note, printable};

/// Longer names are cut, which bounds a page's size.
const NAME_BYTES: usize = 80;

fn write(file: &OutputFile, body: &str, scripts: &[&str], data: &Value) -> Result<()> {
    let page = format!(
        include_str!("assets/frame.html"),
        style = concat!(
            include_str!("assets/styles/page.css"),
            include_str!("assets/styles/tables.css"),
            include_str!("assets/styles/charts.css"),
            include_str!("assets/styles/small.css")
        ),
        body = body,
        // In JSON a `<` can only be within a string, and without one no name can end the element.
        data = data.to_string().replace('<', "\\u003c"),
        script = [&[include_str!("assets/draw.js")], scripts].concat().join("\n"),
    );
    file.replace(|out| Ok(out.write_all(page.as_bytes())?))?;
    note(format!("wrote {}: {} bytes", file.path.display(), page.len()));
    Ok(())
}

pub fn is_ours(path: &Path) -> bool {
    std::fs::read_to_string(path).is_ok_and(|page| page.contains("<title>picorec</title>"))
}

/// Without its folders, which are nobody else's business.
fn file_name(path: &Path) -> String {
    match path.file_name() {
        Some(own) if path != Path::new("-") => name(&own.to_string_lossy()),
        _ => "standard input".into(),
    }
}

fn name(text: &str) -> String {
    let text = printable(text);
    match text.floor_char_boundary(NAME_BYTES) {
        end if end < text.len() => format!("{}…", &text[..end]),
        _ => text.into(),
    }
}

/// Letters, so that it is never taken for an id: A to Z, and then AA.
fn pseudonym(position: usize) -> String {
    let numbers = std::iter::successors(Some(position), |number| (number / 26).checked_sub(1));
    let letters: Vec<char> = numbers.map(|number| char::from(b'A' + (number % 26) as u8)).collect();
    format!("Person {}", String::from_iter(letters.iter().rev()))
}

/// Up to `most` of some things, at even steps from the first.
fn spread<T: Copy>(all: &[T], most: usize) -> Vec<T> {
    let count = most.min(all.len());
    (0..count).map(|step| all[step * all.len() / count]).collect()
}

/// With the digits that the commands print.
fn shown(number: f32) -> Value {
    compact(&Cell::Number(number).shown())
}

/// To four significant digits, for values in any unit.
fn rough(number: f32) -> Value {
    compact(&format!("{number:.3e}"))
}

fn compact(number: &str) -> Value {
    match number.parse::<f64>() {
        Ok(whole) if whole.fract() == 0.0 && whole.abs() < 1e15 => (whole as i64).into(),
        other => other.ok().into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pseudonyms_go_on_past_the_alphabet() {
        let names = [0, 25, 26, 701, 702].map(pseudonym);
        assert_eq!(names, ["Person A", "Person Z", "Person AA", "Person ZZ", "Person AAA"]);
    }

    #[test]
    fn a_long_name_is_cut_between_letters() {
        assert_eq!(name(&"한".repeat(40)), "한".repeat(26) + "…");
    }
}
