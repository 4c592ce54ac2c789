//! A small model after each epoch, for the slider.

use anyhow::Result;
use picorec::factors::{Predictor, Side, axes_memory, turn_to_principal_axes};
use picorec::{ItemId, Model};
use serde_json::{Value, json};

use super::{Cast, plane};
use crate::dataset::Dataset;
use crate::input::names::NameList;
use crate::page::{rough, spread};
use crate::serving::Serving;
use crate::training::Step;

/// A table is small with at most this many people and items together.
const SMALL: usize = 40;
const MAX_FRAMES: usize = 200;

pub struct Film {
    /// As training numbers them. There are none unless the table is small.
    items: NameList,
    frames: Vec<Frame>,
}

struct Frame {
    epoch: u32,
    /// With no rows of its own.
    empty: Predictor<'static>,
    biases: [Vec<f32>; 2],
    factors: [Vec<f32>; 2],
}

impl Frame {
    fn predictor(&self) -> Predictor<'_> {
        let [users, items] =
            [0, 1].map(|side| Side { biases: &self.biases[side], factors: &self.factors[side] });
        Predictor { users, items, ..self.empty }
    }
}

impl Film {
    pub fn of(dataset: &Dataset) -> Self {
        let is_small = dataset.users.count() + dataset.items.count() <= SMALL;
        Self {
            items: if is_small { dataset.items.clone() } else { NameList::default() },
            frames: Vec::new(),
        }
    }

    pub fn record(&mut self, step: Step) {
        if self.items.count() == 0 {
            return;
        }
        let Some((epoch, Predictor { scale, offset, rank, users, items })) = step.into_model()
        else {
            return;
        };
        // A search for the number of epochs is followed by the training that counts.
        self.frames.truncate(epoch as usize - 1);
        self.frames.push(Frame {
            epoch,
            empty: Predictor { scale, offset, rank, ..Predictor::default() },
            biases: [users, items].map(|side| side.biases.to_vec()),
            factors: [users, items].map(|side| side.factors.to_vec()),
        });
    }

    pub fn frames(&self, model: &Model, cast: &Cast) -> Result<Value> {
        let numbered = |&item| self.items.view().find(model.item_name(item));
        let items = cast.columns().iter().map(numbered);
        let items =
            Vec::from_iter(items.map(|at| at.map_or(ItemId::UNKNOWN, |at| ItemId(at as u32))));
        let points = |predictor: &Predictor, items: &[ItemId]| -> Vec<[f32; 2]> {
            let people = cast.rows().iter().map(|&user| predictor.user(user));
            let rows = people.chain(items.iter().map(|&item| predictor.item(item)));
            rows.map(|row| plane::point(row, model.predictor.rank)).collect()
        };

        let (mut later, mut frames) = (points(&model.predictor, cast.columns()), Vec::new());
        for frame in spread(&Vec::from_iter(self.frames.iter().rev()), MAX_FRAMES) {
            let (mut turned, [mut users, mut own_items]) =
                (frame.predictor(), frame.factors.clone());
            let memory = &mut vec![0.0; axes_memory(turned.rank)];
            turn_to_principal_axes(&mut users, &mut own_items, turned.rank, memory)?;
            (turned.users.factors, turned.items.factors) = (&users, &own_items);
            let mut own = points(&turned, &items);
            face_the_same_way(&mut own, &later, model.predictor.rank);
            let predictions = cast.rows().iter().map(|&user| -> Value {
                items.iter().map(|&item| rough(turned.predict(user, item).rating)).collect()
            });
            frames.push(json!({
                "epoch": frame.epoch,
                "points": Vec::from_iter(own.iter().map(|point| point.map(rough))),
                "predictions": predictions.collect::<Value>(),
            }));
            later = own;
        }
        Ok(frames.into_iter().rev().collect())
    }
}

/// An axis has no direction of its own, so it could flip from one epoch to the next.
fn face_the_same_way(points: &mut [[f32; 2]], others: &[[f32; 2]], rank: usize) {
    for axis in 0..rank.min(2) {
        let agreement = points.iter().zip(others).map(|(own, other)| own[axis] * other[axis]);
        if agreement.sum::<f32>() < 0.0 {
            points.iter_mut().for_each(|point| point[axis] = -point[axis]);
        }
    }
}
