//! Checks a model in flash, and prints a list for anyone and one for each person in it.

use defmt::println;
use picorec::image::{self, ImageError};
use picorec::neighbours::Slot;
use picorec::rank::Scored;
use picorec::{Index, ItemId, Model, Source, UserId};
use static_cell::ConstStaticCell;

use crate::model::{INT8, SLOTS};

const LIST_LEN: usize = 10;

static NEIGHBOURS: ConstStaticCell<[Slot; SLOTS]> = ConstStaticCell::new([Slot::EMPTY; SLOTS]);

/// Either recommender will do. An int8 model takes the one that links less code.
macro_rules! serve_everyone {
    ($model:ident, $recommender:expr) => {{
        let mut places = [Scored::default(); LIST_LEN];
        let people = (0..$model.user_names.ends.len() as Index).map(UserId);
        for user in [UserId::UNKNOWN].into_iter().chain(people) {
            let (list, source) = $recommender.recommend(user, &mut places);
            print_list($model, user, list, source);
            let prediction = $recommender.predict(user, ItemId(0));
            println!(
                "  predicts {=f32} for item {}",
                prediction.rating,
                ItemName($model, ItemId(0))
            );
        }
    }};
}

pub fn run(bytes: &[u8]) -> Result<(), ImageError> {
    let model = image::open(bytes);
    let model = model.as_ref().map_err(|error| *error)?;
    println!(
        "model: {}, {} items at rank {}",
        model.algorithm,
        model.item_count(),
        model.predictor.rank
    );
    if INT8 {
        let recommender = model.int8_recommender().ok_or(ImageError::Inconsistent)?;
        serve_everyone!(model, recommender);
    } else {
        let mut recommender =
            model.recommender(NEIGHBOURS.take()).map_err(|_| ImageError::TooLarge)?;
        serve_everyone!(model, recommender);
    }
    Ok(())
}

/// Names are printed in quotes and escaped, so that they stay text on the host's terminal.
fn print_list(model: &Model, user: UserId, list: &[Scored<ItemId>], source: Source) {
    match model.user_names.get(user.index()) {
        Some(name) => println!("for user {=str:?} ({=str}):", name, source.name()),
        None => println!("for anyone ({=str}):", source.name()),
    }
    for (rank, &Scored { id, score }) in (1u8..).zip(list) {
        let (item, score) = (ItemName(model, id), model.shown_score(score, source));
        match model.titles.get(id.index()) {
            Some(title) => println!("  {=u8}. item {} {=f32} {=str:?}", rank, item, score, title),
            None => println!("  {=u8}. item {} {=f32}", rank, item, score),
        }
    }
}

struct ItemName<'a>(&'a Model<'a>, ItemId);

impl defmt::Format for ItemName<'_> {
    fn format(&self, out: defmt::Formatter) {
        let Self(model, item) = self;
        match model.item_numbers.get(item.index()) {
            Some(number) => defmt::write!(out, "\"{=u16}\"", number),
            None => defmt::write!(
                out,
                "{=str:?}",
                model.item_names.get(item.index()).unwrap_or_default()
            ),
        }
    }
}
