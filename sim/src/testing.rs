//! A model's figures on data that it has not seen.

use anyhow::Result;
use picorec::rank::{ListQuality, Scored};
use picorec::{Errors, ItemId, Model, Rating, Workers, exposure};

use crate::input::ratings::Dataset;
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

    pub fn is_weighted(&self) -> bool {
        !self.weights.is_empty()
    }

    fn weight(&self, row: usize) -> f32 {
        self.weights.get(row).copied().unwrap_or(1.0)
    }

    pub fn errors(&self) -> Result<Both<Errors>> {
        let [mut plain, mut weighed] = Both::<Errors>::default();
        let pairs: Vec<_> = self.ratings.iter().map(Rating::key).collect();
        for (row, (prediction, rating)) in
            self.model.predict_all(&pairs)?.iter().zip(&self.ratings).enumerate()
        {
            plain.add(prediction.rating, rating.value);
            weighed.add_weighted(prediction.rating, rating.value, self.weight(row));
        }
        Ok([plain, weighed])
    }

    /// The quality of everyone's top 10, and the share of the model's items that are in any.
    ///
    /// Every test row is relevant, but for a pair that training had and for a count of 0 or less.
    pub fn lists(&self, threads: &Threads) -> Result<(Both<ListQuality>, f32)> {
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
        threads.run(&mut jobs, |(people, outcome)| *outcome = Some(self.judge(people)));

        let (mut qualities, mut shown) =
            (Both::<ListQuality>::default(), vec![false; self.model.item_count()]);
        for outcome in jobs.into_iter().filter_map(|(_, outcome)| outcome) {
            let (own, items) = outcome?;
            qualities.iter_mut().zip(&own).for_each(|(quality, own)| quality.merge(own));
            items.iter().for_each(|item| shown[item.index()] = true);
        }
        Ok((qualities, shown.iter().filter(|&&shown| shown).count() as f32 / shown.len() as f32))
    }

    fn judge(&self, people: &[std::ops::Range<usize>]) -> Result<(Both<ListQuality>, Vec<ItemId>)> {
        let (mut slots, mut places) = (self.model.slots(), [Scored::default(); ListQuality::LEN]);
        let mut recommender = self.model.recommender(&mut slots)?;
        let ([mut plain, mut weighed], mut shown) = (Both::<ListQuality>::default(), Vec::new());
        let counts_events = self.source.is_events || self.model.prior.is_for_events();
        for rows in people {
            let person = self.model.person(self.ratings[rows.start].user);
            let (list, _) = recommender.focus(person).recommend(&mut places);
            let is_relevant = |&row: &usize| {
                !person.has_seen(self.ratings[row].item)
                    && (!counts_events || self.ratings[row].value > 0.0)
            };
            let relevant = rows
                .clone()
                .filter(is_relevant)
                .map(|row| (self.ratings[row].item, self.weight(row)));
            plain.add(list, relevant.clone().map(|(item, _)| item));
            weighed.add_weighted(list, relevant);
            shown.extend(list.iter().map(|place| place.id));
        }
        Ok(([plain, weighed], shown))
    }
}
