//! One prediction, taken apart into the terms that add up to its score.

use picorec::factors::Row;
use picorec::model::{Algorithm, Focus};
use picorec::{ItemId, Model, Prediction, Source, UserId};

pub struct Explanation {
    pub prediction: Prediction,
    /// What the terms' details are called.
    pub details: &'static [&'static str],
    /// Neighbours come last, nearest first.
    pub terms: Vec<Term>,
}

pub struct Term {
    pub part: Part,
    pub details: [Option<f32>; 3],
    pub value: f32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Mean,
    OwnMean,
    UserBias,
    ItemBias,
    /// From 0.
    Factor(usize),
    /// A neighbour's vote.
    User(UserId),
    Item(ItemId),
    /// The votes of this many more.
    Others(usize),
}

impl Term {
    /// The textbook forms have no means or biases, so a term of 0 is left out.
    fn unless_zero(part: Part, value: f32) -> Option<Self> {
        (value != 0.0).then_some(Self { part, details: [None; 3], value })
    }
}

impl Explanation {
    /// `focus` is on `user`. Past the `most` nearest, neighbours are summed in one term.
    pub fn new(model: &Model, focus: &Focus, user: UserId, item: ItemId, most: usize) -> Self {
        let prediction = focus.predict(item);
        let (details, mut terms, votes): (&[&str], _, Vec<_>) =
            match focus.neighbourhood().filter(|_| prediction.source == Source::Model) {
                Some(neighbours) => {
                    let tally = neighbours.tally(item);
                    let voters = neighbours.voters(item).filter(|voter| voter.similarity != 0.0);
                    let votes = voters.map(|voter| Term {
                        part: Part::User(voter.user),
                        details: [voter.similarity, voter.rating, tally.share(&voter)].map(Some),
                        value: tally.contribution(&voter),
                    });
                    let start = Vec::from_iter(Term::unless_zero(Part::OwnMean, tally.centre()));
                    (&["similarity", "rating", "share"], start, votes.collect())
                }
                None if model.nearest.count() > 0 => {
                    let votes = focus.votes(item).map(|(vote, value)| Term {
                        part: match model.algorithm {
                            Algorithm::ItemKnn => Part::Item(ItemId(vote.neighbour as u32)),
                            _ => Part::User(UserId(vote.neighbour as u32)),
                        },
                        details: [Some(vote.similarity), Some(vote.residual), None],
                        value,
                    });
                    (&["similarity", "residual"], factors(model, user, item), votes.collect())
                }
                None => (&["user_factor", "item_factor"], factors(model, user, item), Vec::new()),
            };
        terms.extend(nearest(votes, most));
        Self { prediction, details, terms }
    }
}

fn factors(model: &Model, user: UserId, item: ItemId) -> Vec<Term> {
    let predictor = &model.predictor;
    let (user, item) = (predictor.user(user), predictor.item(item));
    let [user_bias, item_bias] = [user, item].map(|row| row.map_or(0.0, |row: Row| row.bias));
    let is_informed = user_bias != 0.0 || item_bias != 0.0 || user.and(item).is_some();
    let start = if is_informed { predictor.offset } else { predictor.scale.mean };
    let plain = [(Part::Mean, start), (Part::UserBias, user_bias), (Part::ItemBias, item_bias)];
    let pairs = user.zip(item).into_iter().flat_map(|(p, q)| p.factors.iter().zip(q.factors));
    let products = pairs.enumerate().map(|(axis, (&p, &q))| Term {
        part: Part::Factor(axis),
        details: [Some(p), Some(q), None],
        value: p * q,
    });
    let plain = plain.into_iter().filter_map(|(part, value)| Term::unless_zero(part, value));
    plain.chain(products).collect()
}

fn nearest(mut votes: Vec<Term>, most: usize) -> Vec<Term> {
    let strength = |vote: &Term| vote.details[0].unwrap_or(0.0).abs();
    let order = |first: &Term, second: &Term| {
        strength(second).total_cmp(&strength(first)).then(first.part.cmp(&second.part))
    };
    let mut others = None;
    if votes.len() > most {
        votes.select_nth_unstable_by(most, order);
        let rest = votes.split_off(most);
        others = Some(Term {
            part: Part::Others(rest.len()),
            details: [None, None, rest.iter().map(|term| term.details[2]).sum()],
            value: rest.iter().map(|term| term.value).sum(),
        });
    }
    votes.sort_unstable_by(order);
    votes.extend(others);
    votes
}
