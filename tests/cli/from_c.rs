//! The C interface, built as its manual says, against what Rust prints.

use std::path::{Path, PathBuf};
use std::process::Command;

use picorec::pca::{Request, Stream, stream_memory};

use crate::support::{Folder, plays};

fn ffi(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../core/ffi").join(name)
}

#[track_caller]
fn run(folder: &Folder, line: &str) -> String {
    let mut words = line.split(' ').map(|word| {
        word.replace("FFI/", &ffi("").display().to_string())
            .replace("HERE/", &folder.path("").display().to_string())
    });
    let output = Command::new(words.next().unwrap())
        .args(words)
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{line}: {stdout}{stderr}");
    stdout
}

/// What the example does, through the console and the Rust interface.
fn expected(folder: &Folder) -> String {
    let at = |day: u32, hour: u32| (24 * day + hour) * 3600;
    let days = (0..10).map(|day| {
        format!(
            "choose 0 0 @{}\nchoose 0 1 @{}\nchoose 1 2 @{}\n",
            at(day, 7),
            at(day, 20),
            at(day, 21)
        )
    });
    let script = format!(
        "{}list 0 @{}\nlist 0 @{}\nlist 2 @{}",
        String::from_iter(days),
        at(10, 7),
        at(10, 20),
        at(10, 21)
    );
    let answers = folder.typed("device image --flash flash", script);
    let lists = answers.split_inclusive('\n').filter(|line| line.contains(". "));

    let (mut stream, mut memory, mut score) =
        (Stream::<3>::new(), [0.0; stream_memory(3, 1)], [0.0]);
    (0..100u8).for_each(|second| {
        stream.push(&[90 + second % 7, 9 + second % 7 * 2, second % 2].map(f32::from)).unwrap()
    });
    let (pca, sample) = (stream.fit(&Request::top(1), &mut memory).unwrap(), [93.0, 3.0, 0.0]);
    pca.project(&sample, &mut score);
    format!(
        "{}variance {:.7}, score {:.7}, error {:.7}\n",
        String::from_iter(lists),
        pca.eigenvalues()[0],
        score[0],
        pca.error(&sample, &score)
    )
}

#[test]
#[ignore = "needs CMake, gcc, arm-none-eabi-gcc, QEMU and the bare-metal Rust targets"]
fn the_example_prints_what_rust_prints_and_bad_calls_are_refused_on_the_host_and_in_qemu() {
    let folder = Folder::trained(&plays(90, 60), "--rank 8");
    folder.ok("export model -o image --int8 --c-source model.c");
    let expected = expected(&folder);
    let qemu = "qemu-system-arm -M mps2-an386 -display none -semihosting -kernel ";
    let arm_gcc = "arm-none-eabi-gcc -mthumb -mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard --specs=rdimon.specs -Wl,--section-start=.vectors=0 FFI/example/qemu-start.c";
    for (build, toolchain, gcc, target, runner) in [
        ("host", "", "gcc", "", "HERE/"),
        ("arm", " -DCMAKE_TOOLCHAIN_FILE=qemu.cmake", arm_gcc, "thumbv7em-none-eabihf", qemu),
    ] {
        run(&folder, &format!("cmake -S FFI/example -B {build} -DMODEL=HERE/model.c{toolchain}"));
        run(&folder, &format!("cmake --build {build}"));
        assert_eq!(run(&folder, &format!("{runner}{build}/coffee")), expected, "{build}");

        let library = format!("FFI/../../target/{target}/small/libpicorec_ffi.a");
        run(
            &folder,
            &format!(
                "{gcc} -Wall -Werror -IFFI/include -I. -DMODEL_SOURCE=\"model.c\" FFI/tests/refusals.c {library} -o refusals"
            ),
        );
        assert_eq!(run(&folder, &format!("{runner}refusals")), "0 failed\n");
    }
}
