//! The stored form of a [`Model`](crate::Model): versioned, checksummed and read in place.
//!
//! `docs/model-file.md` specifies the bytes.
//!
//! ```
//! use picorec::{ItemId, Model, UserId, factors::{Predictor, Side}, image};
//!
//! let users = Side { biases: &[0.5], factors: &[] };
//! let model = Model { predictor: Predictor { users, ..Default::default() }, ..Default::default() };
//!
//! let mut flash = image::Aligned([0xFF; 256]);
//! let mut free = flash.0.iter_mut();
//! image::write(&model, |bytes| bytes.iter().zip(&mut free).for_each(|(from, to)| *to = *from))?;
//!
//! let stored = image::open(&flash.0)?;
//! assert_eq!(stored.predictor.predict(UserId(0), ItemId::UNKNOWN).score, 0.5);
//! # Ok::<(), image::ImageError>(())
//! ```

mod read;
mod write;

pub use read::open;
pub use write::{size, write};

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

#[cfg(target_endian = "big")]
compile_error!("images are little-endian and are read in place");

/// The newest version of the format that this release reads, and the one it writes.
pub const VERSION: u32 = 1;

/// The first bytes of every image.
pub const MAGIC: [u8; 8] = *b"PICOREC\0";

/// Headers and sections are padded to a multiple of this.
const UNIT: usize = 16;

/// Gives bytes the alignment that [`open`] needs, as in `&Aligned(*include_bytes!("model.bin"))`.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(16))]
pub struct Aligned<Bytes: ?Sized>(pub Bytes);

/// Why an image cannot be opened, or a model cannot be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ImageError {
    /// The bytes do not start as an image does.
    #[error("this is not a picorec model")]
    NotAModel,
    /// The image is in a version of the format that this release does not know.
    #[error("the model has format version {0}, and this picorec reads up to {VERSION}")]
    Version(u32),
    /// There are fewer bytes than the image says it has.
    #[error("the model is cut short")]
    Truncated,
    /// A bit has changed since the image was written.
    #[error("the model is damaged: its checksum is wrong")]
    Checksum,
    /// The bytes do not start on a multiple of 4. See [`Aligned`].
    #[error("the model's bytes are not aligned")]
    Misaligned,
    /// The parts of the model do not agree with each other.
    #[error("the model's parts do not fit together")]
    Inconsistent,
    /// The model has more ids than [`Index`](crate::Index) can number on this target.
    #[error("the model has too many users or items for this target")]
    TooLarge,
    /// The model holds a NaN or an infinity.
    #[error("the model holds a value that is not a number")]
    NotFinite,
}

/// A 64-bit length in two halves, so that an image needs no more than 4-byte alignment.
type Length = [u32; 2];

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u32,
    algorithm: u32,
    length: Length,
    rank: u32,
    offset: f32,
    min: f32,
    max: f32,
    mean: f32,
    deviation: f32,
}

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
struct SectionHeader {
    tag: [u8; 4],
    reserved: u32,
    length: Length,
}

mod tag {
    pub(super) const USER_BIASES: [u8; 4] = *b"UBIA";
    pub(super) const USER_FACTORS: [u8; 4] = *b"UFAC";
    pub(super) const ITEM_BIASES: [u8; 4] = *b"IBIA";
    pub(super) const ITEM_FACTORS: [u8; 4] = *b"IFAC";
    pub(super) const INT8_SCALES: [u8; 4] = *b"QSCL";
    pub(super) const INT8_BIASES: [u8; 4] = *b"QBIA";
    pub(super) const INT8_FACTORS: [u8; 4] = *b"QFAC";
    pub(super) const ORDER_UNITS: [u8; 4] = *b"SUNI";
    pub(super) const ORDER_BLOCKS: [u8; 4] = *b"SBLK";
    pub(super) const ORDER_ENTRIES: [u8; 4] = *b"SENT";
    pub(super) const ITEM_NOISE: [u8; 4] = *b"INOI";
    pub(super) const LIST_GRAPH: [u8; 4] = *b"GLST";
    pub(super) const SIMILAR_GRAPH: [u8; 4] = *b"GSIM";
    pub(super) const PRIOR: [u8; 4] = *b"PRIO";
    pub(super) const FAVOURITES: [u8; 4] = *b"FAVS";
    pub(super) const NEAREST: [u8; 4] = *b"NEAR";
    pub(super) const PLACEMENT: [u8; 4] = *b"PLAC";
    pub(super) const ATTRIBUTE_NAME_ENDS: [u8; 4] = *b"ANEN";
    pub(super) const ATTRIBUTE_NAMES: [u8; 4] = *b"ANAM";
    pub(super) const ITEM_NUMBERS: [u8; 4] = *b"INUM";
    pub(super) const ITEM_COUNTS: [u8; 4] = *b"ICNT";
    pub(super) const RATED_ENDS: [u8; 4] = *b"REND";
    pub(super) const RATED_NARROW: [u8; 4] = *b"RI16";
    pub(super) const RATED_WIDE: [u8; 4] = *b"RI32";
    pub(super) const BY_USER_ENDS: [u8; 4] = *b"UEND";
    pub(super) const BY_USER: [u8; 4] = *b"UROW";
    pub(super) const BY_ITEM_ENDS: [u8; 4] = *b"IEND";
    pub(super) const BY_ITEM: [u8; 4] = *b"IROW";
    pub(super) const USER_NAME_ENDS: [u8; 4] = *b"UNEN";
    pub(super) const USER_NAMES: [u8; 4] = *b"UNAM";
    pub(super) const ITEM_NAME_ENDS: [u8; 4] = *b"INEN";
    pub(super) const ITEM_NAMES: [u8; 4] = *b"INAM";
    pub(super) const TITLE_ENDS: [u8; 4] = *b"TEND";
    pub(super) const TITLES: [u8; 4] = *b"TITL";
}

/// A chip checks one image once, and would rather keep the flash that tables take.
#[cfg(not(target_os = "none"))]
type CrcTable = crc::Table<16>;
#[cfg(target_os = "none")]
type CrcTable = crc::NoTable;

pub(crate) static CRC: crc::Crc<u32, CrcTable> =
    crc::Crc::<u32, CrcTable>::new(&crc::CRC_32_ISO_HDLC);

/// The checks that a model passes both before it is written and after it is read.
fn check(model: &crate::Model<'_>) -> Result<(), ImageError> {
    let (predictor, int8) = (&model.predictor, &model.int8);
    let (users, items, scale) = (&predictor.users, &predictor.items, &predictor.scale);
    // A product can wrap only with a rank or a number of rows that is refused as well.
    let fits = |rows: usize, row_len: usize, len: usize| rows.wrapping_mul(row_len) == len;
    let int8_fits = int8.count() == 0
        || (int8.scales.len() == predictor.rank.wrapping_add(1)
            && model.order.entries.len() == int8.count()
            && fits(int8.count(), int8.quads_in_row(), int8.quads.len()));
    if !(int8_fits
        && predictor.rank <= crate::Model::MAX_RANK
        && [users, items]
            .iter()
            .all(|side| fits(side.biases.len(), predictor.rank, side.factors.len())))
    {
        return Err(ImageError::Inconsistent);
    }

    // By bits and with no early exit: quick with SIMD, and free of software floats without an FPU.
    let finite = |all, value: &f32| all & (value.to_bits() & 0x7F80_0000 != 0x7F80_0000);
    let header = [scale.min, scale.max, scale.mean, scale.deviation, predictor.offset];
    let floats = [
        &header,
        users.biases,
        users.factors,
        items.biases,
        items.factors,
        int8.scales,
        model.order.units,
        model.prior.values,
        model.item_noise,
        model.placement.rows,
    ];
    let ratings = [model.by_user.entries, model.by_item.entries, model.favourites];
    if !floats.iter().all(|values| values.iter().fold(true, finite))
        || !ratings
            .iter()
            .all(|entries| entries.iter().map(|entry| &entry.value).fold(true, finite))
    {
        return Err(ImageError::NotFinite);
    }
    let people = users.biases.len().max(model.rated.ends.len()).max(model.by_user.row_count());
    if people.max(model.item_count()) > crate::Index::MAX as usize {
        return Err(ImageError::TooLarge);
    }
    Ok(())
}
