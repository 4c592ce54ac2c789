//! The commands that the manual shows.

use crate::support::{Folder, generated};

#[test]
fn every_picorec_command_in_the_manual_runs() {
    let pages = [
        include_str!("../../README.md"),
        include_str!("../../docs/commands.md"),
        include_str!("../../docs/boards.md"),
    ];
    let folder = Folder::new();
    folder.write("ratings.csv", generated(30, 20, |liking| 1.0 + 4.0 * liking));
    folder.write("movies.csv", "movieId,title\n1,One\n2,Two\n");
    for page in pages {
        let commands: Vec<_> =
            page.lines().filter_map(|line| line.strip_prefix("picorec ")).collect();
        assert!(!commands.is_empty());
        for command in commands {
            assert!(!folder.ok(command).is_empty(), "{command}");
        }
    }
}
