//! Everything that leaves the program: results, notes and files.

pub mod canvas;
pub mod file;
pub mod report;
pub mod terminal;
