//! How good lists are, by what people went on to choose.

use super::Scored;
use crate::ItemId;

/// Running means of NDCG and recall over lists of ten, with a gain of 1 for each relevant item.
///
/// ```
/// use picorec::{ItemId, rank::{ListQuality, Scored}};
///
/// let mut quality = ListQuality::default();
/// quality.add(&[Scored { id: ItemId(7), score: 1.0 }], [ItemId(7), ItemId(9)].into_iter());
/// assert_eq!(quality.recall(), 0.5);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct ListQuality {
    lists: u64,
    ndcg: f64,
    recall: f64,
}

impl ListQuality {
    /// How much of a list counts.
    pub const LEN: usize = 10;

    /// Counts one person's list, unless nothing is relevant to them.
    pub fn add(&mut self, list: &[Scored<ItemId>], relevant: impl Iterator<Item = ItemId>) {
        self.add_weighted(list, relevant.map(|item| (item, 1.0)));
    }

    /// [`Self::add`] with a weight on each relevant item, which recall uses.
    pub fn add_weighted(
        &mut self,
        list: &[Scored<ItemId>],
        relevant: impl Iterator<Item = (ItemId, f32)>,
    ) {
        let discount = |position: usize| f64::from(1.0 / libm::log2f((position + 2) as f32));
        let (mut gain, mut best_gain, mut found, mut all) = (0.0, 0.0, 0.0, 0.0);
        for (number, (item, weight)) in relevant.enumerate() {
            if let Some(position) = list.iter().take(Self::LEN).position(|place| place.id == item) {
                (gain, found) = (gain + discount(position), found + f64::from(weight));
            }
            best_gain += if number < Self::LEN { discount(number) } else { 0.0 };
            all += f64::from(weight);
        }
        if all > 0.0 {
            self.merge(&Self { lists: 1, ndcg: gain / best_gain, recall: found / all });
        }
    }

    /// Counts another's lists too.
    pub fn merge(&mut self, other: &Self) {
        self.lists += other.lists;
        self.ndcg += other.ndcg;
        self.recall += other.recall;
    }

    /// The mean NDCG@10; 0 before any list.
    pub fn ndcg(&self) -> f32 {
        (self.ndcg / self.lists.max(1) as f64) as f32
    }

    /// The mean share of a person's relevant items that their list holds.
    pub fn recall(&self) -> f32 {
        (self.recall / self.lists.max(1) as f64) as f32
    }
}
