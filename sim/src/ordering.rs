//! Gets a trained model ready for quick lists.

use anyhow::Result;
use picorec::Model;
use picorec::factors::{axes_memory, turn_to_principal_axes};
use picorec::model::ScanOrder;

/// Lends `then` the model, turned onto its principal axes and with an order for its items.
pub fn with_scan_order<T>(model: Model, then: impl FnOnce(Model) -> Result<T>) -> Result<T> {
    let (mut predictor, items) = (model.predictor, model.item_count());
    if predictor.rank == 0 || items > ScanOrder::MAX_ITEMS {
        return then(model);
    }
    let (mut user_factors, mut item_factors) =
        (predictor.users.factors.to_vec(), predictor.items.factors.to_vec());
    let mut memory = vec![0.0; axes_memory(items, predictor.rank).max(ScanOrder::memory(items))];
    turn_to_principal_axes(&mut user_factors, &mut item_factors, predictor.rank, &mut memory)?;
    (predictor.users.factors, predictor.items.factors) = (&user_factors, &item_factors);
    then(Model { predictor, order: ScanOrder::new(&predictor, &mut memory)?, ..model })
}
