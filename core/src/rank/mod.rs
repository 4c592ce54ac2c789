//! Top-N selection, the rules that it obeys, and measures of a list.

mod quality;
mod rules;
mod top;

pub use quality::ListQuality;
pub use rules::{ItemSet, Rules};
pub(crate) use rules::{Sieve, Without};
pub use top::{Scored, Top};
pub(crate) use top::{key, owned, score_of};
