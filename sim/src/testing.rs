//! A model's figures on data that it has not seen.

use anyhow::Result;
use picorec::model::{Algorithm, Pick, Shaping};
use picorec::rank::{ListQuality, Scored};
use picorec::{Errors, ItemId, Model, Rating, Workers, exposure};

use crate::dataset::Dataset;
use crate::serving::Serving;
use crate::threads::Threads;
use crate::training::estimated_weights;

/// Lists are made for at most this many of a test's people, evenly spread.
pub const MAX_PEOPLE: usize = 20_000;
const JOBS: usize = 16;

/// A test's rows under a model's ids.
pub struct Test<'a> {
    model: &'a Model<'a>,
    source: &'a Dataset,
    ratings: Vec<Rating>,
    /// None, or one to each rating.
    weights: Vec<f32>,
}

/// A figure with every row alike, and with the rows weighed.
pub type Both<T> = [T; 2];

pub struct Lists {
    pub qualities: Both<ListQuality>,
    /// How many lists each item is in.
    pub appearances: Vec<u32>,
    /// The mean share of the people in training who have a listed item.
    pub popularity: f32,
    /// The mean cosine of two items in a list, by the model's factors if it has any.
    pub similarity: Option<f32>,
}

impl Lists {
    /// The share of this many items that are in any list.
    pub fn coverage(&self, items: usize) -> f32 {
        self.appearances.iter().filter(|&&lists| lists > 0).count() as f32 / items as f32
    }
}

/// What one job found.
#[derive(Default)]
struct Tally {
    qualities: Both<ListQuality>,
    shown: Vec<ItemId>,
    similarity: f64,
    pairs: usize,
}

impl<'a> Test<'a> {
    pub fn new(model: &'a Model<'a>, source: &'a Dataset, estimates_propensities: bool) -> Self {
        let (users, items) = (
            source.users.quiet_positions_in(model.user_names),
            source.items.quiet_positions_in(model.item_names),
        );
        let ratings = source.renumbered(&users, &items);
        let mut weights = if estimates_propensities {
            estimated_weights(&ratings, model.item_counts)
        } else {
            source.inverse_propensities.clone()
        };
        exposure::for_testing(&mut weights);
        Self { model, source, ratings, weights }
    }

    /// Whether the model predicts what the test's values are.
    pub fn has_errors(&self) -> bool {
        self.source.has_values
            && !self.model.prior.is_for_events()
            && !(self.source.is_events && self.model.algorithm == Algorithm::Popular)
    }

    pub fn is_weighted(&self) -> bool {
        !self.weights.is_empty()
    }

    fn weight(&self, row: usize) -> f32 {
        self.weights.get(row).copied().unwrap_or(1.0)
    }

    pub fn errors(&self, threads: &Threads) -> Result<Both<Errors>> {
        let [mut plain, mut weighed] = Both::<Errors>::default();
        let pairs: Vec<_> = self.ratings.iter().map(Rating::key).collect();
        for (row, (prediction, rating)) in
            self.model.predict_all(&pairs, threads)?.iter().zip(&self.ratings).enumerate()
        {
            plain.add(prediction.rating, rating.value);
            weighed.add_weighted(prediction.rating, rating.value, self.weight(row));
        }
        Ok([plain, weighed])
    }

    /// Measures everyone's top 10.
    ///
    /// Every test row is relevant, but for a pair that training had and for a count of 0 or less.
    pub fn lists(&self, diversity: f32, threads: &Threads) -> Result<Lists> {
        let mut start = 0;
        let people =
            self.source.ratings.chunk_by(|first, second| first.user == second.user).map(|own| {
                start += own.len();
                start - own.len()..start
            });
        let people: Vec<_> =
            people.step_by(self.source.users.count().div_ceil(MAX_PEOPLE)).collect();
        let mut jobs: Vec<_> =
            people.chunks(people.len().div_ceil(JOBS)).map(|people| (people, None)).collect();
        threads.run(&mut jobs, |(people, outcome)| *outcome = Some(self.judge(people, diversity)));

        let (model, mut all) = (self.model, Tally::default());
        for outcome in jobs.into_iter().filter_map(|(_, outcome)| outcome) {
            let own = outcome?;
            all.qualities
                .iter_mut()
                .zip(&own.qualities)
                .for_each(|(quality, own)| quality.merge(own));
            all.shown.extend(own.shown);
            (all.similarity, all.pairs) = (all.similarity + own.similarity, all.pairs + own.pairs);
        }
        let holders: f64 =
            all.shown.iter().map(|item| f64::from(model.item_counts[item.index()])).sum();
        let popularity =
            (holders / all.shown.len().max(1) as f64) as f32 / model.user_names.ends.len() as f32;
        let mut appearances = vec![0; model.item_count()];
        all.shown.iter().for_each(|item| appearances[item.index()] += 1);
        let similarity = (model.predictor.rank > 0 && all.pairs > 0)
            .then(|| (all.similarity / all.pairs as f64) as f32);
        Ok(Lists { qualities: all.qualities, appearances, popularity, similarity })
    }

    fn judge(&self, people: &[std::ops::Range<usize>], diversity: f32) -> Result<Tally> {
        let (shaping, mut picks) =
            (Shaping { diversity, ..Shaping::default() }, [Pick::default(); ListQuality::LEN]);
        let (mut slots, mut places) = (
            self.model.slots_to_list(people.len()),
            vec![Scored::default(); shaping.places(picks.len())],
        );
        let (mut recommender, mut tally) = (self.model.recommender(&mut slots)?, Tally::default());
        let counts_events = self.source.is_events || self.model.prior.is_for_events();
        for rows in people {
            let person = self.model.person(self.ratings[rows.start].user);
            let (picks, _) = recommender.focus(person).shaped(
                &shaping,
                &mut picorec::seeded(0),
                &mut places,
                &mut picks,
            );
            let list =
                Vec::from_iter(picks.iter().map(|&Pick { id, score, .. }| Scored { id, score }));
            let is_relevant = |&row: &usize| {
                !person.has_seen(self.ratings[row].item)
                    && (!counts_events || self.ratings[row].value > 0.0)
            };
            let relevant = rows
                .clone()
                .filter(is_relevant)
                .map(|row| (self.ratings[row].item, self.weight(row)));
            let [plain, weighed] = &mut tally.qualities;
            plain.add(&list, relevant.clone().map(|(item, _)| item));
            weighed.add_weighted(&list, relevant);
            for (above, place) in list.iter().enumerate() {
                tally.shown.push(place.id);
                tally.similarity += list[..above]
                    .iter()
                    .map(|other| f64::from(self.model.item_similarity(place.id, other.id)))
                    .sum::<f64>();
                tally.pairs += above;
            }
        }
        Ok(tally)
    }
}
