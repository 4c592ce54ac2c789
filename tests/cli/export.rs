//! What goes to a device, and what stays behind.

use serde_json::json;

use crate::commands::ALGOS;
use crate::support::{Folder, RATINGS, column, generated, numbers};

fn holds(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

#[test]
fn nobody_is_exported_unless_asked_for() {
    let folder = Folder::trained(RATINGS, "");
    folder.ok("export model -o nobody");
    let facts = folder.json("inspect nobody");
    assert_eq!([&facts["users"], &facts["ratings"], &facts["items"]], [0, 0, 4]);
    assert!(
        ["ann", "UFAC", "UBIA", "RI16"].iter().all(|text| !holds(&folder.read("nobody"), text))
    );
    assert_eq!(folder.json("recommend nobody --user ann")[0]["source"], "popular-and-liked");

    folder.ok("export model -o two --users di,bob,di");
    assert!(holds(&folder.read("two"), "bobdi") && !holds(&folder.read("two"), "ann"));
    assert_eq!(folder.json("recommend two --user di"), folder.json("recommend model --user di"));
    folder.says("export model -o image --users zed", 1, &["\"zed\" is not in the model"]);
    folder.says("export model -o model", 1, &["also an input"]);
    Folder::trained(RATINGS, "--algo cosine").says("export model -o image", 1, &["--all-users"]);
}

#[test]
fn every_command_takes_an_image_of_every_algorithm() {
    for algo in ALGOS {
        let folder = Folder::trained(
            &generated(30, 25, |liking| 1.0 + 4.0 * liking),
            &format!("--algo {algo}"),
        );
        folder.ok("export model -o image --all-users");
        let lines = [
            "recommend _ --all",
            "recommend _ --user x",
            "predict _ ratings.csv",
            "explain _ --user 1 --item 2",
        ];
        for line in lines {
            assert_eq!(
                folder.json(&line.replace('_', "image")),
                folder.json(&line.replace('_', "model"))
            );
        }

        folder.ok("export model -o small --all-users --int8");
        let [exact, rough] =
            ["model", "small"].map(|model| folder.json(&format!("predict {model} ratings.csv")));
        assert_eq!(column(&exact, "source"), column(&rough, "source"));
        let pairs = numbers(&column(&exact, "prediction"))
            .into_iter()
            .zip(numbers(&column(&rough, "prediction")));
        assert!(pairs.into_iter().all(|(exact, rough)| (exact - rough).abs() < 0.05), "{algo}");
        let why = folder.json("explain small --user 1 --item 2");
        let total: f64 = numbers(&column(&why["terms"], "value")).iter().sum();
        assert!((total - why["score"].as_f64().unwrap()).abs() < 0.01, "{algo}: {why}");
        assert_eq!(folder.json("recommend small --user x -n 99").as_array().unwrap().len(), 25);
    }
}

#[test]
fn int8_says_what_it_costs_and_keeps_names_and_likeness() {
    let folder = Folder::trained(&generated(60, 60, |liking| 1.0 + 4.0 * liking), "");
    let facts = folder.json("export model -o image --int8 --test ratings.csv --board microbit");
    assert_eq!(
        [&facts["image_bytes"], &facts["board_ram_bytes"]],
        [folder.read("image").len(), 16_384]
    );
    let [shift, lost] = ["int8_rms_change_in_predictions", "test_rmse_lost_to_int8"]
        .map(|key| facts[key].as_f64().unwrap());
    assert!(0.0 < shift && shift < 0.01 && lost.abs() <= shift);
    assert_eq!(folder.json("inspect image")["item_values"], "int8");
    assert!(folder.json("similar image --item 5")[0]["similarity"].as_f64().unwrap() > 0.9);
    folder.says("export image -o again", 1, &["int8 already"]);

    let folder = Folder::trained("a,007,5\na,7,1\n", "");
    folder.ok("export model -o image --int8");
    assert_eq!(column(&folder.json("recommend image --user x"), "item"), json!(["007", "7"]));
}

#[test]
fn a_model_that_cannot_fit_is_refused_with_what_would() {
    let folder = Folder::trained(&generated(12, 3000, |liking| liking), "--algo sgd --epochs 1");
    folder.says(
        "export model -o image --board microbit",
        1,
        &["262144", "fit: --int8, --board stm32f405"],
    );
    assert!(!folder.path("image").exists());
    folder.ok("export model -o image --board microbit --int8");

    folder.ok("train ratings.csv -o model --algo sgd --rank 128 --epochs 1");
    let [_, refusal] = folder.run("export model -o image --board microbit --int8", 1);
    let rank = refusal.split("--rank ").nth(1).unwrap().split(' ').next().unwrap();
    folder.ok(&format!("train ratings.csv -o model --algo sgd --rank {rank} --epochs 1"));
    folder.ok("export model -o image --board microbit --int8");

    folder.ok("train ratings.csv -o model --algo cosine");
    folder.says("export model -o image --board microbit --all-users", 1, &["of RAM", "--algo als"]);
}
