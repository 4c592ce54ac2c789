use zerocopy::{FromBytes, Immutable};

use super::{CRC, Header, ImageError, Length, MAGIC, SectionHeader, UNIT, VERSION, check, tag};
use crate::Model;
use crate::factors::{Placement, Predictor, Side};
use crate::model::{Algorithm, Int8Items, Names, Prior, Rated, RatedItems, ScanOrder};
use crate::neighbours::Nearest;
use crate::ratings::{Scale, Sparse};

fn length([low, high]: Length) -> usize {
    usize::try_from(u64::from(high) << 32 | u64::from(low)).unwrap_or(usize::MAX)
}

/// Checks an image and borrows the model from it, copying nothing. Bytes after it are ignored.
#[inline(never)]
pub fn open(bytes: &[u8]) -> Result<Model<'_>, ImageError> {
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
    let sections = Sections(checked.get(size_of::<Header>()..).ok_or(ImageError::Inconsistent)?);
    let model = assemble(header, &sections).ok_or(ImageError::Inconsistent)?;
    check(&model)?;
    Ok(model)
}

fn assemble<'a>(header: &Header, sections: &Sections<'a>) -> Option<Model<'a>> {
    let side = |biases, factors| {
        Some(Side { biases: sections.get(biases)?, factors: sections.get(factors)? })
    };
    let sparse = |[ends, entries]: [_; 2]| {
        Some(Sparse { ends: sections.get(ends)?, entries: sections.get(entries)? })
    };
    let names =
        |[ends, text]: [_; 2]| Some(Names { ends: sections.get(ends)?, text: sections.get(text)? });
    let &Header { min, max, mean, deviation, offset, .. } = header;
    Some(Model {
        algorithm: Algorithm::ALL.into_iter().find(|&known| known as u32 == header.algorithm)?,
        predictor: Predictor {
            scale: Scale { min, max, mean, deviation },
            offset,
            rank: header.rank as usize,
            users: side(tag::USER_BIASES, tag::USER_FACTORS)?,
            items: side(tag::ITEM_BIASES, tag::ITEM_FACTORS)?,
        },
        int8: Int8Items {
            scales: sections.get(tag::INT8_SCALES)?,
            biases: sections.get(tag::INT8_BIASES)?,
            quads: sections.get(tag::INT8_FACTORS)?,
        },
        order: ScanOrder {
            units: sections.get(tag::ORDER_UNITS)?,
            blocks: sections.get(tag::ORDER_BLOCKS)?,
            entries: sections.get(tag::ORDER_ENTRIES)?,
        },
        prior: Prior { values: sections.get(tag::PRIOR)? },
        favourites: sections.get(tag::FAVOURITES)?,
        nearest: Nearest { words: sections.get(tag::NEAREST)? },
        placement: Placement { rows: sections.get(tag::PLACEMENT)? },
        attribute_names: names(tag::ATTRIBUTE_NAMES)?,
        item_noise: sections.get(tag::ITEM_NOISE)?,
        item_numbers: sections.get(tag::ITEM_NUMBERS)?,
        item_counts: sections.get(tag::ITEM_COUNTS)?,
        rated: Rated {
            ends: sections.get(tag::RATED_ENDS)?,
            items: match sections.get(tag::RATED_WIDE)? {
                [] => RatedItems::Narrow(sections.get(tag::RATED_NARROW)?),
                wide => RatedItems::Wide(wide),
            },
        },
        by_user: sparse(tag::BY_USER)?,
        by_item: sparse(tag::BY_ITEM)?,
        user_names: names(tag::USER_NAMES)?,
        item_names: names(tag::ITEM_NAMES)?,
        titles: names(tag::TITLES)?,
    })
}

struct Sections<'a>(&'a [u8]);

impl<'a> Sections<'a> {
    /// A section's values, which are none if it is absent. `None` means a malformed image.
    fn get<T: FromBytes + Immutable>(&self, tag: [u8; 4]) -> Option<&'a [T]> {
        match self.bytes(tag)? {
            [] => Some(&[]),
            bytes => <[T]>::ref_from_bytes(bytes).ok(),
        }
    }

    fn bytes(&self, tag: [u8; 4]) -> Option<&'a [u8]> {
        let mut rest = self.0;
        while !rest.is_empty() {
            let (header, body) = SectionHeader::ref_from_prefix(rest).ok()?;
            let len = length(header.length);
            if header.tag == tag {
                return body.get(..len);
            }
            rest = body.get(len.checked_next_multiple_of(UNIT)?..)?;
        }
        Some(&[])
    }
}
