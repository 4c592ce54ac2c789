//! The simulator, run as its users run it.

mod bad_input;
mod cold_start;
mod commands;
mod emulator;
mod evaluation;
mod events;
mod export;
mod files;
mod import;
mod layouts;
mod manual;
mod pca;
mod public_cold_start;
mod public_data;
mod support;
