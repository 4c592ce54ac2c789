//! The simulator, run as its users run it.

mod bad_input;
mod cold_start;
mod commands;
mod device;
mod emulator;
mod evaluation;
mod events;
mod export;
mod files;
mod from_c;
mod import;
mod layouts;
mod limits;
mod lists;
mod manual;
mod pca;
mod public_cold_start;
mod public_data;
mod replay;
mod shapes;
mod support;
