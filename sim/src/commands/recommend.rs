use std::path::PathBuf;
use std::sync::mpsc;

use anyhow::{Context, Result};
use clap::{ArgGroup, Args};
use picorec::model::{Pick, Shaping};
use picorec::rank::Scored;
use picorec::{Model, Source, UserId, Workers};

use crate::input::history::History;
use crate::model_file::ModelFile;
use crate::output::results::{Cell, Format, Results};
use crate::output::terminal;
use crate::serving::{Serving, or_stranger, require_index};
use crate::shaping::ShapingFlags;
use crate::threads::Threads;

/// About how many rows are worked out while the last are printed, and in how many jobs.
const ROWS_IN_A_BATCH: usize = 40_000;
const JOBS: usize = 16;

#[derive(Args)]
#[command(group(ArgGroup::new("who").required(true)))]
pub struct Recommend {
    /// The person, as named in the training data
    #[arg(long, value_name = "ID", group = "who", allow_hyphen_values = true)]
    user: Option<String>,
    /// Everyone in the model
    #[arg(long, group = "who")]
    all: bool,
    /// People who are not in the model, by their ratings or events. For one, item,rating will do
    #[arg(long, value_name = "FILE", group = "who")]
    history: Option<PathBuf>,
    /// The columns of --history, by name or by number from 1: user,item and maybe value
    #[arg(long, value_delimiter = ',', value_name = "LIST", requires = "history")]
    columns: Vec<String>,
    /// Search the index of `export --index`, which may miss some of the best items
    #[arg(long)]
    approximate: bool,
    /// How many items for each person
    #[arg(short, default_value_t = 10)]
    n: usize,
    #[command(flatten)]
    model: ModelFile,
    #[command(flatten)]
    shaping: ShapingFlags,
}

/// Someone to list for, and their position among the others.
type Asker<'a> = (usize, (&'a str, UserId));

struct Lister<'a> {
    model: &'a Model<'a>,
    history: Option<&'a History>,
    shaping: Shaping<'a>,
    is_approximate: bool,
    len: usize,
    seed: u64,
}

struct Row<'a> {
    user: &'a str,
    rank: usize,
    pick: Pick,
    source: Source,
}

impl Recommend {
    pub fn run(self, format: Format, threads: &Threads) -> Result<()> {
        self.model.open_with_catalogue(|model, catalogue| {
            let history = self
                .history
                .as_ref()
                .map(|path| History::read(path, &self.columns, &self.model.text, model))
                .transpose()?;
            if self.approximate {
                require_index(model)?;
            }
            let rules = self.shaping.read_rules(model, catalogue, &self.model.text)?;
            let people: Vec<(&str, UserId)> = match (&self.user, &history) {
                (Some(name), _) => {
                    vec![(name, or_stranger(model.user_named(name), UserId::UNKNOWN))]
                }
                (_, Some(history)) => {
                    history.users.iter().map(|name| (name, UserId::UNKNOWN)).collect()
                }
                _ => model.users().map(|user| (model.user_name(user), user)).collect(),
            };
            let shown = [
                ("source", matches!(people[..], [(_, UserId::UNKNOWN), ..])),
                ("propensity", self.shaping.explore.or(self.shaping.holdout).is_some()),
                ("holdout", self.shaping.holdout.is_some()),
                ("title", !model.titles.ends.is_empty()),
            ];
            let optional = shown.iter().filter(|(_, is_shown)| *is_shown).map(|(name, _)| *name);
            let mut results = Results::start(
                format,
                &Vec::from_iter(["user", "rank", "item", "score"].into_iter().chain(optional)),
            )?;
            let mut cells = Vec::new();

            let (len, seed) = (self.n.min(model.item_count()), self.shaping.seed);
            let lister = Lister {
                model,
                history: history.as_ref(),
                shaping: self.shaping.shaping(&rules),
                is_approximate: self.approximate,
                len,
                seed,
            };
            lister.stream(
                &Vec::from_iter(people.into_iter().enumerate()),
                threads,
                |Row { user, rank, pick, source }| {
                    let optional = [
                        source.name().into(),
                        pick.propensity.into(),
                        Cell::Count(pick.is_holdout.into()),
                        model.title(pick.id).into(),
                    ];
                    cells.clear();
                    cells.extend([
                        Cell::Text(user),
                        rank.into(),
                        model.item_name(pick.id).into(),
                        model.shown_score(pick.score, source).into(),
                    ]);
                    cells.extend(
                        optional
                            .into_iter()
                            .zip(shown)
                            .filter(|(_, (_, is_shown))| *is_shown)
                            .map(|(cell, _)| cell),
                    );
                    Ok(results.row(&cells)?)
                },
            )?;
            Ok(results.finish()?)
        })
    }
}

impl<'a> Lister<'a> {
    /// Passes the rows to `print` in order, holding only a few batches at a time.
    fn stream(
        &self,
        people: &[Asker<'a>],
        threads: &Threads,
        mut print: impl FnMut(Row<'a>) -> Result<()>,
    ) -> Result<()> {
        if people.len() <= JOBS {
            return self.rows(people)?.into_iter().try_for_each(print);
        }
        let (sender, batches) = mpsc::sync_channel(JOBS);
        let progress = terminal::progress("recommending", Some(people.len() as u64));
        std::thread::scope(|scope| {
            let work = move || {
                for batch in people.chunks((ROWS_IN_A_BATCH / self.len.max(1)).max(JOBS)) {
                    let mut jobs = Vec::from_iter(
                        batch
                            .chunks(batch.len().div_ceil(JOBS))
                            .map(|people| (people, Ok(Vec::new()))),
                    );
                    threads.run(&mut jobs, |(people, rows)| *rows = self.rows(people));
                    if jobs.into_iter().any(|job| sender.send(job).is_err()) {
                        break;
                    }
                }
            };
            std::thread::Builder::new()
                .spawn_scoped(scope, work)
                .context("cannot start a thread")?;
            batches.into_iter().try_for_each(|(people, rows)| {
                progress.inc(people.len() as u64);
                rows?.into_iter().try_for_each(&mut print)
            })
        })
    }

    fn rows(&self, people: &[Asker<'a>]) -> Result<Vec<Row<'a>>> {
        let (model, mut rows) = (self.model, Vec::new());
        let (mut slots, mut memory) = (model.slots_to_list(people.len()), model.room_to_fold_in());
        let mut recommender = model.recommender_that(self.is_approximate, &mut slots)?;
        let (mut places, mut picks) = (
            vec![Scored::default(); self.shaping.places(self.len).min(model.item_count())],
            vec![Pick::default(); self.len],
        );
        for &(position, (user, id)) in people {
            let person = match self.history {
                Some(history) => model.newcomer(history.of(position), &mut memory)?,
                None => model.person(id),
            };
            // By name, so that a person's list is the same alone as among everyone's.
            let seed = user.bytes().fold(self.seed, |seed, byte| {
                seed.wrapping_mul(0x1_0000_01B3).wrapping_add(byte.into())
            });
            let (list, source) = recommender.focus(person).shaped(
                &self.shaping,
                &mut picorec::seeded(seed),
                &mut places,
                &mut picks,
            );
            rows.extend((1..).zip(list).map(|(rank, &pick)| Row { user, rank, pick, source }));
        }
        Ok(rows)
    }
}
