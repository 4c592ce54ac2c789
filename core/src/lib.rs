//! Recommendations and PCA for microcontrollers. There is no `std`, no allocator and no panic, and
//! every target computes the same bits.
//!
//! ```
//! use picorec::{FixedFactors, FixedRatings, Rating, Sgd, UserId};
//!
//! let mut ratings = FixedRatings::<64>::new();
//! for (user, item, stars) in [(0, 0, 5.0), (0, 1, 1.0), (1, 0, 5.0), (1, 2, 5.0), (1, 3, 1.0)] {
//!     ratings.insert(Rating::new(user, item, stars))?;
//! }
//! let mut model = FixedFactors::<8, 16, 4>::new(); // users, items, rank
//! model.fit(&mut ratings.unordered(), &Sgd::default(), &mut picorec::seeded(1))?;
//! assert_eq!(model.recommend::<3>(UserId(0), &ratings)[0].id.index(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The caller owns all memory. Each layer uses only those above it:
//!
//! | Module | Holds |
//! |---|---|
//! | [`ratings`] | Sparse ratings, fixed-capacity or borrowed |
//! | [`rank`] | Top-N selection, rules, and measures of a list |
//! | [`exposure`] | Weights from the chance that an item was shown |
//! | [`neighbours`] | Similarities between people or items, and predictions from them |
//! | [`pca`] | Principal components of a table, a stream or ratings |
//! | [`factors`] | Matrix factorization and its trainers |
//! | [`model`] | A trained model of any algorithm, in f32 or int8, ready to serve |
//! | [`image`] | The stored model, read in place |
//! | [`profile`] | Histories that grow on the device, in RAM and in flash |
//! | [`tour`] | A worked example of it all |
//!
//! # Features
//!
//! - `runtime-simd` picks the widest SIMD instructions at run time. It needs `std`.
//! - `defmt` derives `defmt::Format` for ids, predictions and errors.

#![no_std]
#![deny(missing_docs)]

pub mod exposure;
pub mod factors;
pub mod image;
pub mod model;
pub mod neighbours;
pub mod pca;
pub mod profile;
pub mod rank;
pub mod ratings;
pub mod tour;

mod arena;
mod heap;
mod ids;
mod kernel;
mod prediction;
mod random;
mod slices;
mod workers;

/// Off for bare metal, where some shortcuts would cost more flash than they are worth.
const IS_HOST: bool = cfg!(not(target_os = "none"));

pub use factors::{FixedFactors, Sgd};
pub use ids::{Index, ItemId, UserId};
#[cfg(feature = "runtime-simd")]
pub use kernel::use_scalar_code;
pub use model::Model;
pub use prediction::{Errors, Prediction, Source};
pub use random::{draw, seeded};
pub use ratings::{FixedRatings, Rating, Ratings};
pub use workers::{OneThread, Workers};
