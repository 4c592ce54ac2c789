use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use picorec::profile::{Event, Profiles, Repeats, Size};
use picorec::rank::Scored;
use picorec::{ItemId, Model, Rating, Workers};
use serde_json::json;

use crate::counters::Counters;
use crate::input::RatingsOptions;
use crate::input::log::Log;
use crate::model_file::ModelFile;
use crate::output::results::{self, Cell, Format};
use crate::output::terminal::{self, counted, note};
use crate::threads::Threads;

/// Without `--history-size`, profiles get shorter rather than take more bytes than this.
const PROFILE_BYTES: usize = 256 << 20;
const SHORTEST_HISTORY: usize = 24;
const LONGEST_HISTORY: usize = 256;

#[derive(Args)]
pub struct Replay {
    /// A row to each event, with a user, an item and maybe a time. A value of 0 or less is a skip
    events: PathBuf,
    /// A model to blend in. Without one, the device starts knowing only the items' names
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    /// Items in each profile [default: a quarter of the catalogue, from 24 to 256]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=Size::MAX_ITEMS as i64))]
    history_size: Option<u16>,
    /// Items in the summary of everyone [default: the catalogue's size, up to 256]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(0..=Size::MAX_ITEMS as i64))]
    crowd_size: Option<u16>,
    #[command(flatten)]
    reading: RatingsOptions,
}

/// How often the choice was first, and in the first three.
type Hits = [usize; 2];

impl Replay {
    pub fn run(self, format: Format, threads: &Threads) -> Result<()> {
        let log = Log::read(&self.events, &self.reading)?;
        let mut outcome = None;
        let mut play =
            |model: &Model| self.play(&log, model, threads).map(|own| outcome = Some(own));
        match &self.model {
            Some(path) => ModelFile::at(path).open(play)?,
            None => play(&Model { item_names: log.items.view(), ..Model::default() })?,
        }
        let (guesses, hits) = outcome.unwrap_or_default();
        ensure!(guesses > 0, "every event is a skip, so there is nothing to guess");

        let (names, columns) =
            (["picorec"].into_iter().chain(Counters::NAMES), ["name", "hit_at_1", "hit_at_3"]);
        let share = |count: usize| Cell::Number(count as f32 / guesses as f32);
        let rows = names
            .clone()
            .zip(hits)
            .map(|(name, [first, three])| vec![name.into(), share(first), share(three)]);
        match format {
            Format::Json => results::print_json(
                &json!({ "events": guesses, "methods": results::json_rows(&columns, rows) }),
            )?,
            _ => results::print(format, &columns, rows)?,
        }
        for (measure, label) in ["hit@1", "hit@3"].into_iter().enumerate() {
            let winners: Vec<_> = names
                .clone()
                .zip(hits)
                .filter(|(_, own)| own[measure] > hits[0][measure])
                .map(|(name, _)| name)
                .collect();
            if !winners.is_empty() {
                note(format!(
                    "note: on this log, picorec loses to {} at {label}",
                    winners.join(" and ")
                ));
            }
        }
        Ok(())
    }

    /// Returns the number of guesses, and the hits of picorec and then of the counters.
    fn play(&self, log: &Log, model: &Model, threads: &Threads) -> Result<(usize, [Hits; 4])> {
        let (people, usual) = (log.users.count(), model.item_count().min(LONGEST_HISTORY));
        let bytes = |size: Size| size.memory(model.predictor.rank) * size_of::<f32>();
        let affordable = PROFILE_BYTES / bytes(Size { people, history: 1, crowd: 0 });
        let size = Size {
            people,
            history: self.history_size.map_or(
                usual.min((model.item_count() / 4).max(SHORTEST_HISTORY)).min(affordable.max(4)),
                Into::into,
            ),
            crowd: self.crowd_size.map_or(usual, Into::into),
        };
        let Size { history, crowd, .. } = size;
        note(format!(
            "{} of {}, and a crowd of {crowd}: {} bytes of RAM",
            counted(people, "profile"),
            counted(history, "item"),
            bytes(size)
        ));

        let mut memory = vec![0.0; size.memory(model.predictor.rank)];
        let mut profiles = Profiles::new(model, size, &mut memory)?;
        let takes_ratings = profiles.repeats == Repeats::LeaveOut && log.has_ratings;
        if !takes_ratings {
            profiles.repeats = Repeats::Allow;
        }
        let known = log.items.positions_in(model.item_names, "item");
        let event = |row: &Rating| match row.value {
            value if takes_ratings => Event::Rated(model.predictor.scale.clamp(value)),
            ..=0.0 => Event::Skipped,
            _ => Event::Chose,
        };
        let choices =
            || log.events.iter().map(|(row, _)| row).filter(|row| event(row) != Event::Skipped);

        let (mut ours, mut theirs, mut outcome) = (Hits::default(), [Hits::default(); 3], Ok(()));
        let mut device = || {
            let progress =
                terminal::progress("replaying", Some(log.events.len().div_ceil(4096) as u64));
            let mut places = [Scored::default(); 3];
            outcome = progress.wrap_iter(log.events.chunks(4096)).flatten().try_for_each(
                |&(row, time)| {
                    let (person, item) = (row.user.index(), ItemId(known[row.item.index()]));
                    if event(&row) != Event::Skipped {
                        count(
                            &mut ours,
                            profiles
                                .recommend(person, time, &mut places)?
                                .iter()
                                .position(|place| place.id == item),
                        );
                    }
                    if item == ItemId::UNKNOWN {
                        Ok(())
                    } else {
                        profiles.observe(person, item, event(&row), time)
                    }
                },
            );
        };
        let mut counters = || {
            let mut counters = Counters::new(people, log.items.count());
            for row in choices() {
                theirs
                    .iter_mut()
                    .zip(counters.positions(row.user.0, row.item.0))
                    .for_each(|(hits, position)| count(hits, position));
                counters.count(row.user.0, row.item.0);
            }
        };
        threads.run::<&mut (dyn FnMut() + Send)>(&mut [&mut device, &mut counters], |job| job());
        outcome?;
        Ok((choices().count(), [ours, theirs[0], theirs[1], theirs[2]]))
    }
}

fn count([first, three]: &mut Hits, position: Option<usize>) {
    (*first, *three) =
        (*first + usize::from(position == Some(0)), *three + usize::from(position.is_some()));
}
