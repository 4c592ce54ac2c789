use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Args;
use picorec::model::Int8Items;
use picorec::neighbours::Slot;
use picorec::{Errors, ItemId, Model, UserId, image};

use crate::boards::{Board, Memory};
use crate::dataset::Dataset;
use crate::device_image::{People, as_int8, for_device, item_numbers};
use crate::indexing::IndexBuffers;
use crate::input::RatingsOptions;
use crate::model_file::{self, ModelFile};
use crate::output::c_source;
use crate::output::file::OutputFile;
use crate::output::results::{self, Cell, Format};
use crate::output::terminal::note;
use crate::serving::Serving;
use crate::testing::Test;
use crate::threads::Threads;
use crate::training::{algorithm_name, share};

/// About how many predictions measure what int8 changes.
const PROBES: usize = 200_000;

type Facts = Vec<(&'static str, Cell<'static>)>;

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
            self.check_ids(full, users.len())?;
            let mut memory = vec![0.0; Int8Items::memory(full.item_count(), full.predictor.rank)];
            let int8 =
                (full.predictor.rank > 0).then(|| as_int8(*full, &mut memory)).transpose()?;
            if self.int8 && int8.is_none() {
                note("note: --int8 has no effect on a model with no factors");
            }
            let rounded = int8.filter(|_| self.int8);
            let (plain, mut buffers) = (rounded.unwrap_or(*full), IndexBuffers::default());
            let (stored, of_index) = match self.index {
                true => self.with_index(plain, &mut buffers, threads)?,
                false => (plain, Vec::new()),
            };

            let (people, nobody, numbers) =
                (People::of(full, &users)?, People::default(), item_numbers(full));
            let shape =
                |model, people, titles| for_device(model, people, numbers.as_deref(), titles);
            let (titles, smallest) = (!self.no_titles, int8.unwrap_or(*full));
            let device = shape(stored, &people, titles);
            if !Memory::needed_by(&device).fits(self.board) {
                let has_spare_people = !users.is_empty() && !People::are_the_model(full);
                let steps = [
                    (self.index, "no --index", shape(plain, &people, titles)),
                    (int8.is_some() && !self.int8, "--int8", shape(smallest, &people, titles)),
                    (
                        !device.titles.ends.is_empty(),
                        "--no-titles",
                        shape(smallest, &people, false),
                    ),
                    (has_spare_people, "fewer --users", shape(smallest, &nobody, false)),
                ];
                bail!("{}", self.board.refusal(&device, &steps));
            }
            let mut facts = [self.facts(&device), of_index].concat();
            if let Some(rounded) = rounded {
                facts.extend(self.cost_of_int8(full, &rounded, threads)?);
            }
            model_file::save(&device, &output)?;
            c_source.map_or(Ok(()), |file| file.replace(|out| c_source::write(&device, out)))?;
            Ok(results::print_facts(format, &facts)?)
        })
    }

    fn check_ids(&self, model: &Model, users: usize) -> Result<()> {
        let (items, most) = (model.item_count(), Board::MAX_IDS);
        ensure!(
            model.int8.count() == 0,
            "the model is int8 already: export the one that train wrote"
        );
        ensure!(
            items <= most || self.board == Board::Host,
            "a device takes {most} items, and the model has {items}: train on fewer, or add --board host"
        );
        ensure!(
            users <= most || self.board == Board::Host,
            "a device takes {most} people: choose some with --users"
        );
        Ok(())
    }

    fn with_index<'a>(
        &self,
        model: Model<'a>,
        buffers: &'a mut IndexBuffers,
        threads: &Threads,
    ) -> Result<(Model<'a>, Facts)> {
        let (indexed, [lists, similar]) = buffers.index(model, self.recall, threads)?;
        let facts = vec![
            ("index_bytes", (indexed.list_graph.bytes() + indexed.similar_graph.bytes()).into()),
            ("index_recall_of_lists", lists.into()),
            ("index_recall_of_similar", similar.into()),
            ("index_ram_bytes", (indexed.slots_to_search() * size_of::<Slot>()).into()),
        ];
        Ok((indexed, facts))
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

    fn facts(&self, device: &Model) -> Facts {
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

    fn cost_of_int8(&self, full: &Model, rounded: &Model, threads: &Threads) -> Result<Facts> {
        let rated = (0..).map(UserId).take(full.rated.ends.len());
        let rated = rated.flat_map(|user| full.rated.of(user).iter().map(move |item| (user, item)));
        let total = full.rated.items.count();
        let pairs: Vec<(UserId, ItemId)> = rated.step_by(total / PROBES + 1).collect();
        let mut shift = Errors::default();
        for (exact, rough) in
            full.predict_all(&pairs, threads)?.iter().zip(rounded.predict_all(&pairs, threads)?)
        {
            shift.add(rough.rating, exact.rating);
        }
        let mut facts =
            vec![("int8_rms_change_in_predictions", (total > 0).then(|| shift.rmse()).into())];
        if let Some(path) = &self.test {
            let options =
                RatingsOptions { text: self.model.text.clone(), ..RatingsOptions::default() };
            let test = Dataset::read(path, &options)?;
            test.note_strangers(full.user_names, full.item_names);
            let rmse =
                |model| Test::new(model, &test, false).errors(threads).map(|[all, _]| all.rmse());
            let [before, after] = [rmse(full)?, rmse(rounded)?];
            facts.extend([
                ("test_rmse", after.into()),
                ("test_rmse_lost_to_int8", (after - before).into()),
            ]);
        }
        Ok(facts)
    }
}
