//! Ids of people and items.

/// The integer behind an id: `u16` on bare metal, `u32` elsewhere.
#[cfg(target_os = "none")]
pub type Index = u16;
/// The integer behind an id: `u16` on bare metal, `u32` elsewhere.
#[cfg(not(target_os = "none"))]
pub type Index = u32;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        pub struct $name(pub Index);

        impl $name {
            /// An id that no model has met.
            pub const UNKNOWN: Self = Self(Index::MAX);

            /// The id as a position in a table.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }

            #[inline]
            pub(crate) const fn at(index: usize) -> Self {
                Self(index as Index)
            }
        }
    };
}

id! {
    /// A person, numbered from 0.
    UserId
}

id! {
    /// Something to recommend, numbered from 0.
    ItemId
}
