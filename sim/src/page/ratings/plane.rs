//! The factors: where everyone stands, and each pair's dot product.

use anyhow::Result;
use picorec::Model;
use picorec::factors::Row;
use serde_json::{Value, json};

use super::Cast;
use crate::explanation::{Explanation, Part};
use crate::page::{rough, shown};

/// Further factors are written as one sum.
const FACTORS: usize = 16;

pub fn data(model: &Model, cast: &Cast) -> Result<Value> {
    let (predictor, mut recommender) = (&model.predictor, model.recommender(&mut [])?);
    let sides = [
        Vec::from_iter(cast.people.iter().map(|&user| predictor.user(user))),
        Vec::from_iter(cast.items.iter().map(|&item| predictor.item(item))),
    ];
    let points = [0, 1].map(|side| -> Value {
        sides[side].iter().map(|&row| json!(point(row, predictor.rank).map(rough))).collect()
    });
    let factors = [0, 1].map(|side| -> Value {
        let own = |row: &Option<Row>| -> Value {
            row.iter().flat_map(|row| row.factors).take(FACTORS).copied().map(shown).collect()
        };
        sides[side][..cast.in_grid[side]].iter().map(own).collect()
    });
    let pairs = cast.rows().iter().map(|&user| -> Value {
        let focus = recommender.focus(model.person(user));
        cast.columns()
            .iter()
            .map(|&item| sum(Explanation::new(model, &focus, user, item, 0)))
            .collect()
    });
    Ok(json!({ "points": points, "factors": factors, "pairs": pairs.collect::<Value>() }))
}

/// The first two factors, which are the principal axes. At rank 1 the bias serves as the second.
pub fn point(row: Option<Row>, rank: usize) -> [f32; 2] {
    let Some(Row { bias, factors }) = row else { return [0.0; 2] };
    let factor = |axis: usize| factors.get(axis).copied().unwrap_or(0.0);
    [factor(0), if rank > 1 { factor(1) } else { bias }]
}

/// The prediction, the score, the mean, both biases, and then the products.
fn sum(Explanation { prediction, terms, .. }: Explanation) -> Value {
    let mut values = vec![prediction.rating, prediction.score, 0.0, 0.0, 0.0];
    for term in terms {
        let place = match term.part {
            Part::Factor(axis) => 5 + axis.min(FACTORS),
            Part::ItemBias => 4,
            Part::UserBias => 3,
            _ => 2,
        };
        values.resize(values.len().max(place + 1), 0.0);
        values[place] += term.value;
    }
    values.into_iter().map(shown).collect()
}
