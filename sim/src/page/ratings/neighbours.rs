//! What a neighbour model makes of each pair in the grid.

use anyhow::Result;
use picorec::rank::Scored;
use picorec::{Model, UserId};
use serde_json::{Value, json};

use super::Cast;
use crate::dataset::Dataset;
use crate::explanation::{Explanation, Part};
use crate::page::shown;
use crate::serving::Serving;
use crate::threads::Threads;
use crate::training::{Algo, Recipe, Settings, algorithm_name};

/// How many are named at each end of a person's similarities, and among a pair's voters.
const NAMED: usize = 6;
const VOTERS: usize = 5;

pub fn data(
    factors: &Model,
    dataset: Dataset,
    cast: &mut Cast,
    threads: &Threads,
) -> Result<Value> {
    // Events have no mean to be above or below.
    let is_events = factors.prior.is_for_events();
    let recipe = Recipe {
        algo: if is_events { Algo::UserKnn } else { Algo::Cosine },
        settings: &Settings { centred: true, ..Settings::default() },
        catalogue: None,
        threads,
    };
    recipe.train(Dataset { is_events, ..dataset }, &mut |_| {}, |model| {
        let rows = cast.rows().to_vec();
        let own = |user| {
            let mut person = similarities(&model, user, cast)?;
            person["votes"] = votes(&model, user, cast)?;
            Ok(person)
        };
        let people = rows.into_iter().map(own).collect::<Result<Value>>()?;
        Ok(json!({ "algo": algorithm_name(model.algorithm), "people": people }))
    })
}

fn similarities(model: &Model, user: UserId, cast: &mut Cast) -> Result<Value> {
    let mut places = vec![Scored::default(); model.users().len()];
    let found = model.similar_users(user, &mut model.slots(), &mut places)?;
    let mut everyone = vec![0.0; model.users().len()];
    found.iter().for_each(|other| everyone[other.id.index()] = other.score);

    // Thousandths are finer than a bar is drawn.
    let charted = cast.people[..cast.charted[0]].iter();
    let charted =
        Vec::from_iter(charted.map(|other| (everyone[other.index()] * 1e3).round() as i32));
    let named = match everyone.len() - 1 {
        others if others <= 2 * NAMED => {
            let others = cast.people.iter().copied().filter(|&other| other != user);
            let mut others = Vec::from_iter(others);
            others.sort_by(|a, b| everyone[b.index()].total_cmp(&everyone[a.index()]));
            others
        }
        _ => {
            let (alike, opposite) =
                found.split_at(found.partition_point(|other| other.score > 0.0));
            let opposite = &opposite[opposite.len().saturating_sub(NAMED)..];
            alike.iter().take(NAMED).chain(opposite).map(|other| other.id).collect()
        }
    };
    let bar = |other: UserId| {
        let row = model.by_user.row(other.index());
        let rating = |item: &picorec::ItemId| {
            let at = row.binary_search_by_key(&item.0, |entry| entry.index).ok()?;
            Some(shown(row[at].value))
        };
        let ratings: Value = cast.columns().iter().map(rating).collect();
        json!({ "who": cast.mention(other), "similarity": shown(everyone[other.index()]), "ratings": ratings })
    };
    Ok(json!({ "thousandths": charted, "named": named.into_iter().map(bar).collect::<Value>() }))
}

/// For each item: the prediction, the score, the start, the voters, and the number and sum of the rest.
fn votes(model: &Model, user: UserId, cast: &mut Cast) -> Result<Value> {
    let mut slots = model.slots();
    let mut recommender = model.recommender(&mut slots)?;
    let focus = recommender.focus(model.person(user));
    let columns = cast.columns().to_vec();
    let pair = |item| {
        let Explanation { prediction, terms, .. } =
            Explanation::new(model, &focus, user, item, VOTERS);
        let (mut start, mut voters, mut rest) = (0.0, Vec::new(), Value::Null);
        for term in terms {
            match (term.part, term.details) {
                (Part::User(voter), [similarity, rating, _]) => voters.push(json!([
                    cast.mention(voter),
                    similarity.map(shown),
                    rating.map(shown),
                    shown(term.value)
                ])),
                (Part::Others(count), _) => rest = json!([count, shown(term.value)]),
                _ => start += term.value,
            }
        }
        json!([shown(prediction.rating), shown(prediction.score), shown(start), voters, rest])
    };
    Ok(columns.into_iter().map(pair).collect())
}
