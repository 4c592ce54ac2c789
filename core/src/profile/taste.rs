//! A history as the model sees it.

use super::trace::{Trace, UNIT};
use super::{Deed, Profiles};
use crate::Model;
use crate::factors::Row;
use crate::ratings::{Entry, Rating, clamp};
use crate::slices::{self, row, row_mut};

/// The scale that ratings come on. A profile keeps them as shares of it, so that they mean the same
/// to the next model.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) low: f32,
    pub(super) width: f32,
}

impl Span {
    #[inline(never)]
    pub(super) fn of(model: &Model<'_>) -> Self {
        let scale = model.predictor.scale;
        match (model.learns_from_ratings(), scale.max < Rating::LIMIT) {
            (false, _) => Self { low: 1.0, width: 4.0 },
            (true, true) => Self { low: scale.min, width: scale.max - scale.min },
            // An imported model may not know the ends of its scale.
            (true, false) => {
                Self { low: scale.mean - 4.0 * scale.deviation, width: 8.0 * scale.deviation }
            }
        }
    }

    pub(super) fn stars(self, rating: f32) -> Option<u8> {
        let share = (rating - self.low) / self.width;
        // By bits, which also keeps out a NaN. Adding zero turns -0 into 0.
        ((share + 0.0).to_bits() <= 1f32.to_bits()).then_some((share * 200.0 + 1.5) as i32 as u8)
    }

    pub(super) fn rating(self, stars: u8) -> f32 {
        self.low + self.width * (i32::from(stars) - 1) as f32 / 200.0
    }
}

impl Model<'_> {
    #[cfg_attr(target_os = "none", inline(never))]
    pub(super) fn learns_from_ratings(&self) -> bool {
        let scale = self.predictor.scale;
        !self.prior.is_for_events()
            && self.algorithm != crate::model::Algorithm::Popular
            && scale.min < scale.max
    }
}

/// The first word of a person's kept row. It is 0 when the row has to be worked out again.
const KNOWN: u32 = 1;
const STRANGER: u32 = 2;

impl Profiles<'_> {
    /// Folds a person in, unless that is done.
    #[inline(never)]
    pub(super) fn refresh(&mut self, person: usize) {
        let (model, span) = (self.model, Span::of(self.model));
        let [state, bias, factors @ ..] = row_mut(self.tastes, person, model.predictor.rank + 2)
        else {
            return;
        };
        if state.to_bits() != 0 {
            return;
        }
        let entry = |trace: &Trace| {
            let (weight, scale) =
                (i32::from(trace.weight) as f32 / f32::from(UNIT), &model.predictor.scale);
            let value = match (model.prior.is_for_events(), trace.stars) {
                (true, 0) => weight,
                (true, stars) => (i32::from(stars) - i32::from(Deed::MID_SCALE)) as f32 / 100.0,
                (false, 0) => scale.mean + scale.deviation * clamp(2.0 * weight, -1.0, 1.0),
                (false, stars) => span.rating(stars),
            };
            (trace.key() != 0).then_some(Entry { index: trace.item()?.index() as u32, value })
        };
        let has_rows = model.predictor.rank > 0 || model.learns_from_ratings();
        let mut history = row(self.people, person, self.size.history).iter().filter_map(entry);
        *state = f32::from_bits(STRANGER);
        if has_rows && let Ok(Some(folded)) = model.fold_in(&mut history, self.scratch) {
            (*state, *bias) = (f32::from_bits(KNOWN), folded.bias);
            slices::copy(factors, folded.factors);
        }
    }

    /// A person's row, after [`Self::refresh`].
    pub(super) fn taste(&self, person: usize) -> Option<Row<'_>> {
        let [state, bias, factors @ ..] = row(self.tastes, person, self.model.predictor.rank + 2)
        else {
            return None;
        };
        (state.to_bits() == KNOWN).then_some(Row { bias: *bias, factors })
    }
}
