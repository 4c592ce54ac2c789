//! A model with only some of its people.

use anyhow::Result;
use picorec::factors::Side;
use picorec::model::{Rated, RatedItems};
use picorec::{Model, UserId};

use crate::input::names::NameList;

#[derive(Default)]
pub struct People {
    names: NameList,
    biases: Vec<f32>,
    factors: Vec<f32>,
    ends: Vec<u32>,
    rated: Vec<u16>,
}

impl People {
    /// `users` are in rising order, and the model has no more items than a device can number.
    pub fn of(model: &Model, users: &[UserId]) -> Result<Self> {
        let (mut people, side, rank) =
            (Self::default(), model.predictor.users, model.predictor.rank);
        for &user in users {
            people.names.push(model.user_names.get(user.index()).unwrap_or_default())?;
            people.biases.extend(side.biases.get(user.index()));
            people.factors.extend(side.factors.iter().skip(user.index() * rank).take(rank));
            people.rated.extend(model.rated.of(user).iter().map(|item| item.0 as u16));
            people.ends.push(people.rated.len() as u32);
        }
        Ok(people)
    }

    pub fn in_place_of_those_in<'a>(&'a self, model: Model<'a>) -> Model<'a> {
        let mut predictor = model.predictor;
        predictor.users = Side { biases: &self.biases, factors: &self.factors };
        let rated = Rated { ends: &self.ends, items: RatedItems::Narrow(&self.rated) };
        Model { predictor, rated, user_names: self.names.view(), ..model }
    }
}
