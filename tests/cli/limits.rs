//! Past a limit, or out of memory or disk, the answer is a message, and no file is left half written.

#![cfg(target_os = "linux")]

use std::process::Command;

use crate::support::{Folder, RATINGS, generated};

/// The status and standard error of a shell script, in which `$0` is the simulator.
fn in_shell(folder: &Folder, script: &str) -> (Option<i32>, String) {
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_picorec")]).current_dir(folder.path(""));
    let output = shell.output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[track_caller]
fn assert_refused(folder: &Folder, script: &str, words: &str) {
    let (status, stderr) = in_shell(folder, &format!("ulimit -v 400000; ulimit -t 20; {script}"));
    assert!(status == Some(1) && stderr.contains(words), "{script}: {status:?}, {stderr}");
}

#[test]
fn what_is_past_a_limit_is_refused_in_little_memory() {
    let folder = Folder::trained(RATINGS, "");
    for (script, words) in [
        ("$0 train /dev/zero -o new", "not a text table"),
        ("tr '\\0' x </dev/zero | $0 train - -o new", "over 16 MiB"),
        ("(echo a,b; tr '\\0' , </dev/zero | head -c 3000000) | $0 pca -", "over 1048576 cells"),
        ("tr '\\0' x </dev/zero | $0 recommend model --history -", "over 16 MiB"),
        ("cp ratings.csv huge; truncate -s 65G huge; $0 train huge -o new", "limit of 64 GiB"),
        ("echo Person >huge; truncate -s 65G huge; $0 inspect huge", "not a picorec model"),
        ("$0 inspect /dev/zero", "not a picorec model"),
    ] {
        assert_refused(&folder, script, words);
    }
    assert!(!folder.path("new").exists());
}

#[test]
fn running_out_of_memory_is_an_error() {
    let folder = Folder::new();
    let rows = (0..40_000).map(|id| format!("{id},{id},{}\n", id % 5));
    folder.write("r.csv", rows.collect::<String>());
    assert_refused(&folder, "$0 pca r.csv --of users --components 9999", "out of memory");
    let few = "$0 pca few.csv --of users --components 4000000000";
    let folder = folder.write("few.csv", generated(9, 20, |liking| liking));
    assert_eq!(in_shell(folder, &format!("ulimit -v 400000; {few}")).0, Some(0));
}

#[test]
fn threads_that_cannot_start_are_done_without() {
    let folder = Folder::trained(&generated(200, 50, |liking| liking), "");
    let script = "ulimit -v 400000; RUST_MIN_STACK=1000000000 $0 train ratings.csv -o again";
    assert_eq!(in_shell(&folder, script).0, Some(0));
    assert!(folder.read("again") == folder.read("model"));
}

#[test]
fn a_full_disk_or_a_signal_in_mid_write_leaves_the_old_file_and_no_other() {
    let folder = Folder::trained(&generated(200, 50, |liking| liking), "");
    folder.write("old", "old");
    for command in [
        "train ratings.csv -o old",
        "export model -o old --all-users",
        "report ratings.csv -o old",
        "pca ratings.csv --of users --scores old",
        "device model --flash new",
    ] {
        // Past this size a write kills the process or, with the signal ignored, fails.
        let script = format!("ulimit -f 4; exec $0 {command} >/dev/null");
        assert_eq!(in_shell(&folder, &script).0, None);
        assert_refused(&folder, &format!("trap '' XFSZ; {script}"), "cannot write");
        assert_eq!(folder.read("old"), b"old");
        assert_eq!(folder.path("").read_dir().unwrap().count(), 3, "{command}");
    }
    for command in
        ["demo", "recommend model --all", "completions bash", "pca ratings.csv --of items"]
    {
        assert_refused(&folder, &format!("$0 {command} >/dev/full"), "No space left");
    }
}
