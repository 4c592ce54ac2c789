//! What a device keeps of a model.

use anyhow::Result;
use picorec::factors::Side;
use picorec::model::{Algorithm, Int8Items, Names};
use picorec::{Model, UserId};

use crate::input::names::NameList;
use crate::training::{RatedBuffers, SparseBuffers};

#[derive(Default)]
pub struct People {
    names: NameList,
    biases: Vec<f32>,
    factors: Vec<f32>,
    rated: RatedBuffers,
    ratings: SparseBuffers,
}

impl People {
    /// `users` are in rising order.
    pub fn of(model: &Model, users: &[UserId]) -> Result<Self> {
        let (mut people, side, rank) =
            (Self::default(), model.predictor.users, model.predictor.rank);
        for &user in users {
            people.names.push(model.user_names.get(user.index()).unwrap_or_default())?;
            people.biases.extend(side.biases.get(user.index()));
            people.factors.extend(side.factors.iter().skip(user.index() * rank).take(rank));

            if model.by_user.row_count() > 0 {
                people.ratings.push(model.by_user.row(user.index()).iter().copied());
            }
        }
        let pairs = users.iter().enumerate().flat_map(|(number, &user)| {
            model.rated.of(user).iter().map(move |item| (number, item.index()))
        });
        people.rated = RatedBuffers::new(
            pairs.filter(|&(_, item)| item < model.item_count()),
            users.len(),
            model.item_count(),
        );
        Ok(people)
    }

    /// Whether a model answers from everyone's ratings.
    pub fn are_the_model(model: &Model) -> bool {
        model.by_item.row_count() > 0
    }

    fn in_place_of_those_in<'a>(&'a self, model: Model<'a>) -> Model<'a> {
        let mut predictor = model.predictor;
        predictor.users = Side { biases: &self.biases, factors: &self.factors };
        let rated = self.rated.view();
        Model {
            predictor,
            rated,
            by_user: self.ratings.view(),
            user_names: self.names.view(),
            ..model
        }
    }
}

pub fn as_int8<'a>(mut model: Model<'a>, memory: &'a mut [f32]) -> Result<Model<'a>> {
    (model.int8, model.order) = Int8Items::quantize(&model.predictor, memory)?;
    model.predictor.items = Default::default();
    // Diversity has most use for the counts with events. For ratings they are not worth their bytes.
    if !model.prior.is_for_events() {
        model.item_counts = &[];
    }
    Ok(model)
}

/// The items' names as numbers, if all of them read back the same.
pub fn item_numbers(model: &Model) -> Option<Vec<u16>> {
    let number = |name: &str| name.parse::<u16>().ok().filter(|number| number.to_string() == name);
    (0..model.item_count()).map(|item| number(model.item_names.get(item)?)).collect()
}

pub fn for_device<'a>(
    mut model: Model<'a>,
    people: &'a People,
    numbers: Option<&'a [u16]>,
    titles: bool,
) -> Model<'a> {
    if let Some(numbers) = numbers {
        (model.item_numbers, model.item_names) = (numbers, Names::default());
    }
    if !titles {
        model.titles = Names::default();
    }
    if model.algorithm != Algorithm::Popular {
        model.favourites = &model.favourites[..Model::KEPT_FAVOURITES.min(model.favourites.len())];
    }
    (model.placement, model.attribute_names, model.item_noise) = Default::default();
    if People::are_the_model(&model) { model } else { people.in_place_of_those_in(model) }
}

/// Lends what `export` writes with no flags but those that it needs.
pub fn with_no_people<T>(model: &Model, then: impl FnOnce(&Model) -> T) -> T {
    then(&for_device(*model, &People::default(), item_numbers(model).as_deref(), true))
}
