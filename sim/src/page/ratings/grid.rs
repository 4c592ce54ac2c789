//! The ratings as they are: cell by cell for those in the grid, and as a density for all.

use picorec::{Model, Rating, Ratings};
use serde_json::{Value, json};

use super::Cast;
use crate::page::{rough, shown};
use crate::serving::Serving;

/// The most bands of people, and of items.
const BANDS: [usize; 2] = [40, 120];

pub fn data(model: &Model, ratings: &Ratings<&[Rating]>, cast: &Cast) -> Value {
    let row = |&user| -> Value {
        cast.columns().iter().map(|&item| ratings.get(user, item).map(shown)).collect()
    };
    let is_sample = cast.in_grid != [model.users().len(), model.item_count()];
    json!({
        "ratings": cast.rows().iter().map(row).collect::<Value>(),
        "picks": cast.picks,
        "density": is_sample.then(|| density(ratings.as_slice(), cast)),
    })
}

/// The share of the cells that are filled, between each band of people and each band of items.
fn density(ratings: &[Rating], cast: &Cast) -> Value {
    let (people, items) = &cast.by_activity;
    let (row_of, heights) = bands(people.iter().map(|user| user.index()), BANDS[0]);
    let (column_of, widths) = bands(items.iter().map(|item| item.index()), BANDS[1]);
    let mut counts = vec![vec![0u32; widths.len()]; heights.len()];
    for rating in ratings {
        counts[row_of[rating.user.index()]][column_of[rating.item.index()]] += 1;
    }
    let row = |(counts, height): (&Vec<u32>, f32)| -> Value {
        counts
            .iter()
            .zip(&widths)
            .map(|(&count, width)| rough(count as f32 / height / width))
            .collect()
    };
    counts.iter().zip(heights).map(row).collect()
}

/// Cuts an order into even bands. Returns each id's band, and each band's size.
fn bands(order: impl ExactSizeIterator<Item = usize>, most: usize) -> (Vec<usize>, Vec<f32>) {
    let len = order.len();
    let (mut band_of, mut sizes) = (vec![0; len], vec![0.0; most.min(len)]);
    for (position, id) in order.enumerate() {
        band_of[id] = position * sizes.len() / len;
        sizes[band_of[id]] += 1.0;
    }
    (band_of, sizes)
}
