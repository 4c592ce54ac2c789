use anyhow::Result;
use clap::Args;
use picorec::factors::Row;
use picorec::model::{Algorithm, Focus};
use picorec::neighbours::Neighbourhood;
use picorec::{ItemId, Model, Source, UserId};
use serde_json::json;

use crate::model_file::ModelFile;
use crate::output::report::{self, Cell, Format};
use crate::output::terminal::{counted, note};
use crate::serving::{Serving, or_stranger};

/// A table shows this many neighbours and sums the rest. CSV and JSON have them all.
const NEIGHBOURS_SHOWN: usize = 10;

#[derive(Args)]
pub struct Explain {
    /// The person, as named in the training data
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    user: String,
    /// The item, as named in the training data
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    item: String,
    #[command(flatten)]
    model: ModelFile,
}

/// One part of a score, with the figures behind it.
struct Term {
    name: String,
    details: [Option<f32>; 3],
    value: f32,
}

impl Term {
    fn plain(name: &str, value: f32) -> Self {
        Self { name: name.into(), details: [None; 3], value }
    }
}

impl Explain {
    pub fn run(self, format: Format) -> Result<()> {
        self.model.open(|model| {
            let user = or_stranger(model.user_named(&self.user), UserId::UNKNOWN);
            let item = or_stranger(model.item_named(&self.item), ItemId::UNKNOWN);
            let mut slots = model.slots();
            let mut recommender = model.recommender(&mut slots)?;
            let focus = recommender.focus(model.person(user));
            let prediction = focus.predict(item);
            let (details, mut terms) =
                match focus.neighbourhood().filter(|_| prediction.source == Source::Model) {
                    Some(neighbours) => {
                        (&["similarity", "rating", "share"][..], votes(model, neighbours, item))
                    }
                    None if model.nearest.count() > 0 => {
                        let mut terms = factors(model, user, item);
                        terms.extend(nearest_votes(model, &focus, item));
                        (&["similarity", "residual"][..], terms)
                    }
                    None => (&["user_factor", "item_factor"][..], factors(model, user, item)),
                };
            if format == Format::Table && model.slots_needed() > 0 {
                sum_the_faintest(&mut terms);
            }

            if format != Format::Json {
                terms.push(Term::plain("score", prediction.score));
                terms.push(Term::plain(
                    &format!("prediction ({})", prediction.source.name()),
                    prediction.rating,
                ));
            }
            let columns = [&["term"], details, &["value"]].concat();
            let rows = terms.iter().map(|term| {
                let details = term.details.iter().take(details.len()).map(|&detail| detail.into());
                [Cell::Text(&term.name)]
                    .into_iter()
                    .chain(details)
                    .chain([term.value.into()])
                    .collect::<Vec<_>>()
            });
            let title = Some(model.title(item)).filter(|title| !title.is_empty());
            if format != Format::Json {
                title.inspect(|title| note(format!("item {}: {title}", self.item)));
                return Ok(report::print(format, &columns, rows)?);
            }
            Ok(report::print_json(&json!({
                "user": self.user,
                "item": self.item,
                "title": title,
                "prediction": Cell::from(prediction.rating).to_json(),
                "score": Cell::from(prediction.score).to_json(),
                "source": prediction.source.name(),
                "terms": report::json_rows(&columns, rows),
            }))?)
        })
    }
}

fn factors(model: &Model, user: UserId, item: ItemId) -> Vec<Term> {
    let predictor = &model.predictor;
    let (user, item) = (predictor.user(user), predictor.item(item));
    let has_bias = |row: Option<Row>| row.is_some_and(|row| row.bias != 0.0);
    let start = if has_bias(user) || has_bias(item) || user.and(item).is_some() {
        predictor.offset
    } else {
        predictor.scale.mean
    };
    let mut terms = vec![Term::plain("mean", start)];
    terms.extend(user.map(|user| Term::plain("user bias", user.bias)));
    terms.extend(item.map(|item| Term::plain("item bias", item.bias)));
    // The textbook form has none of these.
    terms.retain(|term| term.value != 0.0);
    if let (Some(user), Some(item)) = (user, item) {
        terms.extend((1..).zip(user.factors.iter().zip(item.factors)).map(|(number, (&p, &q))| {
            Term {
                name: format!("factor {number}"),
                details: [Some(p), Some(q), None],
                value: p * q,
            }
        }));
    }
    terms
}

fn votes(model: &Model, neighbours: &Neighbourhood, item: ItemId) -> Vec<Term> {
    let tally = neighbours.tally(item);
    let mut voters: Vec<_> =
        neighbours.voters(item).filter(|voter| voter.similarity != 0.0).collect();
    voters.sort_by(|first, second| second.similarity.abs().total_cmp(&first.similarity.abs()));
    let mut terms =
        Vec::from_iter((tally.centre() != 0.0).then(|| Term::plain("own mean", tally.centre())));
    terms.extend(voters.iter().map(|voter| Term {
        name: format!("user {}", model.user_name(voter.user)),
        details: [voter.similarity, voter.rating, tally.share(voter)].map(Some),
        value: tally.contribution(voter),
    }));
    terms
}

fn nearest_votes(model: &Model, focus: &Focus, item: ItemId) -> Vec<Term> {
    let name = |neighbour: u32| match model.algorithm {
        Algorithm::ItemKnn => format!(
            "item {} {}",
            model.item_name(ItemId(neighbour)),
            model.title(ItemId(neighbour))
        ),
        _ => format!("user {}", model.user_name(UserId(neighbour))),
    };
    let terms = focus.votes(item).map(|(vote, value)| Term {
        name: name(vote.neighbour as u32).trim_end().into(),
        details: [Some(vote.similarity), Some(vote.residual), None],
        value,
    });
    terms.collect()
}

/// Neighbours come last, nearest first.
fn sum_the_faintest(terms: &mut Vec<Term>) {
    let plain = terms.iter().take_while(|term| term.details[0].is_none()).count();
    let others = terms.split_off(terms.len().min(plain + NEIGHBOURS_SHOWN));
    if !others.is_empty() {
        terms.push(Term {
            name: counted(others.len(), "other"),
            details: [None, None, others.iter().map(|term| term.details[2]).sum()],
            value: others.iter().map(|term| term.value).sum(),
        });
    }
}
