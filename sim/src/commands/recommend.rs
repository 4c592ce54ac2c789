use anyhow::Result;
use clap::{ArgGroup, Args};
use picorec::rank::Scored;
use picorec::{Source, UserId};

use crate::model_file::ModelFile;
use crate::output::report::{Format, Report};
use crate::output::terminal::{self, note, quoted};
use crate::serving::Serving;

#[derive(Args)]
#[command(group(ArgGroup::new("who").required(true)))]
pub struct Recommend {
    /// The person, as named in the training data
    #[arg(long, value_name = "ID", group = "who", allow_hyphen_values = true)]
    user: Option<String>,
    /// Everyone in the model
    #[arg(long, group = "who")]
    all: bool,
    /// How many items for each person
    #[arg(short, default_value_t = 10)]
    n: usize,
    #[command(flatten)]
    model: ModelFile,
}

impl Recommend {
    pub fn run(self, format: Format) -> Result<()> {
        self.model.open(|model| {
            let people: Vec<(&str, UserId)> = match &self.user {
                Some(name) => vec![(name, model.user_named(name).unwrap_or(UserId::UNKNOWN))],
                None => (0..)
                    .map(UserId)
                    .map(|user| (model.user_name(user), user))
                    .take(model.user_names.ends.len())
                    .collect(),
            };
            let stranger = people.iter().find(|(_, user)| *user == UserId::UNKNOWN);
            let mut columns = vec!["user", "rank", "item", "score"];
            if let Some((name, _)) = stranger {
                note(format!(
                    "note: user {} is not in the model, so this list is not personal",
                    quoted(name)
                ));
                columns.push("source");
            }

            let mut slots = model.slots();
            let mut recommender = model.recommender(&mut slots)?;
            let mut places = vec![Scored::default(); self.n.min(model.item_counts.len())];
            let mut report = Report::start(format, &model.with_title(&columns))?;
            let progress = terminal::progress("recommending", Some(people.len() as u64));
            for &(name, user) in progress.wrap_iter(people.iter()) {
                let (list, source) = recommender.recommend(user, &mut places);
                for (rank, &Scored { id, score }) in (1usize..).zip(list) {
                    let shown = if source == Source::Popularity {
                        score
                    } else {
                        model.predictor.scale.clamp(score)
                    };
                    let title = model.title(id);
                    let after_score = if stranger.is_some() { source.name() } else { title };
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
