//! The counters that an engineer would write in place of picorec, for `replay` to be judged by.

use hashbrown::HashMap;

/// The best three so far, as a count and an item. A count only rises, so no other can overtake unseen.
#[derive(Clone, Copy, Default)]
struct Podium([Option<(u32, u32)>; 3]);

impl Podium {
    /// Of equal counts, the latest comes first.
    fn raise(&mut self, item: u32, count: u32) {
        let old = self
            .0
            .iter()
            .position(|place| place.is_some_and(|(_, other)| other == item))
            .unwrap_or(2);
        if let Some(new) =
            self.0.iter().position(|place| place.is_none_or(|(other, _)| other <= count))
        {
            self.0[new..=old].rotate_right(1);
            self.0[new] = Some((count, item));
        }
    }

    fn items(&self) -> impl Iterator<Item = u32> + Clone {
        self.0.iter().flatten().map(|&(_, item)| item)
    }
}

pub struct Counters {
    of_items: Vec<u32>,
    of_pairs: HashMap<(u32, u32), u32, foldhash::fast::RandomState>,
    popular: Podium,
    /// For each person, the most frequent and the most recent.
    own: Vec<[Podium; 2]>,
}

impl Counters {
    pub const NAMES: [&str; 3] = ["popularity", "frequency", "recency"];

    pub fn new(users: usize, items: usize) -> Self {
        Self {
            of_items: vec![0; items],
            of_pairs: HashMap::default(),
            popular: Podium::default(),
            own: vec![Default::default(); users],
        }
    }

    /// Where each method lists an item, from 0. A person's short list goes on with what is popular.
    pub fn positions(&self, user: u32, item: u32) -> [Option<usize>; 3] {
        let [frequent, recent] = &self.own[user as usize];
        [&self.popular, frequent, recent].map(|own| {
            let rest =
                self.popular.items().filter(|&other| own.items().all(|listed| listed != other));
            own.items().chain(rest).take(3).position(|listed| listed == item)
        })
    }

    pub fn count(&mut self, user: u32, item: u32) {
        let (total, own) =
            (&mut self.of_items[item as usize], self.of_pairs.entry((user, item)).or_default());
        (*total, *own) = (*total + 1, *own + 1);
        self.popular.raise(item, *total);
        let [frequent, recent] = &mut self.own[user as usize];
        frequent.raise(item, *own);
        recent.raise(item, 1);
    }
}
