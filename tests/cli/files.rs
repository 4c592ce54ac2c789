//! Output files are replaced whole, and never at the cost of an input.

use std::process::Stdio;

use crate::support::{Folder, RATINGS, generated};

#[test]
fn an_input_is_never_overwritten() {
    let folder = Folder::new();
    folder.write("r.csv", RATINGS).says("train r.csv -o ./r.csv", 1, &["also an input"]);
    folder.says("pca r.csv --of users --scores r.csv", 1, &["also an input"]);
    assert_eq!(folder.read("r.csv"), RATINGS.as_bytes());
    folder.says("train r.csv -o absent/model", 1, &["folder does not exist"]);
}

#[cfg(unix)]
#[test]
fn a_model_is_replaced_in_one_step_and_keeps_its_link_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::trained(RATINGS, "");
    let old = folder.read("model");
    std::fs::hard_link(folder.path("model"), folder.path("held")).unwrap();
    std::fs::set_permissions(folder.path("model"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("model", folder.path("link")).unwrap();
    folder.ok("train ratings.csv -o link --algo baseline");

    assert!(folder.read("held") == old, "the old file was not written into");
    assert_eq!(folder.json("inspect model")["algo"], "baseline");
    assert_eq!(folder.path("model").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(folder.path("").read_dir().unwrap().count(), 4, "no temporary file is left");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::trained(&generated(600, 100, |liking| liking), "--algo baseline");
    for format in ["table", "csv", "json"] {
        let mut command = folder.command(&format!("recommend model --all -n 60 --format {format}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
fn a_report_with_no_output_named_replaces_only_an_earlier_report() {
    let folder = Folder::new();
    folder.ok("report");
    folder.ok("report");
    folder.write("report.html", "the quarter's sales").says("report", 1, &["-o"]);
    assert_eq!(folder.read("report.html"), b"the quarter's sales");
}
