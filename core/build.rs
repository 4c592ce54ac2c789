fn main() {
    // `cfg(target_feature)` is not stable for Arm, but the target's name says as much.
    let target = std::env::var("TARGET").unwrap_or_default();
    let has_fpu = target.starts_with("thumbv") && target.ends_with("-none-eabihf");
    for (name, holds) in [
        ("arm_m0", target.starts_with("thumbv6m")),
        ("arm_dsp", target.starts_with("thumbv7em")),
        ("arm_fpu", has_fpu),
    ] {
        println!("cargo::rustc-check-cfg=cfg({name})");
        if holds {
            println!("cargo::rustc-cfg={name}");
        }
    }
    println!("cargo::rerun-if-changed=build.rs");
}
