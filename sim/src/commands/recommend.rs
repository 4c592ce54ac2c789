use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgGroup, Args};
use picorec::UserId;
use picorec::rank::Scored;

use crate::input::history::History;
use crate::model_file::ModelFile;
use crate::output::report::{Format, Report};
use crate::output::terminal;
use crate::serving::{Serving, or_stranger};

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
    /// How many items for each person
    #[arg(short, default_value_t = 10)]
    n: usize,
    #[command(flatten)]
    model: ModelFile,
}

impl Recommend {
    pub fn run(self, format: Format) -> Result<()> {
        self.model.open(|model| {
            let history = self
                .history
                .as_ref()
                .map(|path| History::read(path, &self.columns, &self.model.text, model));
            let history = history.transpose()?;
            let people: Vec<(&str, UserId)> = match (&self.user, &history) {
                (Some(name), _) => {
                    vec![(name, or_stranger(model.user_named(name), UserId::UNKNOWN))]
                }
                (_, Some(history)) => {
                    history.users.iter().map(|name| (name, UserId::UNKNOWN)).collect()
                }
                _ => (0..)
                    .map(UserId)
                    .map(|user| (model.user_name(user), user))
                    .take(model.user_names.ends.len())
                    .collect(),
            };
            let stranger = matches!(people[..], [(_, UserId::UNKNOWN), ..]);
            let columns = ["user", "rank", "item", "score", "source"];
            let columns = &columns[..4 + usize::from(stranger)];

            let (mut slots, mut memory) = (model.slots(), model.room_to_fold_in());
            let mut recommender = model.recommender(&mut slots)?;
            let mut places = vec![Scored::default(); self.n.min(model.item_count())];
            let mut report = Report::start(format, &model.with_title(columns))?;
            let progress = terminal::progress("recommending", Some(people.len() as u64));
            for (number, &(name, user)) in progress.wrap_iter(people.iter()).enumerate() {
                let person = match &history {
                    Some(history) => model.newcomer(history.of(number), &mut memory)?,
                    None => model.person(user),
                };
                let (list, source) = recommender.focus(person).recommend(&mut places);
                for (rank, &Scored { id, score }) in (1usize..).zip(list) {
                    let shown = model.shown_score(score, source);
                    let title = model.title(id);
                    let after_score = if stranger { source.name() } else { title };
                    report.row(&[
                        name.into(),
                        rank.into(),
                        model.item_name(id).into(),
                        shown.into(),
                        after_score.into(),
                        title.into(),
                    ])?;
                }
            }
            drop(progress);
            Ok(report.finish()?)
        })
    }
}
