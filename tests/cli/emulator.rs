//! The firmware in QEMU, held against the simulator.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use picorec_sim::boards::{Board, FIRMWARE_FLASH, FIRMWARE_RAM};
use serde_json::Value;

use crate::commands::ALGOS;
use crate::manual::{COFFEE, SALES, commands};
use crate::support::{Folder, generated, plays};

const BOARDS: [Board; 3] = [Board::Stm32f405, Board::Microbit, Board::Hifive1];

/// All runs on a board build the same file, so the tests take turns.
fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn firmware() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../firmware")
}

/// Runs the documented command. Returns the status, and what was printed after the board's line.
fn run(board: Board, model: Option<&Path>, flags: &[&str]) -> (i32, String) {
    let words = if board == Board::Stm32f405 { "run --release".into() } else { board.name() };
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(words.split(' ')).args(flags).current_dir(firmware()).env_remove("CARGO_TARGET_DIR");
    let output = cargo.env("PICOREC_MODEL", model.unwrap_or(Path::new(""))).output().unwrap();

    let (printed, memory) = (String::from_utf8(output.stdout).unwrap(), board.memory());
    let (flash, ram) = (memory.flash >> 10, memory.ram >> 10);
    let greeting =
        format!("picorec on the {}, {flash} KiB of flash and {ram} KiB of RAM\n", board.name());
    let Some(rest) = printed.strip_prefix(&greeting) else {
        panic!("{printed}{}", String::from_utf8_lossy(&output.stderr));
    };
    (output.status.code().unwrap(), rest.into())
}

/// What the simulator answers, in the firmware's words.
fn expected(folder: &Folder, first_item: &str) -> Vec<String> {
    let lists =
        [folder.json("recommend image --user nobody"), folder.json("recommend image --all")];
    let rows: Vec<&Value> = lists.iter().flat_map(|list| list.as_array().unwrap()).collect();
    let people: Vec<_> = rows.chunk_by(|first, second| first["user"] == second["user"]).collect();
    let pairs: String =
        people.iter().map(|rows| format!("{},{first_item}\n", rows[0]["user"])).collect();
    let predictions =
        folder.write("pairs", format!("user,item\n{pairs}")).json("predict image pairs");
    let lines = people.iter().zip(predictions.as_array().unwrap()).flat_map(|(rows, predicted)| {
        let list = rows
            .iter()
            .map(|row| format!("  {}. item {} {}", row["rank"], row["item"], row["score"]));
        list.chain([format!(
            "  predicts {} for item {}",
            predicted["prediction"], predicted["item"]
        )])
    });
    lines.collect()
}

fn assert_serves_alike(board: Board, folder: &Folder, first_item: &str) {
    let (status, printed) = run(board, Some(&folder.path("image")), &[]);
    let answers: Vec<&str> = printed.lines().filter(|line| line.starts_with("  ")).collect();
    assert_eq!(
        (status, answers),
        (0, expected(folder, first_item).iter().map(String::as_str).collect())
    );
}

#[test]
#[ignore = "needs QEMU and the bare-metal Rust targets"]
fn every_emulated_board_ends_the_tour_with_the_simulators_digest() {
    let _turn = turn();
    let page = Folder::new().ok("demo");
    for board in BOARDS {
        let (status, printed) = run(board, None, &[]);
        assert_eq!((status, printed.lines().last()), (0, page.lines().last()), "{board:?}");
    }
}

#[test]
#[ignore = "needs QEMU, the bare-metal Rust targets and the public data in PICOREC_DATA"]
fn every_emulated_board_serves_movielens_as_the_simulator_does() {
    let _turn = turn();
    let folder = Folder::new();
    folder.ok("train DATA/ml-100k/u.data -o model --rank 16");
    let sample = Vec::from_iter((1..943).step_by(4).map(|user| user.to_string())).join(",");
    for board in BOARDS {
        let people = if board == Board::Microbit {
            format!("--users {sample}")
        } else {
            "--all-users".into()
        };
        for flags in [format!("--int8 {people}"), "--users 1,405,943".into()] {
            folder.ok(&format!("export model -o image --board {} {flags}", board.name()));
            assert_serves_alike(board, &folder, "1");
        }
    }
}

#[test]
#[ignore = "needs QEMU and the bare-metal Rust targets"]
fn other_algorithms_and_ranks_are_served_alike() {
    let _turn = turn();
    let ratings = generated(30, 70, |liking| 1.0 + 4.0 * liking).replace(",1,", ",one,");
    let ranks = ["sgd --rank 3", "sgd --rank 128"];
    for (algo, board) in ALGOS
        .iter()
        .zip(BOARDS.iter().cycle())
        .chain(ranks.iter().flat_map(|rank| BOARDS[..2].iter().map(move |board| (rank, board))))
    {
        let folder = Folder::trained(&ratings, &format!("--algo {algo}"));
        folder.ok("export model -o image --int8 --all-users");
        assert_serves_alike(*board, &folder, "0");
    }
}

#[test]
#[ignore = "needs QEMU and the bare-metal Rust targets"]
fn a_damaged_image_prints_an_error_and_is_no_fault() {
    let _turn = turn();
    let folder = Folder::trained(&generated(30, 70, |liking| liking), "");
    folder.ok("export model -o image --int8");
    let image = folder.read("image");
    let changed = |at: usize| [&image[..at], &[image[at] ^ 2], &image[at + 1..]].concat();
    let faults = [
        (image[..500].to_vec(), "Truncated"),
        (changed(500), "Checksum"),
        (changed(8), "Version(3)"),
        (vec![], "NotAModel"),
    ];
    for ((bytes, error), board) in faults.into_iter().zip(BOARDS.into_iter().cycle()) {
        let outcome = run(board, Some(&folder.write(error, bytes).path(error)), &[]);
        assert_eq!(outcome, (1, format!("error: the model cannot be used: {error}\n")));
    }
}

#[test]
#[ignore = "needs QEMU and the bare-metal Rust targets"]
fn the_microbits_console_keeps_its_lessons_through_a_reset_and_answers_as_the_simulator_does() {
    let _turn = turn();
    // Enough events to fill each half of the flash, and lines that are wrong.
    let lessons =
        (0..1100).map(|step| match (step % 8, step * step % 41, 1_700_000_000 + step * 2000) {
            (person, item, _) if step % 7 == 0 => format!("skip {person} {item}\n"),
            (person, item, time) if step % 5 == 0 => format!("rate {person} {item} 3,5 @{time}\n"),
            (person, item, time) => format!("choose {person} {item} @{time}\n"),
        });
    let questions = "list 1 5 @07:30\nshow 2\nlist 7\n";
    let script = format!(
        "{}erase 7\nchoose 9 1\n{}\n{questions}reset\n{questions}quit\n",
        String::from_iter(lessons),
        "x".repeat(999)
    );
    for (ratings, flags) in
        [(plays(90, 60), "--int8"), (generated(60, 60, |liking| 1.0 + 4.0 * liking), "")]
    {
        let folder = Folder::trained(&ratings, "--rank 8");
        folder.ok(&format!("export model -o image --board microbit {flags}"));
        let expected = folder.typed("device image --flash flash", &script);
        let [before, after] =
            [expected.rsplit_once("160 bytes\n"), expected.rsplit_once("type help\n")]
                .map(|parts| parts.unwrap().1);
        assert!(after.lines().count() > 20 && before.starts_with(after), "{before}");

        assert_eq!(on_the_console(&folder, "image"), expected);
    }
}

/// What the emulated micro:bit answers to what was last typed in the folder.
fn on_the_console(folder: &Folder, image: &str) -> String {
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .arg("console")
        .current_dir(firmware())
        .env_remove("CARGO_TARGET_DIR")
        .env("PICOREC_MODEL", folder.path(image));
    let output = cargo.stdin(std::fs::File::open(folder.path("typed")).unwrap()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs QEMU and the bare-metal Rust targets"]
fn the_coffee_machines_page_ends_on_a_board_that_answers_by_the_time_of_day() {
    let (_turn, folder) = (turn(), Folder::new());
    folder.write("sales.csv", SALES);
    commands(COFFEE).iter().for_each(|command| _ = folder.ok(command));
    let script = COFFEE.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    let expected = folder.typed("device coffee.bin --flash coffee.flash", script);
    assert!(expected.contains("1. Latte") && !expected.contains("error"), "{expected}");
    assert_eq!(on_the_console(&folder, "coffee.bin"), expected);
}

#[test]
#[ignore = "needs QEMU, the bare-metal Rust targets and arm-none-eabi-size"]
fn the_firmware_stays_within_what_export_allows_for_it() {
    let _turn = turn();
    let folder = Folder::trained(&generated(30, 70, |liking| liking), "");
    folder.ok("export model -o image --all-users");
    let (_, printed) =
        run(Board::Microbit, Some(&folder.path("image")), &["--features=measure-stack"]);
    let program = firmware().join("target/thumbv6m-none-eabi/release/picorec-firmware");
    let sizes = Command::new("arm-none-eabi-size").arg(program).output().unwrap().stdout;
    let printed = printed + str::from_utf8(&sizes).unwrap();
    let numbers = printed
        .split("stack:")
        .nth(1)
        .unwrap()
        .split_whitespace()
        .filter_map(|word| word.parse().ok());
    let [stack, code, data, zeroed, ..] = numbers.collect::<Vec<u64>>()[..] else {
        panic!("{printed}")
    };
    // On hardware, RTT adds its code and a buffer.
    assert!(code + data - folder.read("image").len() as u64 + 2048 <= FIRMWARE_FLASH);
    assert!(stack + data + zeroed + 1200 <= FIRMWARE_RAM);
}
