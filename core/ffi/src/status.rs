use picorec::image::ImageError;
use picorec::pca::PcaError;
use picorec::profile::ProfileError;

/// What every function returns. On an error, what it was to write is unspecified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum Status {
    PicorecOk = 0,
    /// A pointer is null.
    PicorecNull = 1,
    /// A pointer is not aligned for its type. An image needs 4 bytes.
    PicorecMisaligned = 2,
    /// A buffer or the flash is too short.
    PicorecTooSmall = 3,
    /// The handle did not come from a successful open.
    PicorecNotOpen = 4,
    /// A value is out of its range, or is not a number.
    PicorecOutOfRange = 5,
    /// The image is not a model, is cut short or is damaged.
    PicorecBadImage = 6,
    /// The image or the journal is of a later format.
    PicorecNewerFormat = 7,
    /// The model is of neighbours, is too large for this target, or is not int8 where it must be.
    PicorecWrongModel = 8,
    PicorecNoSuchPerson = 9,
    PicorecNoSuchItem = 10,
    /// A flash function failed. An event may or may not be there after a restart.
    PicorecFlashFailed = 11,
    /// The flash was loaded, and some history was beyond repair. Everything goes on working.
    PicorecDamaged = 12,
    /// PCA needs two samples and then a fit.
    PicorecTooFewSamples = 13,
}

/// Runs the body of a function.
#[inline(always)]
pub(crate) fn status(body: impl FnOnce() -> Result<(), Status>) -> Status {
    body().err().unwrap_or(Status::PicorecOk)
}

impl From<ImageError> for Status {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::Misaligned => Self::PicorecMisaligned,
            ImageError::Version(_) => Self::PicorecNewerFormat,
            ImageError::TooLarge => Self::PicorecWrongModel,
            _ => Self::PicorecBadImage,
        }
    }
}

impl From<ProfileError> for Status {
    fn from(error: ProfileError) -> Self {
        match error {
            ProfileError::Capacity => Self::PicorecTooSmall,
            ProfileError::Model => Self::PicorecWrongModel,
            ProfileError::Person => Self::PicorecNoSuchPerson,
            ProfileError::Item => Self::PicorecNoSuchItem,
            ProfileError::Flash => Self::PicorecFlashFailed,
            ProfileError::Version => Self::PicorecNewerFormat,
            _ => Self::PicorecOutOfRange,
        }
    }
}

impl From<PcaError> for Status {
    fn from(error: PcaError) -> Self {
        match error {
            PcaError::TooFewSamples => Self::PicorecTooFewSamples,
            PcaError::Memory => Self::PicorecTooSmall,
            PcaError::Shape | PcaError::NotFinite => Self::PicorecOutOfRange,
        }
    }
}
