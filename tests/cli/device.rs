//! The console, on a flash file.

use crate::support::Folder;

const DRINKS: &str = "user,item\na,Latte\na,Hot Chocolate\nb,Latte\nb,Tea @ 5\nc,\u{1b}[2JMocha\n";
const DEVICE: &str = "device model --flash flash";

#[test]
fn what_was_taught_is_there_in_the_next_run_until_it_is_erased() {
    let folder = Folder::trained(DRINKS, "");
    let untaught = folder.typed(DEVICE, "list 1 4\nshow 1");
    assert!(
        untaught.contains("1. Latte")
            && untaught.contains("?[2JMocha")
            && !untaught.contains('\u{1b}'),
        "{untaught}"
    );
    let taught = folder.typed(DEVICE, "\u{feff}CHOOSE 1 Hot Chocolate @08:00\r\n\r\n# a note\r\nchoose 1 Tea @ 5\r\nskip 1 Lattx\x08e\r\nchoose 1  Hot Chocolate\r\n");
    assert_eq!(taught, "picorec is ready: type help\nok\nok\nok\nok\n");
    let answers = folder.typed(DEVICE, "list 1 1\nshow 1\nrepeats never\nlist 1");
    for line in [
        "\n1. Hot Chocolate 0.",
        "\nTea @ 5 weight 0.98",
        "\nLatte weight -0.5000\n",
        "\n1. ?[2JMocha",
    ] {
        assert!(answers.contains(line), "{line} in {answers}");
    }
    folder.typed(DEVICE, "erase 1");
    assert_eq!(folder.typed(DEVICE, "list 1 4\nshow 1"), untaught);
}

#[test]
fn a_bad_line_gets_one_error_and_changes_nothing() {
    let folder = Folder::trained(DRINKS, "");
    let long = format!("choose 1 Latte{}", " ".repeat(5000));
    let lines = [
        "brew 1",
        "choose",
        "choose x Latte",
        "choose 8 Latte",
        "choose 1",
        "choose 1 latte",
        "choose 1 Latte @25:00",
        "choose 1 Latte @99999999999",
        "rate 1 Latte",
        "rate 1 Latte 6",
        "rate 1 Latte NaN",
        "list 1 0",
        "list 1 21",
        "erase 1 2",
        "repeats visits 256",
        "reset now",
        "\0\u{ff}",
        &long,
    ];
    let answers = folder.typed(DEVICE, lines.join("\n") + "\nshow 1\n");
    let answers = Vec::from_iter(answers.lines().skip(1));
    assert!(
        answers[..lines.len()].iter().all(|line| line.starts_with("error: "))
            && answers[lines.len()..] == ["ok"],
        "{answers:?}"
    );
    assert!(folder.read("flash").iter().all(|&byte| byte == 0xFF));
}

#[test]
fn a_retrained_model_keeps_the_profiles() {
    let folder = Folder::trained(DRINKS, "");
    folder.typed(DEVICE, "choose 0 Tea @ 5\nchoose 0 Hot Chocolate\n");
    folder
        .write("new.csv", "user,item\na,Americano\nb,Americano\nb,Tea @ 5\n")
        .ok("train new.csv -o model");
    let answers = folder.typed(DEVICE, "list 0 1\nshow 0");
    assert!(
        answers.contains("1. Tea @ 5")
            && answers.contains("(an item that this model lacks) weight 1.0"),
        "{answers}"
    );
}

#[test]
fn damage_is_reported_and_other_files_are_left_alone() {
    let folder = Folder::trained(DRINKS, "");
    folder.typed(DEVICE, "choose 0 Latte\nchoose 0 Latte\n");
    let flash = folder.read("flash");
    for (bits, words) in [(1, "was put right"), (3, "is damaged")] {
        folder.write("flash", [&[flash[0] ^ bits], &flash[1..]].concat());
        assert!(folder.typed(DEVICE, "").contains(words));
    }
    folder.write("notes", "x".repeat(16 << 10));
    for (name, words) in [
        ("ratings.csv", "not a picorec flash"),
        ("notes", "not a picorec flash"),
        ("model", "also an input"),
    ] {
        let before = folder.read(name);
        folder.says(&format!("device model --flash {name}"), 1, &[words]);
        assert!(folder.read(name) == before);
    }
    Folder::trained(DRINKS, "--algo item-knn").says(DEVICE, 1, &["not neighbours"]);
}

/// `fixtures/version-1` holds an image and a journal as the first release wrote them.
#[test]
fn the_first_formats_still_open_whole() {
    let folder = Folder::with_fixtures();
    let answers = folder
        .typed("device version-1/image.bin --flash version-1/journal.bin", "show 0\nshow 7\n");
    assert_eq!(answers, String::from_utf8(folder.read("version-1/shown.txt")).unwrap());
    assert_eq!(folder.json("recommend version-1/image.bin --user Ada")[0]["item"], "Vault 9");
}
