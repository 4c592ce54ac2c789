use std::collections::HashSet;
use std::io::{self, BufRead, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use picorec::model::Survey;
use picorec::rank::Scored;
use picorec::ratings::Entry;
use picorec::{ItemId, Model};

use crate::model_file::ModelFile;
use crate::output::file::OutputFile;
use crate::output::results::{self, Cell, Format, Results};
use crate::output::terminal::{note, printable, quoted};
use crate::serving::Serving;

#[derive(Args)]
pub struct SurveyCommand {
    #[command(flatten)]
    model: ModelFile,
    /// How many answers to collect, a line each from standard input. An empty line skips an item
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..=1000), help_heading = None)]
    questions: u16,
    /// Print the questions, and ask nothing
    #[arg(long, conflicts_with = "output", help_heading = None)]
    list: bool,
    /// How many items to recommend afterwards
    #[arg(short, default_value_t = 10, help_heading = None)]
    n: usize,
    /// Keep the answers, as a file for --history
    #[arg(short, long, value_name = "FILE", help_heading = None)]
    output: Option<PathBuf>,
}

impl SurveyCommand {
    pub fn run(self, format: Format) -> Result<()> {
        let output = self
            .output
            .as_ref()
            .map(|path| OutputFile::check(path, &self.model.paths()))
            .transpose()?;
        self.model.open(|model| {
            let mut input = io::stdin().lock();
            if self.list || (!input.is_terminal() && input.fill_buf()?.is_empty()) {
                let questions = self.conduct(model, |_| Ok(Reply::Answer(0.0)))?;
                let rows = (1usize..).zip(&questions).map(|(rank, entry)| -> [Cell; 3] {
                    [
                        rank.into(),
                        model.item_name(ItemId(entry.index)).into(),
                        model.title(ItemId(entry.index)).into(),
                    ]
                });
                return Ok(results::print(format, &model.with_title(&["rank", "item"]), rows)?);
            }
            let mut answers = self.conduct(model, |item| ask(model, item, &mut input))?;
            answers.sort_by_key(|entry| entry.index);
            if let Some(output) = output.as_ref().filter(|_| !answers.is_empty()) {
                save(model, &answers, output)?;
            }
            self.print_list(model, &answers, format)
        })
    }

    fn conduct(
        &self,
        model: &Model,
        mut ask: impl FnMut(ItemId) -> Result<Reply>,
    ) -> Result<Vec<Entry>> {
        let mut memory = vec![0.0; Survey::memory(model.predictor.rank)];
        let (mut survey, mut asked, mut answers) =
            (Survey::new(model, &mut memory)?, HashSet::new(), Vec::new());
        while answers.len() < self.questions.into()
            && let Some(item) = survey.next(|item| asked.contains(&item))
        {
            asked.insert(item);
            match ask(item)? {
                Reply::Answer(value) => {
                    survey.answered(item);
                    answers.push(Entry { index: item.0, value });
                }
                Reply::Skip => {}
                Reply::End => break,
            }
        }
        Ok(answers)
    }

    fn print_list(&self, model: &Model, answers: &[Entry], format: Format) -> Result<()> {
        let (mut slots, mut memory) = (model.slots(), model.room_to_fold_in());
        let mut places = vec![Scored::default(); self.n.min(model.item_count())];
        let (list, source) = model
            .recommender(&mut slots)?
            .focus(model.newcomer(answers, &mut memory)?)
            .recommend(&mut places);
        let rows = (1usize..).zip(list).map(|(rank, &Scored { id, score })| -> [Cell; 5] {
            [
                rank.into(),
                model.item_name(id).into(),
                model.shown_score(score, source).into(),
                source.name().into(),
                model.title(id).into(),
            ]
        });
        Ok(results::print(format, &model.with_title(&["rank", "item", "score", "source"]), rows)?)
    }
}

enum Reply {
    Answer(f32),
    Skip,
    End,
}

/// A person at a terminal is asked again after a slip. In a file it is an error.
fn ask(model: &Model, item: ItemId, input: &mut io::StdinLock) -> Result<Reply> {
    let (scale, is_events) = (model.predictor.scale, model.prior.is_for_events());
    let wanted =
        if is_events { "y or n".into() } else { format!("{} to {}", scale.min, scale.max) };
    let title = Some(model.title(item)).filter(|title| !title.is_empty());
    loop {
        let name = title.map_or_else(|| format!("item {}", model.item_name(item)), Into::into);
        let end = if input.is_terminal() { ' ' } else { '\n' };
        write!(io::stderr(), "How do you like {}? ({wanted}; Enter skips){end}", printable(&name))?;
        let mut line = String::new();
        if input.read_line(&mut line)? == 0 {
            return Ok(Reply::End);
        }
        let value = match (line.trim().to_lowercase().as_str(), is_events) {
            ("", _) => return Ok(Reply::Skip),
            ("y" | "yes" | "1", true) => Some(1.0),
            ("n" | "no" | "0", true) => Some(-1.0),
            (_, true) => None,
            (text, false) => text
                .replace(',', ".")
                .parse()
                .ok()
                .filter(|value| (scale.min..=scale.max).contains(value)),
        };
        let problem = format!("{} is not an answer: give {wanted}", quoted(line.trim()));
        match value {
            Some(value) => return Ok(Reply::Answer(value)),
            None if input.is_terminal() => note(problem),
            None => bail!(problem),
        }
    }
}

fn save(model: &Model, answers: &[Entry], output: &OutputFile) -> Result<()> {
    output.replace(|out| {
        let value = if model.prior.is_for_events() { "count" } else { "rating" };
        let mut results = Results::new(out, Format::Csv, &["item", value], false)?;
        answers.iter().try_for_each(|entry| {
            results.row(&[model.item_name(ItemId(entry.index)).into(), entry.value.into()])
        })?;
        Ok(results.finish()?)
    })
}
