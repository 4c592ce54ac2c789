/// Why an event was not taken, or a list was not made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ProfileError {
    /// The memory is too short, or the flash too small, for this size.
    #[error("{}", self.words())]
    Capacity,
    /// A neighbour model cannot fold a profile in.
    #[error("{}", self.words())]
    Model,
    /// There is no profile of this number.
    #[error("{}", self.words())]
    Person,
    /// The model has no such item.
    #[error("{}", self.words())]
    Item,
    /// A rating is off the scale, or not a number.
    #[error("{}", self.words())]
    Rating,
    /// The flash reported a failure. The event may or may not be there after a restart.
    #[error("{}", self.words())]
    Flash,
    /// The flash holds a journal of a later format, which has been left as it is.
    #[error("{}", self.words())]
    Version,
}

impl ProfileError {
    /// The message, for firmware that does without `core::fmt`.
    pub const fn words(self) -> &'static str {
        match self {
            Self::Capacity => "there is no room for these profiles",
            Self::Model => "profiles need a model with factors or biases, not neighbours",
            Self::Person => "there is no such person",
            Self::Item => "the model has no such item",
            Self::Rating => "the rating is off the scale",
            Self::Flash => "the flash failed",
            Self::Version => "the flash holds a journal of a later format",
        }
    }
}
