//! A model with a catalogue's titles, and with those of its items that only attributes can place.

use anyhow::Result;
use picorec::factors::Side;
use picorec::model::Names;
use picorec::{Model, UserId};

use crate::finishing::with_lists;
use crate::input::attributes::Encoder;
use crate::input::catalogue::Catalogue;
use crate::input::names::{Interner, NameList};
use crate::output::terminal::{listed, note, quoted};
use crate::training::RatedBuffers;

pub fn with_catalogue<T>(
    model: Model,
    catalogue: &Catalogue,
    then: impl FnOnce(Model) -> Result<T>,
) -> Result<T> {
    let encoder = Encoder::new(catalogue, model.attribute_names);
    let unknown =
        catalogue.ids.iter().enumerate().filter(|(_, id)| model.item_names.find(id).is_none());
    let new: Vec<_> = unknown
        .filter(|_| encoder.knows_a_column())
        .map(|(row, id)| (id, encoder.encode(row)))
        .collect();
    if new.is_empty() {
        catalogue.require_some_of(model.item_names)?;
        let titles = titles(&model, catalogue, model.item_names)?;
        return then(Model { titles: titles.view(), ..model });
    }

    if let missing @ [_, ..] = &encoder.missing_columns()[..] {
        note(format!(
            "note: {} lacks {}, so its new items are placed without",
            catalogue.name,
            listed(missing.iter().map(|column| quoted(column)))
        ));
    }
    let (old_count, rank, mut ids) =
        (model.item_count(), model.predictor.rank, Interner::default());
    for id in (0..old_count)
        .filter_map(|item| model.item_names.get(item))
        .chain(new.iter().map(|(id, _)| *id))
    {
        ids.number_of(id)?;
    }
    let (names, places) = ids.sorted()?;
    let (mut biases, mut factors) = (vec![0.0; names.count()], vec![0.0; names.count() * rank]);
    for (number, &place) in places.iter().enumerate() {
        let own = &mut factors[place as usize * rank..][..rank];
        biases[place as usize] = match number.checked_sub(old_count) {
            Some(number) => model.placement.place(&new[number].1, own),
            None => {
                own.copy_from_slice(&model.predictor.items.factors[number * rank..][..rank]);
                model.predictor.items.biases[number]
            }
        };
    }
    let (users, places) = (model.rated.ends.len(), &places);
    let of_user = |user| {
        model
            .rated
            .of(UserId(user as u32))
            .iter()
            .filter_map(move |item| Some((user, *places.get(item.index())? as usize)))
    };
    let rated = RatedBuffers::new((0..users).flat_map(of_user), users, names.count());
    let titles = titles(&model, catalogue, names.view())?;

    let mut noise = vec![1.0; if model.item_noise.is_empty() { 0 } else { names.count() }];
    places.iter().zip(model.item_noise).for_each(|(&place, &own)| noise[place as usize] = own);
    let mut wider = Model {
        item_names: names.view(),
        titles: titles.view(),
        rated: rated.view(),
        item_noise: &noise,
        ..model
    };
    (wider.list_graph, wider.similar_graph) = Default::default();
    wider.predictor.items = Side { biases: &biases, factors: &factors };
    if !model.item_counts.is_empty() {
        wider.item_counts = &rated.item_counts;
    }
    with_lists(wider, then)
}

/// The catalogue's title for each item, or else the model's. There are none if all would be empty.
fn titles(model: &Model, catalogue: &Catalogue, items: Names) -> Result<NameList> {
    let title = |item| {
        let id = items.get(item)?;
        catalogue.title(id).or_else(|| model.titles.get(model.item_names.find(id)?))
    };
    let titles = NameList::of((0..items.ends.len()).map(|item| title(item).unwrap_or_default()))?;
    Ok(if titles.view().text.is_empty() { NameList::default() } else { titles })
}
