use zerocopy::IntoBytes;

use super::{CRC, Header, ImageError, Length, MAGIC, SectionHeader, UNIT, VERSION, check, tag};
use crate::Model;
use crate::model::RatedItems;

fn length(bytes: u64) -> Length {
    [bytes as u32, (bytes >> 32) as u32]
}

/// The sections that are not empty.
fn sections<'a>(model: &Model<'a>) -> impl Iterator<Item = ([u8; 4], &'a [u8])> {
    let (users, items) = (model.predictor.users, model.predictor.items);
    let all = [
        (tag::ITEM_BIASES, items.biases.as_bytes()),
        (tag::ITEM_FACTORS, items.factors.as_bytes()),
        (tag::INT8_SCALES, model.int8.scales.as_bytes()),
        (tag::INT8_BIASES, model.int8.biases.as_bytes()),
        (tag::INT8_FACTORS, model.int8.quads.as_bytes()),
        (tag::ORDER_UNITS, model.order.units.as_bytes()),
        (tag::ORDER_BLOCKS, model.order.blocks.as_bytes()),
        (tag::ORDER_ENTRIES, model.order.entries.as_bytes()),
        (tag::PRIOR, model.prior.values.as_bytes()),
        (tag::FAVOURITES, model.favourites.as_bytes()),
        (tag::LIST_GRAPH, model.list_graph.words.as_bytes()),
        (tag::SIMILAR_GRAPH, model.similar_graph.words.as_bytes()),
        (tag::NEAREST, model.nearest.words.as_bytes()),
        (tag::PLACEMENT, model.placement.rows.as_bytes()),
        (tag::ITEM_NOISE, model.item_noise.as_bytes()),
        (tag::ITEM_NUMBERS, model.item_numbers.as_bytes()),
        (tag::ITEM_COUNTS, model.item_counts.as_bytes()),
        (tag::USER_BIASES, users.biases.as_bytes()),
        (tag::USER_FACTORS, users.factors.as_bytes()),
        (tag::RATED_ENDS, model.rated.ends.as_bytes()),
        match model.rated.items {
            RatedItems::Narrow(items) => (tag::RATED_NARROW, items.as_bytes()),
            RatedItems::Wide(items) => (tag::RATED_WIDE, items.as_bytes()),
        },
        (tag::BY_USER_ENDS, model.by_user.ends.as_bytes()),
        (tag::BY_USER, model.by_user.entries.as_bytes()),
        (tag::BY_ITEM_ENDS, model.by_item.ends.as_bytes()),
        (tag::BY_ITEM, model.by_item.entries.as_bytes()),
        (tag::USER_NAME_ENDS, model.user_names.ends.as_bytes()),
        (tag::USER_NAMES, model.user_names.text),
        (tag::ITEM_NAME_ENDS, model.item_names.ends.as_bytes()),
        (tag::ITEM_NAMES, model.item_names.text),
        (tag::ATTRIBUTE_NAME_ENDS, model.attribute_names.ends.as_bytes()),
        (tag::ATTRIBUTE_NAMES, model.attribute_names.text),
        (tag::TITLE_ENDS, model.titles.ends.as_bytes()),
        (tag::TITLES, model.titles.text),
    ];
    all.into_iter().filter(|(_, bytes)| !bytes.is_empty())
}

/// How many bytes [`write()`] produces.
pub fn size(model: &Model<'_>) -> u64 {
    let sections = sections(model).map(|(_, bytes)| (bytes.len().div_ceil(UNIT) + 1) * UNIT);
    sections.fold((size_of::<Header>() + size_of::<u32>()) as u64, |sum, size| sum + size as u64)
}

/// Passes a model's image to `sink`, piece by piece. On an error, `sink` has not been called.
pub fn write(model: &Model<'_>, mut sink: impl FnMut(&[u8])) -> Result<(), ImageError> {
    check(model)?;
    let mut checksum = CRC.digest();
    let mut emit = |bytes: &[u8]| {
        checksum.update(bytes);
        sink(bytes);
    };
    let scale = model.predictor.scale;
    let header = Header {
        magic: MAGIC,
        version: VERSION,
        algorithm: model.algorithm as u32,
        length: length(size(model)),
        rank: model.predictor.rank as u32,
        offset: model.predictor.offset,
        min: scale.min,
        max: scale.max,
        mean: scale.mean,
        deviation: scale.deviation,
    };
    emit(header.as_bytes());
    for (tag, bytes) in sections(model) {
        emit(SectionHeader { tag, reserved: 0, length: length(bytes.len() as u64) }.as_bytes());
        emit(bytes);
        emit([0; UNIT].get(..bytes.len().wrapping_neg() % UNIT).unwrap_or_default());
    }
    sink(checksum.finalize().as_bytes());
    Ok(())
}
