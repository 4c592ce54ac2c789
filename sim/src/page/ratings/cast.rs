//! Who and what is on the page, and under which names.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use anyhow::Result;
use picorec::rank::Scored;
use picorec::{ItemId, Model, UserId};

use crate::page::{name, pseudonym, spread};
use crate::serving::Serving;

/// The grid's usual shape. Where one side is shorter, the other may be up to half as long again.
const GRID: [usize; 2] = [40, 60];
/// The most people and items in a chart.
const CHARTED: [usize; 2] = [1000, 2000];
const PICKS: usize = 3;

pub struct Cast {
    /// Those in the grid, then the others who are charted, then any who are only mentioned.
    pub people: Vec<UserId>,
    pub items: Vec<ItemId>,
    pub in_grid: [usize; 2],
    pub charted: [usize; 2],
    /// The best unseen items of each person in the grid, as positions in `items`.
    pub picks: Vec<Vec<usize>>,
    /// Everyone and everything, with the most ratings first.
    pub by_activity: (Vec<UserId>, Vec<ItemId>),
    positions: HashMap<UserId, usize>,
    shows_ids: bool,
}

impl Cast {
    /// A whole catalogue is in the order of `item_order`, and then in that of its ids.
    pub fn choose(model: &Model, shows_ids: bool, item_order: &[&str]) -> Result<Self> {
        let (mut everyone, mut everything) =
            (Vec::from_iter(model.users()), Vec::from_iter(model.items()));
        // Ties go by the last digits of a factor, as an order by id would give the ids away.
        let taste =
            |user| model.predictor.user(user).map(|row| row.factors[0].to_bits().reverse_bits());
        everyone.sort_by_cached_key(|&user| (Reverse(model.rated.of(user).count()), taste(user)));
        everything.sort_by_key(|item| Reverse(model.item_counts[item.index()]));

        let longest = |side: usize, other: usize| {
            (GRID[0] * GRID[1] / other).clamp(GRID[side], GRID[side] * 3 / 2)
        };
        let mut rows = spread(&everyone, longest(0, everything.len()));
        if shows_ids && rows.len() == everyone.len() {
            rows.sort_unstable();
        }
        let picks = picks(model, &rows)?;
        let mut columns = distinct(picks.iter().filter_map(|own| own.first().copied()));
        // In sparse data a row could be all blanks, so it gets the best known of its own items.
        for rated in rows.iter().map(|&user| model.rated.of(user)) {
            if !columns.iter().any(|&item| rated.contains(item)) {
                columns.extend(rated.iter().max_by_key(|item| model.item_counts[item.index()]));
            }
        }
        columns = distinct(columns.into_iter().chain(everything.iter().copied()));
        columns.truncate(longest(1, rows.len()));
        if columns.len() == everything.len() {
            let place = |item| item_order.iter().position(|&name| name == model.item_name(item));
            columns.sort_by_key(|&item| (place(item), item));
        } else {
            // Turn about, so that both kinds are in view before any scrolling.
            let firsts = picks.iter().map(|own| own.first()).chain(std::iter::repeat(None));
            let in_turn =
                everything.iter().zip(firsts).flat_map(|(known, pick)| [Some(known), pick]);
            columns = distinct(in_turn.flatten().copied().filter(|item| columns.contains(item)));
        }

        let in_grid = [rows.len(), columns.len()];
        let people = distinct(rows.into_iter().chain(spread(&everyone, CHARTED[0])));
        let picked = picks.iter().flatten().copied();
        let items =
            distinct(columns.into_iter().chain(picked).chain(spread(&everything, CHARTED[1])));
        let position = |pick: &ItemId| items.iter().position(|item| item == pick);
        Ok(Self {
            in_grid,
            charted: [people.len(), items.len()],
            picks: picks.iter().map(|own| own.iter().filter_map(position).collect()).collect(),
            positions: people.iter().copied().zip(0..).collect(),
            by_activity: (everyone, everything),
            people,
            items,
            shows_ids,
        })
    }

    pub fn rows(&self) -> &[UserId] {
        &self.people[..self.in_grid[0]]
    }

    pub fn columns(&self) -> &[ItemId] {
        &self.items[..self.in_grid[1]]
    }

    /// A person's position, which is a new one if they were not on the page.
    pub fn mention(&mut self, user: UserId) -> usize {
        *self.positions.entry(user).or_insert_with(|| {
            self.people.push(user);
            self.people.len() - 1
        })
    }

    pub fn people_names(&self, model: &Model) -> Vec<String> {
        let own = |(position, &user)| {
            if self.shows_ids { name(model.user_name(user)) } else { pseudonym(position) }
        };
        self.people.iter().enumerate().map(own).collect()
    }

    pub fn item_names(&self, model: &Model) -> Vec<String> {
        let own = |&item| match model.title(item) {
            "" => name(model.item_name(item)),
            title => name(title),
        };
        self.items.iter().map(own).collect()
    }
}

fn picks(model: &Model, people: &[UserId]) -> Result<Vec<Vec<ItemId>>> {
    let (mut recommender, mut places) = (model.recommender(&mut [])?, [Scored::default(); PICKS]);
    let own =
        |&user| recommender.recommend(user, &mut places).0.iter().map(|best| best.id).collect();
    Ok(people.iter().map(own).collect())
}

fn distinct<T: Copy + Eq + Hash>(all: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    all.filter(|&one| seen.insert(one)).collect()
}
