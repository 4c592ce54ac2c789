//! Serves the model that `PICOREC_MODEL` named at build time or, with none, runs the tour.

#![no_std]
#![no_main]

mod runtime;
mod serve;
mod tour;

use defmt::println;

/// What the build script found.
mod model {
    use picorec::image::Aligned;

    include!(concat!(env!("OUT_DIR"), "/model.rs"));

    pub static IMAGE: &Aligned<[u8]> =
        &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/model.bin")));
}

/// Returns whether all went well.
fn run() -> bool {
    println!("picorec on the {=str}", env!("PICOREC_BOARD"));
    if model::GIVEN {
        // Hidden from the compiler, so that it is the bytes in flash that are checked.
        let outcome = serve::run(core::hint::black_box(&model::IMAGE.0));
        outcome.inspect_err(|error| println!("error: the model cannot be used: {}", error)).is_ok()
    } else {
        tour::run().inspect_err(|error| println!("error: the tour failed: {}", error)).is_ok()
    }
}
