fn main() {
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg=-Tlink.x");
    // `run` builds CMSIS-DSP and peer.c into this archive.
    println!("cargo::rerun-if-env-changed=PICOREC_PEER");
    if let Ok(archive) = std::env::var("PICOREC_PEER") {
        println!("cargo::rerun-if-changed={archive}");
        println!("cargo::rustc-link-arg={archive}");
    }
}
