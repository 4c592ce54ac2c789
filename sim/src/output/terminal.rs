//! Notes and progress on standard error, and text that is safe to show.

use std::borrow::Cow;
use std::io::Write;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub fn note(message: impl AsRef<str>) {
    // With nowhere to write a note, there is nowhere to say so either.
    let _ = writeln!(std::io::stderr(), "{}", printable(message.as_ref()));
}

/// Escapes whatever would move the cursor, change colours or reverse the text around it.
pub fn printable(text: &str) -> Cow<'_, str> {
    let acts = |letter: char| {
        letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(acts) {
        return text.into();
    }
    let escape = |letter: char| {
        if acts(letter) { letter.escape_default().to_string() } else { letter.into() }
    };
    text.chars().map(escape).collect::<String>().into()
}

/// A bar that shows only on a terminal and clears itself. With no `length` it counts.
pub fn progress(label: &'static str, length: Option<u64>) -> ProgressBar {
    let (bar, template) = match length {
        Some(length) => (ProgressBar::new(length), "{prefix} {bar:30} {percent:>3}% {msg}"),
        None => (ProgressBar::no_length(), "{prefix} {spinner} {msg}"),
    };
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    bar.with_style(style).with_prefix(label).with_finish(ProgressFinish::AndClear)
}

/// A user's text in quotes, cut short if it is long.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few of some words, and how many more there are.
pub fn listed(mut words: impl ExactSizeIterator<Item = String>) -> String {
    let first = words.by_ref().take(12).collect::<Vec<_>>().join(", ");
    match words.len() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
