use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum};
use picorec::model::Int8Items;
use picorec::neighbours::Slot;
use picorec::{Errors, ItemId, Model, UserId, image};

use crate::boards::{Board, Memory};
use crate::device_image::{People, as_int8, for_device, item_numbers};
use crate::indexing::IndexBuffers;
use crate::input::RatingsOptions;
use crate::input::ratings::Dataset;
use crate::model_file::{self, ModelFile};
use crate::output::c_source;
use crate::output::file::OutputFile;
use crate::output::results::{self, Cell, Format};
use crate::output::terminal::{listed, note};
use crate::serving::Serving;
use crate::threads::Threads;
use crate::training::{algorithm_name, share};

const MAX_IDS: usize = Board::MAX_IDS;
/// About how many predictions measure what int8 changes.
const PROBES: usize = 200_000;

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    model: ModelFile,
    /// Where to write the image
    #[arg(short, long, value_name = "FILE", help_heading = None)]
    output: PathBuf,
    /// Also write the image as C source
    #[arg(long, value_name = "FILE", help_heading = None)]
    c_source: Option<PathBuf>,
    /// Store the items' factors and biases in a byte each
    #[arg(long, help_heading = None)]
    int8: bool,
    /// Add an approximate index, for large catalogues
    #[arg(long, help_heading = None)]
    index: bool,
    /// The share of the exact top 10 that the index is tuned to find
    #[arg(long, default_value_t = 0.98, requires = "index", allow_negative_numbers = true, value_parser = share(), help_heading = None)]
    recall: f32,
    /// The board that it has to fit
    #[arg(long, default_value = "stm32f405", help_heading = None)]
    board: Board,
    /// Keep these people: their names, their factors and which items they rated
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = None)]
    users: Vec<String>,
    /// Keep everyone
    #[arg(long, conflicts_with = "users", help_heading = None)]
    all_users: bool,
    /// Leave the titles out
    #[arg(long, help_heading = None)]
    no_titles: bool,
    /// Ratings on which to measure what int8 costs
    #[arg(long, value_name = "FILE", requires = "int8", help_heading = None)]
    test: Option<PathBuf>,
}

impl Export {
    pub fn run(self, format: Format, threads: &Threads) -> Result<()> {
        let [model_path, items_path] = self.model.paths();
        let inputs = [model_path, items_path, self.test.as_deref()];
        let output = OutputFile::check(&self.output, &inputs)?;
        let c_source = output.check_second(self.c_source.as_deref(), &inputs)?;
        self.model.open(|full| {
            let users = self.chosen_users(full)?;
            let (items, rank) = (full.item_count(), full.predictor.rank);
            ensure!(
                full.int8.count() == 0,
                "the model is int8 already: export the one that train wrote"
            );
            ensure!(
                items <= MAX_IDS || self.board == Board::Host,
                "a device takes {MAX_IDS} items, and the model has {items}: train on fewer, or add --board host"
            );
            ensure!(
                users.len() <= MAX_IDS || self.board == Board::Host,
                "a device takes {MAX_IDS} people: choose some with --users"
            );

            let mut memory = vec![0.0; Int8Items::memory(items, rank)];
            let int8 = (rank > 0).then(|| as_int8(*full, &mut memory)).transpose()?;
            if self.int8 && int8.is_none() {
                note("note: --int8 has no effect on a model with no factors");
            }
            let rounded = int8.filter(|_| self.int8);
            let (people, nobody, numbers) =
                (People::of(full, &users)?, People::default(), item_numbers(full));
            let shape =
                |model, people, titles| for_device(model, people, numbers.as_deref(), titles);
            let (mut stored, mut buffers, mut of_index) = (rounded.unwrap_or(*full), IndexBuffers::default(), Vec::new());
            if self.index {
                // The floats that int8 stands for are there for similar items, as when it is opened.
                let spelled_out = Model { predictor: full.predictor, ..stored };
                let (Model { list_graph, similar_graph, .. }, [lists, similar]) = buffers.index(spelled_out, self.recall, threads)?;
                stored = Model { list_graph, similar_graph, ..stored };
                of_index = vec![
                    ("index_bytes", (list_graph.bytes() + similar_graph.bytes()).into()),
                    ("index_recall_of_lists", lists.into()),
                    ("index_recall_of_similar", similar.into()),
                    ("index_ram_bytes", (stored.slots_to_search() * size_of::<Slot>()).into()),
                ];
            }
            let device = shape(stored, &people, !self.no_titles);

            if !Memory::needed_by(&device).fits(self.board) {
                let smallest = int8.unwrap_or(*full);
                let steps = [
                    (self.index, "no --index", shape(rounded.unwrap_or(*full), &people, !self.no_titles)),
                    (
                        int8.is_some() && !self.int8,
                        "--int8",
                        shape(smallest, &people, !self.no_titles),
                    ),
                    (
                        !device.titles.ends.is_empty(),
                        "--no-titles",
                        shape(smallest, &people, false),
                    ),
                    (
                        !users.is_empty() && !People::are_the_model(full),
                        "fewer --users",
                        shape(smallest, &nobody, false),
                    ),
                ];
                bail!("{}", self.refusal(&device, &steps));
            }
            let mut facts = self.facts(&device);
facts.extend(of_index);
            if let Some(rounded) = rounded {
                facts.extend(self.cost_of_int8(full, &rounded)?);
            }
            model_file::save(&device, &output)?;
            c_source.map_or(Ok(()), |file| file.replace(|out| c_source::write(&device, out)))?;
            Ok(results::print_facts(format, &facts)?)
        })
    }

    fn chosen_users(&self, model: &Model) -> Result<Vec<UserId>> {
        if self.all_users {
            return Ok(model.users().collect());
        }
        ensure!(
            !People::are_the_model(model),
            "a {} model is its users' ratings: add --all-users to put them on the device, or train another --algo",
            algorithm_name(model.algorithm)
        );
        let mut users =
            self.users.iter().map(|name| model.user_named(name)).collect::<Result<Vec<_>>>()?;
        users.sort_unstable();
        users.dedup();
        Ok(users)
    }

    /// Says what would fit. Each of `steps` is a flag, if it applies, and the model with it and
    /// all before it.
    fn refusal(&self, device: &Model, steps: &[(bool, &str, Model)]) -> String {
        let (needed, has) = (Memory::needed_by(device), self.board.memory());
        let steps: Vec<_> = steps.iter().filter(|(applies, ..)| *applies).collect();
        let mut remedies = Vec::new();
        match steps.iter().position(|(.., model)| Memory::needed_by(model).fits(self.board)) {
            Some(last) => remedies.push(
                Vec::from_iter(steps[..=last].iter().map(|(_, flag, _)| *flag)).join(" and "),
            ),
            None => {
                let smallest = steps.last().map_or(device, |(.., model)| model);
                let excess = Memory::needed_by(smallest).flash.saturating_sub(has.flash);
                let quads_over = excess.div_ceil(4 * smallest.item_count().max(1) as u64) as usize;
                remedies.push(match smallest.predictor.rank.div_ceil(4).checked_sub(quads_over) {
                    Some(quads @ 1..) => format!(
                        "training at --rank {} and exporting with --int8 --no-titles",
                        4 * quads
                    ),
                    _ if smallest.slots_needed() > 0 => "training with --algo als".into(),
                    _ => "training on fewer items".into(),
                });
            }
        }
        let boards = Board::value_variants()
            .iter()
            .filter(|&&board| board != Board::Host && needed.fits(board));
        remedies.extend(boards.map(|board| format!("--board {}", board.name())));
        format!(
            "with the firmware, the model needs {} bytes of flash and {} of RAM, and the {} has {} and {}. \
             Any of these would fit: {}",
            needed.flash,
            needed.ram,
            self.board.name(),
            has.flash,
            has.ram,
            listed(remedies.into_iter()),
        )
    }

    fn facts(&self, device: &Model) -> Vec<(&'static str, Cell<'static>)> {
        let (needed, has) = (Memory::needed_by(device), self.board.memory());
        if device.user_names.ends.is_empty() {
            note("note: the image holds no people, so a device learns its own; --users keeps some");
        }
        let mut facts = vec![
            ("items", device.item_count().into()),
            ("users", device.user_names.ends.len().into()),
            ("image_bytes", Cell::Count(image::size(device))),
            ("flash_bytes_with_firmware", Cell::Count(needed.flash)),
            ("board_flash_bytes", Cell::Count(has.flash)),
            ("ram_bytes_with_firmware", Cell::Count(needed.ram)),
            ("board_ram_bytes", Cell::Count(has.ram)),
        ];
        facts.truncate(if self.board == Board::Host { 3 } else { facts.len() });
        facts
    }

    fn cost_of_int8(
        &self,
        full: &Model,
        rounded: &Model,
    ) -> Result<Vec<(&'static str, Cell<'static>)>> {
        let rated = (0..).map(UserId).take(full.rated.ends.len());
        let rated = rated.flat_map(|user| full.rated.of(user).iter().map(move |item| (user, item)));
        let total = full.rated.items.count();
        let pairs: Vec<(UserId, ItemId)> = rated.step_by(total / PROBES + 1).collect();
        let mut shift = Errors::default();
        for (exact, rough) in full.predict_all(&pairs)?.iter().zip(rounded.predict_all(&pairs)?) {
            shift.add(rough.rating, exact.rating);
        }
        let mut facts =
            vec![("int8_rms_change_in_predictions", (total > 0).then(|| shift.rmse()).into())];
        if let Some(path) = &self.test {
            let options =
                RatingsOptions { text: self.model.text.clone(), ..RatingsOptions::default() };
            let test =
                Dataset::read(path, &options)?.renumbered_for(full.user_names, full.item_names);
            let [before, after] = [full.test_on(&test)?.rmse(), rounded.test_on(&test)?.rmse()];
            facts.extend([
                ("test_rmse", after.into()),
                ("test_rmse_lost_to_int8", (after - before).into()),
            ]);
        }
        Ok(facts)
    }
}
