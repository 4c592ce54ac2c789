//! What each command answers.

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::support::{Folder, RATINGS, column, generated, ids, numbers};

pub const ALGOS: [&str; 10] = [
    "als",
    "user-knn",
    "item-knn",
    "sgd",
    "sgd --no-bias",
    "svd",
    "cosine",
    "cosine --centred",
    "baseline",
    "popular",
];

#[test]
fn the_tour_fits_two_screens_and_ends_with_its_digest() {
    let folder = Folder::new();
    let page = folder.ok("");
    let mut tour = picorec::tour::Tour::new();
    tour.run().unwrap();
    assert_eq!(page.lines().last().unwrap(), format!("digest: {:08x}", tour.digest()));
    assert!(page.lines().count() <= 70 && page.lines().all(|line| line.width() <= 80));
    assert_eq!(page, folder.ok("demo --scalar"));
}

#[test]
fn every_algorithm_predicts_lists_and_explains_alike() {
    for algo in ALGOS {
        let folder = Folder::trained(RATINGS, &format!("--algo {algo}"));
        assert_eq!(folder.json("inspect model")["algo"], algo);
        folder
            .write("pairs.csv", "user,item,note\nann,dune,x\nzed,alien\nann,zorro,\nzed,zorro,\n");
        let rows = folder.json("predict model pairs.csv");
        assert_eq!(column(&rows, "user"), json!(["ann", "zed", "ann", "zed"]));
        let sources = match algo {
            "sgd --no-bias" => ["model", "global-mean", "global-mean", "global-mean"],
            "baseline" => ["biases", "item-bias", "user-bias", "global-mean"],
            "popular" => ["item-bias", "item-bias", "global-mean", "global-mean"],
            "user-knn" | "item-knn" if rows[0]["source"] == "biases" => {
                ["biases", "item-bias", "user-bias", "global-mean"]
            }
            _ => ["model", "item-bias", "user-bias", "global-mean"],
        };
        assert_eq!(column(&rows, "source"), json!(sources), "{algo}");

        for row in rows.as_array().unwrap() {
            let (user, item) = (row["user"].as_str().unwrap(), row["item"].as_str().unwrap());
            let why = folder.json(&format!("explain model --user {user} --item {item}"));
            assert_eq!(why["prediction"], row["prediction"]);
            let total: f64 = numbers(&column(&why["terms"], "value")).iter().sum();
            assert!((total - why["score"].as_f64().unwrap()).abs() < 1e-5, "{algo}: {why}");
        }

        let list = folder.json("recommend model --user ann -n 1000000000000");
        let score = if algo == "popular" { &json!(3.0) } else { &rows[0]["prediction"] };
        assert_eq!(list, json!([{"user": "ann", "rank": 1, "item": "dune", "score": score}]));
        assert_eq!(folder.json("recommend model --all").as_array().unwrap().len(), 5 * 4 - 12);
    }
}

#[test]
fn csv_has_the_columns_that_scripts_rely_on() {
    let folder = Folder::trained("a,x,4\nb,x,2\nb,y,5\n", "--algo cosine");
    assert_eq!(
        folder.ok("recommend model --user a --format csv"),
        "user,rank,item,score\na,1,y,5\n"
    );
    let predictions = folder.write("pairs", "a,y\n").ok("predict model pairs --format csv");
    assert_eq!(predictions, "user,item,prediction,source\na,y,5,model\n");
}

#[test]
fn no_pair_is_mistaken_for_a_header() {
    let folder = Folder::trained("ann,Up,5\nbob,Up,3\nann,1917,4\n1,10,2\n", "");
    for pairs in [
        "new,thing\n1,10\n2,11\n",
        "visitor,10\n1,10\n",
        "bob,Up\nann,1917\n",
        "zed,Up,x\nyan,Up,x\n1,10,x\n",
    ] {
        for header in ["", "userId,movieId,note\n"] {
            let rows =
                folder.write("pairs", format!("{header}{pairs}")).json("predict model pairs");
            assert_eq!(rows.as_array().unwrap().len(), pairs.lines().count(), "{header}{pairs}");
        }
    }
}

#[test]
fn a_stranger_gets_a_list_that_says_what_it_is() {
    let folder = Folder::trained(RATINGS, "");
    folder.says("recommend model --user zed", 0, &["\"zed\" is not in the model"]);
    assert_eq!(
        column(&folder.json("recommend model --user zed"), "source"),
        json!(vec!["popular-and-liked"; 4])
    );
    folder.says("similar model --user zed", 1, &["\"zed\" is not in the model"]);
}

#[test]
fn similar_finds_those_of_the_same_taste() {
    for algo in ["als", "user-knn", "sgd", "svd --rank 1", "cosine --centred"] {
        let folder = Folder::trained(
            &generated(60, 60, |liking| 1.0 + 4.0 * liking),
            &format!("--algo {algo}"),
        );
        for side in ["user", "item"] {
            let ids = ids(&folder.json(&format!("similar model --{side} 5 -n 6")), side);
            assert!(
                ids.len() == 6 && ids.iter().all(|&id| id % 2 == 1 && id != 5),
                "{algo}: {ids:?}"
            );
        }
    }
    Folder::trained(RATINGS, "--algo popular").says("similar model --item clue", 1, &["--algo"]);
}

#[test]
fn titles_come_from_training_or_from_the_command() {
    let folder = Folder::new();
    folder
        .write("r.csv", RATINGS)
        .write("films.csv", "title,movieId\n\"Dune, Part 1\",dune\nUp,up\n");
    folder.ok("train r.csv -o model --items films.csv");
    assert_eq!(folder.json("recommend model --user ann")[0]["title"], "Dune, Part 1");
    folder.write("films.dat", "dune::Dune: Two::Sci-Fi|Drama\nclue::Clue::Comedy\n");
    assert_eq!(
        folder.json("recommend model --user ann --items films.dat")[0]["title"],
        "Dune: Two"
    );
    folder.write("plain.csv", "id,movie,description\ndune,Dune,Sand\n");
    assert_eq!(folder.json("recommend model --user ann --items plain.csv")[0]["title"], "Dune");
    folder.write("other.csv", "1,Up\n").says(
        "recommend model --all --items other.csv",
        1,
        &["no id"],
    );
}

#[test]
fn the_default_is_useful_on_any_scale() {
    let scales: [fn(f64) -> f64; 4] = [
        |liking| liking.round(),
        |liking| (liking * 9.0).round() / 2.0 + 0.5,
        |liking| liking * 20.0 - 10.0,
        |liking| (liking * 6.5).exp().round(),
    ];
    for scale in scales {
        let table =
            Folder::new().write("r.csv", generated(100, 60, scale)).json("eval r.csv --folds 3");
        assert_eq!(column(&table, "algo"), json!(["als", "baseline", "popular"]));
        let rmse = numbers(&column(&table, "rmse"));
        assert!(rmse[0] < 0.8 * rmse[1], "{table}");
    }
    for algo in ALGOS {
        let folder = Folder::trained("a,x,1\na,y,1\nb,x,1\n", &format!("--algo {algo}"));
        assert_eq!(folder.json("predict model ratings.csv")[0]["prediction"], 1.0);
    }
}

#[test]
fn the_default_finds_the_tastes_in_a_table_of_a_few_dozen_ratings() {
    let rows = (0..6)
        .flat_map(|user| (0..8).map(move |item| (user, item)))
        .filter(|(user, item)| (user + item) % 4 != 0);
    let stars = |user: u32, item: u32| if (user < 3) == (item < 4) { 4 } else { 1 } + (user * item + user) % 2;
    let folder = Folder::trained(
        &String::from_iter(
            rows.map(|(user, item)| format!("{user},{item},{}\n", stars(user, item))),
        ),
        "",
    );
    for row in folder.json("recommend model --all").as_array().unwrap() {
        let [user, item] = ["user", "item"].map(|key| row[key].as_str().unwrap().parse().unwrap());
        assert!(
            (row["score"].as_f64().unwrap() - f64::from(stars(user, item))).abs() < 1.2,
            "{row}"
        );
    }
}

#[test]
fn training_reports_each_epoch_and_a_test_file_changes_nothing() {
    let folder = Folder::trained(&generated(60, 40, |liking| liking), "--algo sgd");
    let epochs = folder
        .write("t.csv", "0,1,0.5\n")
        .json("train ratings.csv -o tested --algo sgd --test t.csv");
    assert!(epochs[0]["test_rmse"].is_number() && epochs[0]["test_file_rmse"].is_number());
    assert!(folder.read("tested") == folder.read("model"));
    assert_eq!(
        column(&folder.json("train ratings.csv -o three --epochs 3"), "epoch"),
        json!([1, 2, 3])
    );
    folder.ok("train ratings.csv -o reseeded --algo sgd --seed 1");
    assert!(folder.read("reseeded") != folder.read("model"));
}

#[test]
fn scalar_and_simd_on_one_thread_and_two_give_the_same_bytes() {
    let folder = Folder::new();
    // Enough ratings for training to be shared between threads.
    folder
        .write("many.csv", generated(2000, 900, |liking| liking))
        .write("few.csv", generated(90, 70, |liking| liking));
    for line in [
        "many.csv --algo sgd --rank 11 --epochs 2",
        "few.csv --algo sgd --rank 64",
        "few.csv",
        "few.csv --ips popularity --rank 8",
        "few.csv --algo implicit --rank 9",
        "few.csv --algo item-knn",
        "few.csv --algo svd",
        "few.csv --algo cosine",
    ] {
        let results = ["--threads 1", "--threads 2", "--scalar"].map(|how| {
            let epochs = folder.ok(&format!("train {line} -o model --format csv {how}"));
            (
                epochs,
                folder.read("model"),
                folder.ok(&format!("recommend model --user 1 --format csv {how}")),
            )
        });
        assert!(results[0] == results[1] && results[0] == results[2], "{line}");
    }
}

#[test]
fn neighbours_of_150_000_people_need_no_table_of_pairs() {
    let rows = (0..150_000)
        .map(|user| format!("{user},{},5\n{user},x{},{}\n", user % 70_000, user % 999, user % 5));
    let folder = Folder::trained(&rows.collect::<String>(), "--algo cosine");
    let facts = folder.json("inspect model");
    assert!(
        facts["flash_bytes"].as_u64().unwrap() + facts["ram_bytes_to_serve"].as_u64().unwrap()
            < 20 << 20
    );
    assert_eq!(folder.json("explain model --user 1 --item 1999")["prediction"], 5.0);
    let items = column(&folder.json("recommend model --user 69999 -n 80000"), "item");
    assert_eq!(items.as_array().unwrap().len(), 70_999 - 2);
}

#[test]
fn names_stay_text_and_line_up() {
    let names = ["=1+1", "<script>", "@x", "-5", "영화", "e\u{301}", "\u{1b}[31mred"];
    let rows: String = names.iter().map(|name| format!("a,{name},3\n")).collect();
    let folder = Folder::trained(&format!("user,item,rating\nb,z,1\n{rows}"), "--algo popular");
    let listed = column(&folder.json("recommend model --user b"), "item");
    assert!(names.iter().all(|name| listed.as_array().unwrap().contains(&json!(name))));
    let csv = folder.ok("recommend model --user b --format csv");
    assert!(
        [",'=1+1,", ",'@x,", ",-5,", ",<script>,"].iter().all(|cell| csv.contains(cell)),
        "{csv}"
    );
    let table = folder.ok("recommend model --user b");
    assert!(!table.contains('\u{1b}'));
    assert!(
        table.lines().all(|line| line.width() == table.lines().next().unwrap().width()),
        "{table}"
    );
    let [_, error] = folder.run("similar \u{1b}[2J --user a", 1);
    assert!(!error.contains('\u{1b}'));
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Folder::new().ok(&format!("completions {shell}"));
        assert!(script.contains("recommend") && script.contains("show-ids"), "{shell}");
    }
}
