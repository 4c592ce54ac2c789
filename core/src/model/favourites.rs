//! The list for someone of whom nothing is known.

use super::{Algorithm, Model};
use crate::factors::Row;
use crate::kernel::vectorized;
use crate::rank::{Sieve, Top};
use crate::ratings::{CapacityError, Entry};
use crate::slices;
use crate::{ItemId, Source, heap};

impl Model<'_> {
    /// How many of [`Self::favourites`] a device needs. A profile goes by no more.
    pub const KEPT_FAVOURITES: usize = 50;

    /// What [`Self::favourites`] rests on.
    pub(crate) fn favourites_source(&self) -> Source {
        match self.algorithm {
            Algorithm::Imported => Source::AveragePerson,
            Algorithm::Popular | Algorithm::TextbookSgd => Source::Popularity,
            _ if self.prior.is_for_events() => Source::Popularity,
            _ => Source::PopularAndLiked,
        }
    }

    /// Works out [`Self::favourites`] from an f32 model, with a place for each item and for each
    /// factor. A model with no evidence to go by has none.
    pub fn find_favourites<'p>(
        &self,
        places: &'p mut [Entry],
        average: &mut [f32],
    ) -> Result<&'p [Entry], CapacityError> {
        let (predictor, source) = (&self.predictor, self.favourites_source());
        let people = slices::rows(predictor.users.factors, predictor.rank);
        let evidence = if source == Source::AveragePerson {
            people.clone().count()
        } else {
            self.item_counts.len()
        };
        let places = places
            .get_mut(..if evidence > 0 { self.item_count() } else { 0 })
            .ok_or(CapacityError)?;
        let average = average.get_mut(..predictor.rank).ok_or(CapacityError)?;
        average.fill(0.0);
        for row in people.filter(|_| source == Source::AveragePerson) {
            average.iter_mut().zip(row).for_each(|(sum, factor)| *sum += factor / evidence as f32);
        }

        // As many ratings as the item of a random rating has: being liked by fewer counts for less.
        let counts = self.item_counts.iter().copied().map(f64::from);
        let usual = (counts.clone().map(|count| count * count).sum::<f64>()
            / (counts.sum::<f64>() + 1.0)) as f32;
        vectorized!(simd => for (item, place) in places.iter_mut().enumerate() {
            let count = self.item_counts.get(item).map_or(0.0, |&count| count as f32);
            let row = predictor.items.any_row(item, predictor.rank);
            let value = match source {
                Source::Popularity => count,
                Source::AveragePerson => predictor.score(simd, Some(Row { bias: 0.0, factors: average }), row).0,
                _ => predictor.offset + row.map_or(0.0, |row| row.bias) * (count / (count + usual + f32::MIN_POSITIVE)),
            };
            *place = Entry { index: item as u32, value };
        });
        heap::sort(places, &|first, second| {
            (second.value, first.index) < (first.value, second.index)
        });
        Ok(places)
    }

    pub(crate) fn favourite_score(&self, item: ItemId) -> Option<f32> {
        Some(self.favourites.iter().find(|entry| entry.index as usize == item.index())?.value)
    }

    /// Offers the favourites. Returns false, with `top` emptied, if they were cut too short for it.
    #[inline(always)]
    pub(super) fn offer_favourites(
        &self,
        sieve: &(impl Sieve + ?Sized),
        top: &mut Top<'_, ItemId>,
    ) -> bool {
        for entry in self.favourites {
            let item = ItemId::at(entry.index as usize);
            if !top.admits(entry.value) {
                return true;
            }
            top.sift(sieve, item, entry.value);
        }
        let enough = top.is_full() || self.favourites.len() >= self.item_count();
        if !enough {
            top.clear();
        }
        enough
    }
}
