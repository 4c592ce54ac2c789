use zerocopy::{FromBytes, Immutable};

use super::{CRC, Header, ImageError, Length, MAGIC, SectionHeader, UNIT, VERSION, check, tag};
use crate::Model;
use crate::model::{Algorithm, RatedItems};
use crate::ratings::Scale;

fn length([low, high]: Length) -> usize {
    usize::try_from(u64::from(high) << 32 | u64::from(low)).unwrap_or(usize::MAX)
}

/// Checks an image and borrows the model from it, copying nothing. Bytes after it are ignored.
#[inline(always)]
pub fn open(bytes: &[u8]) -> Result<Model<'_>, ImageError> {
    let mut model = Model::default();
    fill(&mut model, bytes)?;
    Ok(model)
}

/// In place, as each copy of a model costs a chip 300 bytes of stack.
#[inline(never)]
fn fill<'a>(model: &mut Model<'a>, bytes: &'a [u8]) -> Result<(), ImageError> {
    if bytes.is_empty() || bytes.iter().zip(MAGIC).any(|(&byte, expected)| byte != expected) {
        return Err(ImageError::NotAModel);
    }
    if !bytes.as_ptr().cast::<u32>().is_aligned() {
        return Err(ImageError::Misaligned);
    }
    let (header, _) = Header::ref_from_prefix(bytes).map_err(|_| ImageError::Truncated)?;
    if header.version != VERSION {
        return Err(ImageError::Version(header.version));
    }
    let image = bytes.get(..length(header.length)).ok_or(ImageError::Truncated)?;
    let (checked, checksum) = image.split_last_chunk().ok_or(ImageError::Checksum)?;
    if CRC.checksum(checked) != u32::from_le_bytes(*checksum) {
        return Err(ImageError::Checksum);
    }
    assemble(model, header, checked).ok_or(ImageError::Inconsistent)?;
    check(model)
}

fn assemble<'a>(model: &mut Model<'a>, header: &Header, image: &'a [u8]) -> Option<()> {
    let &Header { min, max, mean, deviation, offset, .. } = header;
    model.algorithm = *Algorithm::ALL.get((header.algorithm as usize).wrapping_sub(1))?;
    model.predictor.scale = Scale { min, max, mean, deviation };
    (model.predictor.offset, model.predictor.rank) = (offset, header.rank as usize);
    let mut rest = image.get(size_of::<Header>()..)?;
    while !rest.is_empty() {
        let (header, body) = SectionHeader::ref_from_prefix(rest).ok()?;
        let len = length(header.length);
        take(model, header.tag, body.get(..len)?)?;
        rest = body.get(len.checked_next_multiple_of(UNIT)?..)?;
    }
    Some(())
}

/// `None` if a section's length does not suit its values.
fn take<'a>(model: &mut Model<'a>, tag: [u8; 4], bytes: &'a [u8]) -> Option<()> {
    fn values<T: FromBytes + Immutable>(bytes: &[u8]) -> Option<&[T]> {
        <[T]>::ref_from_bytes(bytes).ok()
    }
    let mut put_floats = None;
    let mut put_words = None;
    let mut put_entries = None;
    match tag {
        tag::USER_BIASES => put_floats = Some(&mut model.predictor.users.biases),
        tag::USER_FACTORS => put_floats = Some(&mut model.predictor.users.factors),
        tag::ITEM_BIASES => put_floats = Some(&mut model.predictor.items.biases),
        tag::ITEM_FACTORS => put_floats = Some(&mut model.predictor.items.factors),
        tag::INT8_SCALES => put_floats = Some(&mut model.int8.scales),
        tag::ORDER_UNITS => put_floats = Some(&mut model.order.units),
        tag::PRIOR => put_floats = Some(&mut model.prior.values),
        tag::PLACEMENT => put_floats = Some(&mut model.placement.rows),
        tag::ITEM_NOISE => put_floats = Some(&mut model.item_noise),
        tag::INT8_FACTORS => put_words = Some(&mut model.int8.quads),
        tag::ORDER_ENTRIES => put_words = Some(&mut model.order.entries),
        tag::LIST_GRAPH => put_words = Some(&mut model.list_graph.words),
        tag::SIMILAR_GRAPH => put_words = Some(&mut model.similar_graph.words),
        tag::NEAREST => put_words = Some(&mut model.nearest.words),
        tag::ITEM_COUNTS => put_words = Some(&mut model.item_counts),
        tag::RATED_ENDS => put_words = Some(&mut model.rated.ends),
        tag::BY_USER_ENDS => put_words = Some(&mut model.by_user.ends),
        tag::BY_ITEM_ENDS => put_words = Some(&mut model.by_item.ends),
        tag::USER_NAME_ENDS => put_words = Some(&mut model.user_names.ends),
        tag::ITEM_NAME_ENDS => put_words = Some(&mut model.item_names.ends),
        tag::ATTRIBUTE_NAME_ENDS => put_words = Some(&mut model.attribute_names.ends),
        tag::TITLE_ENDS => put_words = Some(&mut model.titles.ends),
        tag::BY_USER => put_entries = Some(&mut model.by_user.entries),
        tag::BY_ITEM => put_entries = Some(&mut model.by_item.entries),
        tag::FAVOURITES => put_entries = Some(&mut model.favourites),
        tag::USER_NAMES => model.user_names.text = bytes,
        tag::ITEM_NAMES => model.item_names.text = bytes,
        tag::ATTRIBUTE_NAMES => model.attribute_names.text = bytes,
        tag::TITLES => model.titles.text = bytes,
        tag::INT8_BIASES => model.int8.biases = values(bytes)?,
        tag::ORDER_BLOCKS => model.order.blocks = values(bytes)?,
        tag::ITEM_NUMBERS => model.item_numbers = values(bytes)?,
        tag::RATED_NARROW => model.rated.items = RatedItems::Narrow(values(bytes)?),
        tag::RATED_WIDE => model.rated.items = RatedItems::Wide(values(bytes)?),
        _ => {}
    }
    // Once for each type, which is less code than once for each tag.
    match (put_floats, put_words, put_entries) {
        (Some(place), ..) => *place = values(bytes)?,
        (_, Some(place), _) => *place = values(bytes)?,
        (.., Some(place)) => *place = values(bytes)?,
        _ => {}
    }
    Some(())
}
