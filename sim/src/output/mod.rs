//! Everything that leaves the program: results, notes and files.

pub mod c_source;
pub mod canvas;
pub mod file;
pub mod results;
pub mod terminal;
