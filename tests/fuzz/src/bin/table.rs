//! No text crashes or hangs a command that reads it.

#![no_main]

use picorec_fuzz::run_on;

const COMMANDS: [&str; 16] = [
    "train FILE -o /dev/null --algo baseline",
    "train FILE -o /dev/null --epochs 1",
    "train FILE -o /dev/null --algo popular --layout grid",
    "train FILE -o /dev/null --algo popular --layout matrix --decimal comma",
    "train FILE -o /dev/null --algo popular --encoding cp949 --missing 0",
    "train FILE -o /dev/null --epochs 1 --ips 4",
    "train --items FILE -o /dev/null --rank 2",
    "eval FILE --algo baseline --by-time",
    "report FILE -o /dev/null --epochs 1 --rank 2",
    "pca FILE --components 2 --scores /dev/zero --report /dev/null",
    "replay FILE",
    "predict model FILE",
    "recommend model --history FILE",
    "recommend model --user 1 --items FILE",
    "recommend model --user 1 --allow FILE",
    "import --item-factors FILE -o /dev/null",
];

// The first byte chooses the command, and the rest is the file.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some((&choice, file)) = bytes.split_first() {
        run_on(file, COMMANDS[usize::from(choice) % COMMANDS.len()]);
    }
});
