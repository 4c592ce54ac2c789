//! Ids are kept as written. These find the ones that a person would take for the same.

use std::collections::HashMap;

use picorec::model::Names;
use unicode_normalization::UnicodeNormalization;

use crate::output::terminal::quoted;

/// A name without its case, spacing, Unicode form, or a last `.` or `.0`.
fn likeness(name: &str) -> String {
    let name = name.strip_suffix(".0").or(name.strip_suffix('.')).unwrap_or(name);
    if name.is_ascii() {
        return name.to_ascii_lowercase().replace(' ', "");
    }
    name.nfkc().filter(|letter| !letter.is_whitespace()).flat_map(char::to_lowercase).collect()
}

fn each(names: Names<'_>) -> impl Iterator<Item = &str> {
    (0..names.ends.len()).filter_map(move |index| names.get(index))
}

/// A note on the first two names that differ only in spelling, if there are any.
pub fn among(names: Names<'_>, kind: &str) -> Option<String> {
    // Most names are their own likeness, so only the others need remembering.
    let mut seen = HashMap::new();
    let (first, second) = each(names).find_map(|name| {
        let likeness = Some(likeness(name)).filter(|likeness| likeness != name)?;
        let plain = names.find(&likeness).and_then(|index| names.get(index));
        Some((plain.or_else(|| seen.insert(likeness, name))?, name))
    })?;
    Some(format!(
        "note: {} and {} are two {kind}s: they differ in case, spacing or Unicode form, and ids are \
         kept as written",
        quoted(first),
        quoted(second)
    ))
}

/// Says that a name is not among `names`, and which of them it resembles.
pub fn not_found(name: &str, names: Names<'_>, kind: &str) -> String {
    let wanted = likeness(name);
    let twin = each(names).find(|other| likeness(other) == wanted);
    let hint = twin.map(|twin| format!(", which has {}", quoted(twin))).unwrap_or_default();
    format!("{kind} {} is not in the model{hint}", quoted(name))
}
