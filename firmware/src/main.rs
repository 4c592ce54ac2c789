//! Serves the model that `PICOREC_MODEL` named at build time or, with none, runs the tour. With the
//! `console` feature, it learns profiles over that model.

#![no_std]
#![no_main]

#[cfg(feature = "console")]
mod console;
#[cfg(feature = "console")]
mod nordic;
mod runtime;
#[cfg(not(feature = "console"))]
mod serve;
#[cfg(not(feature = "console"))]
mod tour;

/// What the build script found.
mod model {
    use picorec::image::Aligned;

    include!(concat!(env!("OUT_DIR"), "/model.rs"));

    pub static IMAGE: &Aligned<[u8]> =
        &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/model.bin")));
}

#[cfg(feature = "console")]
fn run() -> bool {
    console::run(core::hint::black_box(&model::IMAGE.0))
}

/// Returns whether all went well.
#[cfg(not(feature = "console"))]
fn run() -> bool {
    use defmt::println;

    println!("picorec on the {=str}", env!("PICOREC_BOARD"));
    if model::GIVEN {
        // Hidden from the compiler, so that it is the bytes in flash that are checked.
        let outcome = serve::run(core::hint::black_box(&model::IMAGE.0));
        outcome.inspect_err(|error| println!("error: the model cannot be used: {}", error)).is_ok()
    } else {
        tour::run().inspect_err(|error| println!("error: the tour failed: {}", error)).is_ok()
    }
}
