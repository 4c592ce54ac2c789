//! New people, by their history or a survey, and new items, by their attributes.

use std::process::Stdio;

use serde_json::json;

use crate::support::{Folder, column, generated, ids, numbers, plays};

fn stars() -> String {
    generated(60, 60, |liking| 1.0 + 4.0 * liking)
}

#[test]
fn a_history_gets_the_items_of_its_taste_from_every_kind_of_model_and_from_int8() {
    let rows = |form: fn(u32) -> String| String::from_iter((0..12).map(form));
    let rated = "item,rating\n".to_owned()
        + &rows(|item| format!("{item},{}\n", 1.5 + 3.0 * f64::from(item % 2)));
    let chosen = "item\n".to_owned() + &rows(|item| format!("{}\n", item | 1));
    let of_ratings = ["als", "sgd", "svd", "user-knn", "item-knn", "cosine --centred"]
        .map(|algo| (algo, stars(), &rated));
    let of_events =
        ["implicit", "user-knn", "item-knn"].map(|algo| (algo, plays(100, 60), &chosen));
    for (algo, data, history) in of_ratings.into_iter().chain(of_events) {
        let folder = Folder::trained(&data, &format!("--algo {algo}"));
        folder.write("me.csv", history).ok("export model -o image --int8 --all-users");
        for model in ["model", "image"] {
            let list = folder.json(&format!("recommend {model} --history me.csv -n 5"));
            assert!(
                ids(&list, "item").iter().all(|&item| item % 2 == 1 && item > 11),
                "{algo}: {list}"
            );
            assert_eq!(column(&list, "source"), json!(vec!["model"; 5]));
            folder.write("pairs", format!("user,item\nyou,{}\n3,5\n", ids(&list, "item")[0]));
            let [with, without] = ["--history me.csv", ""]
                .map(|flag| folder.json(&format!("predict {model} pairs {flag}")));
            assert_eq!(
                (&with[0]["prediction"], &with[1]),
                (&list[0]["score"], &without[1]),
                "{algo}"
            );
        }
    }
}

#[test]
fn no_history_gets_what_many_liked_and_a_wrong_one_gets_an_error() {
    let rows = (0..30).map(|user| format!("{user},hit,4.5\n{user},flop,1\n{user},fair,3\n"));
    let folder = Folder::trained(&(String::from_iter(rows) + "0,niche,5\n"), "--algo baseline");
    for history in ["user,item,rating\n", "item,rating\n", "zed,unheard-of,4\n"] {
        let list = folder.write("h", history).json("recommend model --history h -n 1");
        assert_eq!([&list[0]["item"], &list[0]["source"]], ["hit", "popular-and-liked"]);
    }
    folder.write("h", "user,item\nzed,hit\n").says(
        "recommend model --history h",
        1,
        &["has no ratings"],
    );
    folder.write("h", "item,rating,remarks\nhit,4,good\n").says(
        "recommend model --history h",
        1,
        &["one person"],
    );
    folder.write("h", "zed,hit,90\n").says("recommend model --history h", 1, &["same scale"]);
}

#[test]
fn a_list_longer_than_an_images_favourites_is_still_whole() {
    let folder = Folder::trained(&stars(), "");
    folder.ok("export model -o image --int8");
    assert_eq!(
        folder.json("recommend image --user x -n 50"),
        folder.json("recommend model --user x -n 50")
    );
    assert_eq!(
        column(&folder.json("recommend image --user x -n 60"), "source"),
        json!(vec!["item-bias"; 60])
    );
}

#[test]
fn a_survey_asks_skips_recommends_and_keeps_the_answers() {
    let folder = Folder::trained(&stars(), "");
    let questions = ids(&folder.json("survey model --list --questions 3"), "item");
    assert_eq!(questions, ids(&folder.json("survey model --questions 3"), "item"));
    let answer = |answers: String, line: &str| {
        let input = std::fs::File::open(folder.write("answers", answers).path("answers")).unwrap();
        folder.command(line).stdin(Stdio::from(input)).output().unwrap()
    };
    let answers = String::from_iter(
        questions.iter().map(|item| if item % 2 == 0 { "4,5\r\n" } else { "1.5\r\n" }),
    );
    let list = serde_json::from_slice(
        &answer(answers, "survey model --questions 3 -o me.csv --format json").stdout,
    )
    .unwrap();
    assert!(ids(&list, "item").iter().all(|item| item % 2 == 0));
    assert_eq!(
        column(&list, "score"),
        column(&folder.json("recommend model --history me.csv"), "score")
    );

    answer("\n3\n".into(), "survey model -o me.csv");
    answer("\n".into(), "survey model -o me.csv");
    let kept = String::from_utf8(folder.read("me.csv")).unwrap();
    assert!(kept.lines().count() == 2 && !kept.contains(&format!("\n{},", questions[0])), "{kept}");
    assert_eq!(answer("11\n".into(), "survey model").status.code(), Some(1));
}

/// Each column alone tells odd items from even.
fn catalogue(items: std::ops::Range<u32>, column: &str) -> String {
    let cell = |item: u32| match (column, item % 2) {
        ("genres", odd) => format!("{}|Shared{}", ["Action", "Comedy"][odd as usize], item % 3),
        ("kids", odd) => ["no", "Yes"][odd as usize].into(),
        ("minutes", odd) => (80 + 60 * odd + item % 7).to_string(),
        (_, odd) => format!("{}-01-{:02}", 1960 + 40 * odd, 1 + item % 28),
    };
    items.fold(format!("id,title,{column}\n"), |text, item| {
        text + &format!("{item},Film {item},{}\n", cell(item))
    })
}

#[test]
fn tags_flags_numbers_and_dates_each_place_an_unrated_item_at_training_or_later() {
    for attribute in ["genres", "kids", "minutes", "released"] {
        let folder = Folder::new();
        folder.write("r.csv", stars()).write("pairs", "1,60\n1,61\n2,60\n2,61\n");
        folder
            .write("all", catalogue(0..62, attribute))
            .write("old", catalogue(0..60, attribute))
            .write("new", catalogue(60..62, attribute));
        folder.says("train r.csv -o whole --items all", 0, &["2 unrated items"]);
        folder.ok("train r.csv -o early --items old");
        let rows = folder.json("predict whole pairs");
        assert_eq!(rows, folder.json("predict early pairs --items new"));
        assert_eq!(column(&rows, "source"), json!(vec!["attributes"; 4]));
        let stars = numbers(&column(&rows, "prediction"));
        assert!(stars[1] > stars[0] + 0.8 && stars[2] > stars[3] + 0.8, "{attribute}: {stars:?}");
        assert_eq!(
            folder.ok("recommend whole --all -n 62"),
            folder.ok("recommend early --all -n 62 --items new")
        );
    }
}

#[test]
fn a_catalogue_alone_gives_a_model_that_a_device_can_serve() {
    let folder = Folder::new();
    folder.write("films", catalogue(0..60, "genres")).ok("train --items films -o model");
    folder.ok("export model -o image --int8 --board microbit");
    assert!(
        ids(&folder.json("similar model --item 1 -n 9"), "item").iter().all(|item| item % 6 == 1)
    );
    for history in ["item\n1\n3\n5\n", "item,rating\n1,5\n4,1\n"] {
        let list = folder.write("me", history).json("recommend image --history me -n 9");
        assert!(ids(&list, "item").iter().all(|item| item % 2 == 1), "{list}");
    }
    folder.write("bare", "id,title\n1,One\n2,Two\n").says(
        "train --items bare -o none",
        1,
        &["no attribute"],
    );
}
