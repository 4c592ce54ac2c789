//! The commands that the manual shows.

use crate::support::{Folder, generated};

pub const COFFEE: &str = include_str!("../../docs/coffee-machine.md");
const RUST: &str = include_str!("../../docs/rust.md");
pub const SALES: &str = "datetime,card,money,coffee_name
2024/3/1 10:15,A1,38.7,Latte
2024/3/1 12:19,B2,38.7,Hot Chocolate
2024/3/2 9:30,A1,28.9,Americano
";

/// The lines of a page that are commands of the simulator, less its name.
pub fn commands(page: &str) -> Vec<&str> {
    let lines = page.lines().filter_map(|line| line.strip_prefix("picorec "));
    lines.filter(|line| !line.starts_with('=')).collect()
}

#[test]
fn every_picorec_command_in_the_manual_runs() {
    let pages = [
        include_str!("../../README.md"),
        include_str!("../../docs/commands.md"),
        include_str!("../../docs/boards.md"),
        include_str!("../../docs/lists.md"),
        include_str!("../../docs/reports.md"),
        RUST,
        COFFEE,
    ];
    let folder = Folder::new();
    folder.write("ratings.csv", generated(30, 20, |liking| 1.0 + 4.0 * liking));
    folder.write("movies.csv", "movieId,title,genres\n1,One,Drama\n2,Two,Drama\n");
    folder.write("sales.csv", SALES);
    folder.write("table.csv", "x,y,kind\n1,2,0\n2,5,0\n4,4,1\n");
    for page in pages {
        assert!(!commands(page).is_empty());
        for command in commands(page) {
            assert!(!folder.run(command, 0).concat().is_empty(), "{command}");
        }
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs QEMU, the bare-metal Rust targets and the registry"]
fn the_new_firmware_crate_lists_what_the_simulated_device_does() {
    let folder = Folder::new();
    folder.write("ratings.csv", generated(30, 20, |liking| 1.0 + 4.0 * liking));
    commands(RUST).into_iter().for_each(|command| _ = folder.ok(command));
    let listed = folder.typed("device model.bin --flash flash", "choose 0 2\nlist 0\n");
    let expected = listed.lines().filter_map(|line| line.split_once(". ")?.1.split_once(' '));
    let expected: String =
        expected.map(|(item, score)| format!("item number {item} scores {score}\n")).collect();

    // Each file's first line is a comment that names it.
    for block in RUST.split("```").skip(1).step_by(2).filter(|block| !block.starts_with("sh")) {
        let (_language, text) = block.split_once('\n').unwrap();
        let path = folder.path("suggest").join(text.split_whitespace().nth(1).unwrap());
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder.write("suggest/model.bin", folder.read("model.bin"));
    let checkout = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
    std::os::unix::fs::symlink(checkout, folder.path("picorec")).unwrap();
    let mut cargo = std::process::Command::new(env!("CARGO"));
    let output =
        cargo.args(["run", "--release"]).current_dir(folder.path("suggest")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(
        (String::from_utf8(output.stdout).unwrap(), expected.lines().count()),
        (expected.clone(), 3)
    );
}
