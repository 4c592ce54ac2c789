//! The commands that the manual shows.

use crate::support::{Folder, generated};

pub const COFFEE: &str = include_str!("../../docs/coffee-machine.md");
pub const SALES: &str = "datetime,card,money,coffee_name
2024/3/1 10:15,A1,38.7,Latte
2024/3/1 12:19,B2,38.7,Hot Chocolate
2024/3/2 9:30,A1,28.9,Americano
";

/// The lines of a page that are commands of the simulator, less its name.
pub fn commands(page: &str) -> Vec<&str> {
    page.lines().filter_map(|line| line.strip_prefix("picorec ")).collect()
}

#[test]
fn every_picorec_command_in_the_manual_runs() {
    let pages = [
        include_str!("../../README.md"),
        include_str!("../../docs/commands.md"),
        include_str!("../../docs/boards.md"),
        include_str!("../../docs/lists.md"),
        COFFEE,
    ];
    let folder = Folder::new();
    folder.write("ratings.csv", generated(30, 20, |liking| 1.0 + 4.0 * liking));
    folder.write("movies.csv", "movieId,title,genres\n1,One,Drama\n2,Two,Drama\n");
    folder.write("sales.csv", SALES);
    for page in pages {
        assert!(!commands(page).is_empty());
        for command in commands(page) {
            assert!(!folder.run(command, 0).concat().is_empty(), "{command}");
        }
    }
}
