//! Made-up people whose tastes are known, and a product that learns from what they choose.

use std::collections::HashSet;

use anyhow::Result;
use picorec::model::{Pick, Shaping};
use picorec::rank::Scored;
use picorec::{Model, Rating, UserId};
use rand_core::Rng;

use crate::dataset::Dataset;
use crate::input::names::NameList;
use crate::threads::Threads;
use crate::training::{Algo, Recipe, Settings};

const TRAITS: usize = 4;
/// Before the first round, people have seen some of a front page of this share of the items.
const FRONT_PAGE: f32 = 0.1;
const FIRST_SEEN: usize = 8;

pub struct World {
    people: Vec<[f32; TRAITS]>,
    /// Each item's traits, and its quality.
    items: Vec<([f32; TRAITS], f32)>,
    seed: u64,
}

pub struct Policy {
    pub explore: f32,
    pub weighs: bool,
    pub list_len: usize,
}

/// How one round's lists did.
pub struct Round {
    /// The mean true chance that a listed item is chosen.
    pub satisfaction: f32,
    /// The share of the items that are in any list.
    pub coverage: f32,
}

fn uniform(rng: &mut impl Rng) -> f32 {
    (rng.next_u32() >> 8) as f32 / (1 << 24) as f32
}

/// Bell-shaped, with a deviation of 1.
fn bell(rng: &mut impl Rng) -> f32 {
    2.0 * (uniform(rng) + uniform(rng) + uniform(rng)) - 3.0
}

impl World {
    pub fn new(people: usize, items: usize, seed: u64) -> Self {
        let rng = &mut picorec::seeded(seed);
        let people = (0..people).map(|_| std::array::from_fn(|_| bell(rng))).collect();
        Self {
            people,
            items: (0..items).map(|_| (std::array::from_fn(|_| bell(rng)), bell(rng))).collect(),
            seed,
        }
    }

    /// The chance that a person chooses an item that they are shown.
    fn liking(&self, user: usize, item: usize) -> f32 {
        let (traits, quality) = &self.items[item];
        let appeal =
            self.people[user].iter().zip(traits).map(|(own, theirs)| own * theirs).sum::<f32>()
                + 0.5 * quality
                - 1.5;
        0.5 + 0.5 * appeal / (4.0 + appeal * appeal).sqrt()
    }

    /// Trains, lists and lets people choose, round after round. Nothing is shown to a person twice.
    pub fn play(&self, policy: &Policy, rounds: usize, threads: &Threads) -> Result<Vec<Round>> {
        let rng = &mut picorec::seeded(!self.seed);
        let (front_page, mut log) =
            (((FRONT_PAGE * self.items.len() as f32) as u32).max(1), Vec::new());
        let mut show = |user: u32, item: u32, propensity: f32, log: &mut Vec<_>| {
            let liking = self.liking(user as usize, item as usize);
            log.push((Rating::new(user, item, f32::from(uniform(rng) < liking)), 1.0 / propensity));
            liking
        };
        let (page_rng, seen) =
            (&mut picorec::seeded(self.seed ^ 1 << 40), FIRST_SEEN.min(front_page as usize));
        for user in 0..self.people.len() as u32 {
            for &item in &*picorec::draw(&mut Vec::from_iter(0..front_page), seen, page_rng).1 {
                show(user, item, seen as f32 / front_page as f32, &mut log);
            }
        }
        let settings = Settings { rank: Some(8), alpha: Some(3.0), ..Settings::default() };
        let mut round = || {
            let recipe =
                Recipe { algo: Algo::Implicit, settings: &settings, catalogue: None, threads };
            let shown =
                recipe.train(self.dataset(&mut log, policy.weighs)?, &mut |_| {}, |model| {
                    self.lists(&model, policy, page_rng)
                })?;
            let total: f32 = shown
                .iter()
                .map(|(user, pick)| show(user.0, pick.id.0, pick.propensity, &mut log))
                .sum();
            let distinct: HashSet<_> = shown.iter().map(|(_, pick)| pick.id).collect();
            Ok(Round {
                satisfaction: total / shown.len().max(1) as f32,
                coverage: distinct.len() as f32 / self.items.len() as f32,
            })
        };
        (0..rounds).map(|_| round()).collect()
    }

    fn dataset(&self, log: &mut [(Rating, f32)], weighs: bool) -> Result<Dataset> {
        let numbers = |count| {
            NameList::of(
                Vec::from_iter((0..count).map(|id: usize| id.to_string()))
                    .iter()
                    .map(String::as_str),
            )
        };
        log.sort_by_key(|(rating, _)| rating.key());
        Ok(Dataset {
            users: numbers(self.people.len())?,
            items: numbers(self.items.len())?,
            ratings: log.iter().map(|(rating, _)| *rating).collect(),
            inverse_propensities: log
                .iter()
                .filter(|_| weighs)
                .map(|(_, weight)| *weight)
                .collect(),
            has_values: true,
            is_events: true,
        })
    }

    fn lists(
        &self,
        model: &Model,
        policy: &Policy,
        rng: &mut impl Rng,
    ) -> Result<Vec<(UserId, Pick)>> {
        let (mut recommender, mut shown) = (model.recommender(&mut [])?, Vec::new());
        let (mut places, mut picks) =
            (vec![Scored::default(); policy.list_len], vec![Pick::default(); policy.list_len]);
        let shaping = Shaping { explore: policy.explore, ..Shaping::default() };
        for user in (0..).map(UserId).take(self.people.len()) {
            let (list, _) = recommender.focus(model.person(user)).shaped(
                &shaping,
                rng,
                &mut places,
                &mut picks,
            );
            shown.extend(list.iter().map(|&pick| (user, pick)));
        }
        Ok(shown)
    }
}
