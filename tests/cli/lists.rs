//! Rules, diversity and exploration, and the loop that they feed.

use rand_core::Rng;
use serde_json::json;

use crate::support::{Folder, column, ids, numbers, plays};

fn trained() -> Folder {
    Folder::trained(&plays(100, 60), "--alpha 3 --reg 10")
}

#[test]
fn lists_of_items_may_be_typed_or_saved_in_any_usual_way() {
    let folder = trained();
    let all = ids(&folder.json("recommend model --user 1 -n 60"), "item");
    let (first, second) = (all[0], all[1]);
    assert_eq!(
        ids(&folder.json(&format!("recommend model --user 1 --allow {second},{first}")), "item"),
        all[..2]
    );
    for file in [
        format!("{first}\n{second}"),
        format!("{first}, {second}\n"),
        format!("\u{feff}item\r\n{first}\r\n\r\n {second} \r\n"),
        format!("why;id\nsold out;{first}\n\"a; b\";{second}\n"),
    ] {
        assert_eq!(
            ids(&folder.write("out", &file).json("recommend model --user 1 --deny out"), "item"),
            all[2..12],
            "{file}"
        );
    }
    assert_eq!(folder.write("none", "").json("recommend model --user 1 --allow none"), json!([]));
    folder.write("out", "1\nsixty\n").says(
        "recommend model --all --deny out",
        1,
        &["out, line 2", "\"sixty\""],
    );
    folder.write("out", "1,2\n3,4\n").says(
        "recommend model --all --deny out",
        1,
        &["more than one id"],
    );
    folder.says("recommend model --all --allow 1,99", 1, &["--allow", "\"99\""]);
    for flag in ["--diversity 1.5", "--explore -0.1", "--holdout NaN"] {
        folder.says(
            &format!("recommend model --all {flag}"),
            2,
            &[flag.split(' ').nth(1).unwrap()],
        );
    }
}

#[test]
fn a_cap_on_groups_leaves_lists_whole() {
    let folder = trained();
    folder.write(
        "tracks",
        (0..60).fold("id,title,Artist\n".to_owned(), |text, item| {
            text + &format!("{item},Track {item},Band {}\n", item % 6)
        }),
    );
    let items =
        ids(&folder.json("recommend model --all --items tracks --group artist --cap 2"), "item");
    assert_eq!(items.len(), 99 * 10);
    assert!(
        items.chunks(10).all(|list| (0..6).all(|band| list
            .iter()
            .filter(|&item| item % 6 == band)
            .count()
            <= 2))
    );
    folder.says("recommend model --all --items tracks --group label --cap 2", 1, &["\"label\""]);
}

#[test]
fn exploration_is_seeded_and_the_same_alone_as_among_everyone() {
    let folder = trained();
    let list = |who: &str| {
        folder.ok(&format!("recommend model {who} --explore 0.3 --diversity 0.2 --format csv"))
    };
    let everyone = list("--all");
    assert!(
        everyone.starts_with("user,rank,item,score,propensity\n")
            && everyone.contains(list("--user 7").split_once('\n').unwrap().1)
    );
    assert!(everyone == list("--all --threads 1") && everyone != list("--all --seed 1"));
}

#[test]
fn a_logged_list_feeds_ips_as_it_is_and_its_holdout_is_scored_apart() {
    let folder = trained();
    let shown = folder.ok("recommend model --all --explore 0.3 --holdout 0.2 --format csv");
    let (header, rows) = shown.split_once('\n').unwrap();
    // The holdout's ratings are far from all the others, so any that reached training would show.
    let rated =
        rows.lines().map(|row| format!("{row},{}\n", if row.ends_with(",1") { 9 } else { 1 }));
    folder.write("log", format!("{header},rating\n{}", String::from_iter(rated)));
    folder.says(
        "train log -o again --ips propensity",
        0,
        &["value = rating", "propensity = propensity"],
    );
    let table = folder.json("eval log --ips propensity");
    assert_eq!(
        [&table[0]["rmse"], &table[0]["ips_rmse"], &table[0]["holdout_rmse"]],
        [0.0, 0.0, 8.0]
    );
    folder.write("log", &shown).says(
        "train log -o again --ips propensity",
        0,
        &["990 counts", "implicit"],
    );
}

#[test]
fn in_the_simulated_loop_exploring_shows_more_and_weights_change_the_lists() {
    let rows = Folder::new().json("simulate --users 150 --items 200 --rounds 4 --seeds 2");
    assert_eq!(
        column(&rows, "policy"),
        json!(["greedy", "explore", "explore+ips"].map(|name| [name; 4]).concat())
    );
    let [coverage, satisfaction] =
        ["coverage", "satisfaction"].map(|name| numbers(&column(&rows, name)));
    assert!(
        coverage[4] > 2.0 * coverage[0]
            && satisfaction.iter().all(|&own| own > 0.1)
            && satisfaction[4..8] != satisfaction[8..],
        "{rows}"
    );
}

#[test]
fn an_index_finds_the_share_that_export_says_and_keeps_rules_and_bytes() {
    let (folder, rng) = (Folder::new(), &mut picorec::seeded(1));
    for (name, rows) in [("users", 200), ("items", 3000)] {
        let mut row = |id| {
            format!(
                "{id}{}\n",
                String::from_iter(
                    (0..12).map(|_| format!(",{}", rng.next_u32() as f32 / 4e9 - 0.5))
                )
            )
        };
        folder.write(name, String::from_iter((0..rows).map(&mut row)));
    }
    folder.ok("import --user-factors users --item-factors items -o model");
    folder.says("recommend model --all --approximate", 1, &["--index"]);
    for flags in ["", "--int8"] {
        let export =
            format!("export model -o image --index --recall 0.9 --board host --all-users {flags}");
        let (facts, bytes) = (folder.json(&export), folder.read("image"));
        folder.ok(&format!("{export} --threads 1 --scalar"));
        assert!(
            folder.read("image") == bytes
                && facts["index_bytes"] == folder.json("inspect image")["index_bytes"]
        );
        for (query, stated) in [
            ("recommend image --all", "index_recall_of_lists"),
            ("similar image --item 7 -n 300", "index_recall_of_similar"),
        ] {
            let [exact, rough] = ["", "--approximate"]
                .map(|how| ids(&folder.json(&format!("{query} {how}")), "item"));
            let len = if exact.len() == 300 { 300 } else { 10 };
            let found = exact
                .chunks(len)
                .zip(rough.chunks(len))
                .map(|(exact, rough)| rough.iter().filter(|item| exact.contains(item)).count());
            let (recall, stated) =
                (found.sum::<usize>() as f64 / exact.len() as f64, facts[stated].as_f64().unwrap());
            assert!(
                (0.87..1.0).contains(&stated) && recall > stated - 0.03,
                "{query}: {recall}, and {stated} stated"
            );
        }
        assert_eq!(
            ids(&folder.json("recommend image --user 1 --approximate --allow 5"), "item"),
            [5]
        );
    }
}
