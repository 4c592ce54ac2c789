//! Top-N selection, and measures of a list.

mod quality;
mod top;

pub use quality::ListQuality;
pub use top::{Scored, Top};
pub(crate) use top::{key, owned};
