//! Events one by one, in the order in which they happened.

use std::path::Path;

use anyhow::{Result, ensure};
use picorec::Rating;

use super::names::NameList;
use super::ratings::RatingsFile;
use super::times::Time;
use super::{RatingsOptions, lookalikes};
use crate::output::terminal::{counted, note};

pub struct Log {
    pub users: NameList,
    pub items: NameList,
    /// With the time on the local clock, as a device counts it.
    pub events: Vec<(Rating, Option<u32>)>,
    pub has_ratings: bool,
}

impl Log {
    /// With no time column, the order is that of the file.
    pub fn read(path: &Path, options: &RatingsOptions) -> Result<Self> {
        let file = RatingsFile::open(path, options)?;
        let (mut reader, mut clock, mut rows) =
            (file.reader(), file.clock()?, Vec::<(Rating, Option<Time>)>::new());
        let skipped = reader.for_each(|rating, row| {
            rows.push((rating, clock.as_mut().map(|clock| clock.require(row)).transpose()?));
            Ok(())
        })?;
        ensure!(
            !rows.is_empty(),
            "{} has no events: every row lacks a user, an item or a value",
            reader.table.name
        );
        let utc = |time: &Option<Time>| time.map_or(0.0, |time| time.utc);
        rows.sort_by(|(_, first), (_, second)| utc(first).total_cmp(&utc(second)));

        let (items, places) = reader.names[1].sorted()?;
        let local = |time: Time| (time.utc as i64 + i64::from(time.offset)) as u32;
        let event = |(rating, time): (Rating, Option<Time>)| {
            (Rating::new(rating.user.0, places[rating.item.index()], rating.value), time.map(local))
        };
        let events: Vec<_> = rows.into_iter().map(event).collect();
        let summary = format!(
            "read {}: {}, {}, {} {}",
            reader.table.name,
            counted(events.len(), "event"),
            counted(reader.names[0].names.count(), "user"),
            counted(items.count(), "item"),
            reader.in_words(skipped),
        );
        note(
            summary + if clock.is_none() { "; no times, so in the order of the file" } else { "" },
        );
        lookalikes::among(items.view(), "item").into_iter().for_each(note);
        Ok(Self {
            users: std::mem::take(&mut reader.names[0].names),
            items,
            events,
            has_ratings: !file.holds_counts(),
        })
    }
}
