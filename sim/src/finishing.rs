//! Adds to a trainer's result all else that serving takes.

use anyhow::Result;
use picorec::Model;
use picorec::factors::{Placement, axes_memory, turn_to_principal_axes};
use picorec::model::{Feedback, Prior, ScanOrder};
use picorec::ratings::Entry;

use crate::input::attributes::ItemAttributes;
use crate::input::catalogue::Catalogue;
use crate::new_items::with_catalogue;

/// Lends `then` the model on its principal axes, and ready for newcomers, new items and lists.
pub fn finish<T>(
    model: Model,
    feedback: Feedback,
    catalogue: Option<(&Catalogue, &ItemAttributes)>,
    then: impl FnOnce(Model) -> Result<T>,
) -> Result<T> {
    let (mut predictor, rank) = (model.predictor, model.predictor.rank);
    let (mut user_factors, mut item_factors) =
        (predictor.users.factors.to_vec(), predictor.items.factors.to_vec());
    if rank > 0 {
        turn_to_principal_axes(
            &mut user_factors,
            &mut item_factors,
            rank,
            &mut vec![0.0; axes_memory(rank)],
        )?;
    }
    (predictor.users.factors, predictor.items.factors) = (&user_factors, &item_factors);

    let (mut prior_memory, mut placement_memory) = (vec![0.0; Prior::memory(rank)], Vec::new());
    let mut model =
        Model { predictor, prior: Prior::new(&predictor, feedback, &mut prior_memory)?, ..model };
    if let Some((_, attributes)) = catalogue
        && rank > 0
        && attributes.names.count() > 0
    {
        placement_memory.resize(Placement::memory(&predictor, &attributes.view()), 0.0);
        model.placement = Placement::fit(
            &predictor,
            model.item_counts,
            &attributes.view(),
            &mut placement_memory,
        )?;
        model.attribute_names = attributes.names.view();
    }
    with_lists(model, |model| match catalogue {
        Some((catalogue, _)) => with_catalogue(model, catalogue, then),
        None => then(model),
    })
}

/// Lends `then` the model with the favourites and the scan order of its items.
pub fn with_lists<T>(model: Model, then: impl FnOnce(Model) -> Result<T>) -> Result<T> {
    let (predictor, items) = (model.predictor, model.item_count());
    let (mut places, mut memory) = (vec![Entry::default(); items], Vec::new());
    let mut model = Model {
        favourites: model.find_favourites(&mut places, &mut vec![0.0; predictor.rank])?,
        ..model
    };
    if predictor.rank > 0 && items <= ScanOrder::MAX_ITEMS {
        memory.resize(ScanOrder::memory(items), 0.0);
        model.order = ScanOrder::new(&predictor, &mut memory)?;
    }
    then(model)
}
