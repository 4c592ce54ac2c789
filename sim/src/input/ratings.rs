//! A file of ratings or events, in any layout, as numbered and sorted ratings.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use picorec::Rating;
use picorec::ratings::Scale;

use super::cells::Reader;
use super::layout::{self, Columns, Shape};
use super::roles::Role;
use super::table::{Row, Table};
use super::times::{Clock, Time};
use super::{Layout, RatingsOptions, Repeats, TextOptions, lookalikes, repeats};
use crate::dataset::Dataset;
use crate::output::terminal::{counted, note};

/// The column with the chance that each row's item was shown.
#[derive(Clone, Debug)]
pub struct Propensities {
    pub column: String,
    pub is_required: bool,
}

/// A file whose layout is known, and which can be read more than once.
pub struct RatingsFile {
    table: Table,
    shape: Shape,
    options: RatingsOptions,
}

impl RatingsFile {
    pub fn open(path: &Path, options: &RatingsOptions) -> Result<Self> {
        let header = options.layout.and_then(|layout| match layout {
            Layout::Long => None,
            Layout::Grid | Layout::Matrix => Some(layout == Layout::Grid),
        });
        let text = TextOptions { header: header.or(options.text.header), ..options.text.clone() };
        let table = Table::open(path, &text, &options.columns)?;
        ensure!(
            options.may_be_one_person || !table.sample.is_empty(),
            "{} has a header and no ratings",
            table.name
        );
        let mut options = options.clone();
        if options.columns.is_empty() {
            options.columns = layout::columns_of_own_list(&table)?;
        }
        Ok(Self { shape: layout::shape(&table, &options)?, table, options })
    }

    pub fn is_empty(&self) -> bool {
        self.table.sample.is_empty()
    }

    fn columns(&self) -> Option<&Columns> {
        if let Shape::Long(columns) = &self.shape { Some(columns) } else { None }
    }

    pub(super) fn reader(&self) -> Reader<'_> {
        Reader { table: &self.table, shape: &self.shape, names: Default::default() }
    }

    pub(super) fn names_ratings(&self) -> bool {
        self.columns().is_some_and(|columns| columns.named_rating)
    }

    pub(super) fn holds_counts(&self) -> bool {
        self.columns().is_some_and(|columns| columns.counts)
    }

    pub(super) fn clock(&self) -> Result<Option<Clock>> {
        let column = self.columns().and_then(|columns| columns.time);
        let has_times = |&at: &usize| {
            layout::holds_times(&self.table, at)
                && self.columns().is_some_and(|own| own.user != Some(at) && own.item != at)
        };
        ensure!(
            column.is_some() || (0..self.table.min_cells).filter(has_times).count() < 2,
            "{} has more than one column of times: name the events' own with --time",
            self.table.name
        );
        column.map(|column| Clock::new(&self.table, column, self.options.date_order)).transpose()
    }

    /// Whether each rating is marked in a column named `holdout`. There are none without one.
    pub fn holdout_marks(&self) -> Result<Vec<bool>> {
        let mut marks = Vec::new();
        if let (Some(column), Some(_)) =
            (Role::Holdout.find(self.table.header.as_deref().unwrap_or_default()), self.columns())
        {
            self.reader().for_each(|_, row| {
                marks.push(match row.text(column)?.to_lowercase().as_str() {
                    "1" | "1.0" | "true" | "yes" => true,
                    "" | "0" | "0.0" | "false" | "no" => false,
                    _ => return Err(row.error(column, "is neither 0 nor 1")),
                });
                Ok(())
            })?;
        }
        Ok(marks)
    }

    /// The time of each rating, in the order of the file.
    pub fn times(&self) -> Result<Vec<Time>> {
        let mut clock = self.clock()?.with_context(|| {
            format!("{} has no time column: name one with --time", self.table.name)
        })?;
        let mut times = Vec::new();
        self.reader().for_each(|_, row| clock.require(row).map(|time| times.push(time)))?;
        Ok(times)
    }

    /// Reads the ratings whose positions in the file `keep` names, and says what was read.
    pub fn read(&self, keep: impl Fn(usize) -> bool) -> Result<Dataset> {
        let (mut reader, name) = (self.reader(), &self.table.name);
        let (mut ratings, mut positions) = (Vec::new(), 0..);
        let skipped = reader.for_each(|rating, _| {
            if positions.next().is_some_and(&keep) {
                ratings.push(rating);
            }
            Ok(())
        })?;
        let rows = ratings.len();
        ensure!(rows > 0, "{name} has no ratings: every row lacks a user, an item or a value");
        ensure!(rows < u32::MAX as usize, "{name} has over 4 billion ratings");
        let [(users, user_places), (items, item_places)] =
            [reader.names[0].sorted()?, reader.names[1].sorted()?];
        let renumber = |rating: Rating| {
            Rating::new(
                user_places[rating.user.index()],
                item_places[rating.item.index()],
                rating.value,
            )
        };
        ratings.iter_mut().for_each(|rating| *rating = renumber(*rating));
        repeats::sort(&mut ratings, users.count());

        let counts = self.holds_counts();
        let rule =
            self.options.repeats.unwrap_or(if counts { Repeats::Sum } else { Repeats::Latest });
        let time =
            self.columns().and_then(|columns| columns.time).filter(|_| rule == Repeats::Latest);
        let rule = if rule == Repeats::Latest && time.is_none() { Repeats::Last } else { rule };
        let disputed = repeats::merge(&mut ratings, rule == Repeats::Sum, time.is_some());

        // Few files need their times or propensities, so they are not kept from the first reading.
        let mut read_again = |visit: &mut dyn FnMut(Rating, &Row) -> Result<()>| {
            let mut positions = 0..;
            reader.for_each(|rating, row| {
                if positions.next().is_some_and(&keep) {
                    visit(renumber(rating), row)
                } else {
                    Ok(())
                }
            })
        };
        if let Some(column) = time.filter(|_| !disputed.is_empty()) {
            let why = "times are needed to settle a repeated rating, unless --repeats last goes by the order of the file";
            let mut clock =
                Clock::new(&self.table, column, self.options.date_order).context(why)?;
            let mut latest: hashbrown::HashMap<_, _, foldhash::fast::RandomState> = disputed
                .into_iter()
                .map(|at| (ratings[at].key(), (at, f64::NEG_INFINITY)))
                .collect();
            read_again(&mut |rating, row| {
                if let Some((at, latest)) = latest.get_mut(&rating.key()) {
                    let time =
                        clock.read(row).context(why)?.map_or(f64::NEG_INFINITY, |time| time.utc);
                    if time >= *latest {
                        (*latest, ratings[*at].value) = (time, rating.value);
                    }
                }
                Ok(())
            })?;
        }
        let mut sums = Vec::new();
        if let Some(column) = self.columns().and_then(|columns| columns.propensity) {
            sums = vec![[0.0; 2]; ratings.len()];
            read_again(&mut |rating, row| {
                let [sum, count] =
                    &mut sums[ratings.partition_point(|other| other.key() < rating.key())];
                (*sum, *count) = (*sum + inverse_propensity(row, column)?, *count + 1.0);
                Ok(())
            })?;
        }

        let dataset = Dataset {
            users,
            items,
            inverse_propensities: sums.into_iter().map(|[sum, count]| sum / count).collect(),
            has_values: self.columns().is_none_or(|columns| columns.value.is_some()),
            is_events: counts || rule == Repeats::Sum,
            ratings,
        };
        // Some names may be only in the ratings that were not kept.
        let dataset = if positions.start > rows { dataset.part(|_| true)? } else { dataset };
        let part = if positions.start > rows {
            format!("; {rows} of its {} rows", positions.start)
        } else {
            String::new()
        };
        note(dataset.summary(&reader, skipped, rows - dataset.ratings.len(), rule) + &part);
        let twins = [(&dataset.users, "user"), (&dataset.items, "item")];
        twins
            .iter()
            .filter_map(|(names, kind)| lookalikes::among(names.view(), kind))
            .for_each(note);
        Ok(dataset)
    }
}

fn inverse_propensity(row: &Row, column: usize) -> Result<f32> {
    match row.number(column)? {
        Some(chance) if (1e-12..=1e12).contains(&chance) => Ok((1.0 / chance) as f32),
        _ => Err(row.error(column, "is no propensity: each row needs one above 0")),
    }
}

impl Dataset {
    /// Reads a file, and says on standard error what was read.
    pub fn read(path: &Path, options: &RatingsOptions) -> Result<Self> {
        RatingsFile::open(path, options)?.read(|_| true)
    }

    fn summary(&self, reader: &Reader, skipped: usize, repeated: usize, rule: Repeats) -> String {
        let Scale { min, max, .. } = Scale::of(&self.ratings);
        let mut summary = format!(
            "read {}: {} from {min} to {max}, {}, {} {}",
            reader.table.name,
            counted(self.ratings.len(), if rule == Repeats::Sum { "count" } else { "rating" }),
            counted(self.users.count(), "user"),
            counted(self.items.count(), "item"),
            reader.in_words(skipped),
        );
        if repeated > 0 {
            let outcome = match rule {
                Repeats::Latest => "the latest wins",
                Repeats::Last => "the latest in the file wins",
                Repeats::Sum => "added up",
            };
            summary += &format!("; {}, {outcome}", counted(repeated, "repeated pair"));
        }
        summary
    }
}
