//! The simulator, run as its users run it.

mod bad_input;
mod commands;
mod emulator;
mod export;
mod files;
mod layouts;
mod manual;
mod pca;
mod public_data;
mod support;
