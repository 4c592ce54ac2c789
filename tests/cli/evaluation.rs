//! `eval`, and weights from propensities.

use serde_json::{Value, json};

use crate::support::{Folder, column, generated, numbers, plays};

fn without_time(mut table: Value) -> Value {
    table.as_array_mut().unwrap().iter_mut().for_each(|row| row["seconds"] = Value::Null);
    table
}

#[test]
fn the_figures_are_those_worked_by_hand() {
    let folder = Folder::new();
    folder.write("train", "a,x,3\nb,x,3\nc,x,3\nb,y,3\nc,y,3\nc,z,3\n");
    folder.write("test", "user,item,rating,p\na,z,5,0.5\na,new,2,0.25\n");
    folder.write(
        "weighed",
        "user,item,rating,p\na,x,3,1\nb,x,3,1\nc,x,3,1\nb,y,3,1\nc,y,3,1\nc,z,3,1\n",
    );
    let row = &folder.json("eval weighed --test test --algo popular --ips p")[0];
    let second = 1.0 / 3f64.log2();
    let expected = [
        ("rmse", 2.5f64.sqrt()),
        ("mae", 1.5),
        ("ndcg_at_10", second / (1.0 + second)),
        ("recall_at_10", 0.5),
        ("coverage", 2.0 / 3.0),
        ("ips_rmse", 2f64.sqrt()),
        ("ips_mae", 4.0 / 3.0),
        ("ips_recall_at_10", 1.0 / 3.0),
    ];
    for (name, figure) in expected {
        assert!((row[name].as_f64().unwrap() - figure).abs() < 1e-6, "{name}: {row}");
    }
    folder.ok("train train -o model --algo popular");
    assert_eq!(row["image_bytes"], folder.json("export model -o image")["image_bytes"]);
}

#[test]
fn a_split_by_time_is_that_of_two_files_so_nothing_later_reaches_training() {
    let ratings = generated(50, 40, |liking| 1.0 + 4.0 * liking);
    let mut rows: Vec<String> = ratings.lines().skip(1).map(Into::into).collect();
    picorec::draw(&mut rows, usize::MAX >> 1, &mut picorec::seeded(1));
    rows.truncate(500);
    // The test changes an earlier rating, and brings a new person and a new item.
    rows[497] = format!("{},1", rows[0].rsplit_once(',').unwrap().0);
    (rows[498], rows[499]) = ("new,1,2".into(), "1,new,2".into());
    let timed = rows
        .iter()
        .enumerate()
        .rev()
        .map(|(at, row)| format!("{row},{}/3/2024 0:{:02}\n", 1 + at / 50, at % 50));
    let folder = Folder::new();
    folder.write("all", format!("user,item,rating,when\n{}", String::from_iter(timed)));
    folder.write("early", rows[..400].join("\n")).write("late", rows[400..].join("\n"));
    folder.says("eval all --by-time", 1, &["could be swapped", "--date-order"]);
    let algos = "--algo als,implicit,item-knn,sgd";
    assert_eq!(
        without_time(folder.json(&format!("eval all --by-time --date-order dmy {algos}"))),
        without_time(folder.json(&format!("eval early --test late {algos}")))
    );
    folder.says("eval early --by-time", 1, &["no time column"]);
}

#[test]
fn a_log_is_judged_by_its_lists_alone() {
    let table = Folder::new().write("log", plays(100, 60)).json("eval log --folds 2");
    assert_eq!(
        (column(&table, "algo"), column(&table, "rmse")),
        (json!(["implicit", "popular"]), json!([null, null]))
    );
    assert!(table[0]["ndcg_at_10"].as_f64() > table[1]["ndcg_at_10"].as_f64());
}

#[test]
fn propensities_work_against_a_bias_towards_high_ratings() {
    // Half of all pairs are worth 1 and half 5, but a 1 is shown a third as often.
    let mut lots = Vec::from_iter(0..3600u32);
    picorec::draw(&mut lots, 3600, &mut picorec::seeded(1));
    let cells = (0..).zip(lots).map(|(cell, lot): (u32, _)| (cell / 60, cell % 60, lot));
    let row = |(user, item, lot)| match lot % 12 {
        0..3 => format!("{user},{item},5,0.6\n"),
        3 => format!("{user},{item},1,0.2\n"),
        _ => String::new(),
    };
    let folder = Folder::new();
    folder.write(
        "r.csv",
        format!("user,item,rating,propensity\n{}", String::from_iter(cells.map(row))),
    );
    folder.write("pairs", String::from_iter((0..60).map(|id| format!("{id},{id}\n"))));
    let [plain, weighed] = ["", "--ips propensity"].map(|flags| {
        folder.ok(&format!("train r.csv -o model {flags}"));
        numbers(&column(&folder.json("predict model pairs"), "prediction")).iter().sum::<f64>()
            / 60.0
    });
    assert!(
        (plain - 4.0).abs() < 0.2 && (3.0..plain - 0.35).contains(&weighed),
        "{plain} {weighed}"
    );
    folder.says("train r.csv -o model --ips propensity --algo sgd", 1, &["--algo als"]);
    folder.says("train r.csv -o model --ips chance", 1, &["no column \"chance\""]);
    for bad in ["0", "-0.1", "", "NA", "often"] {
        folder.write("bad.csv", format!("user,item,p\na,x,0.5\nb,x,{bad}\nb,y,0.5\n"));
        folder.says("train bad.csv -o none --ips p", 1, &["bad.csv, line 3, column 3"]);
    }
}

#[test]
fn coverage_is_of_the_same_items_for_every_method() {
    let folder = Folder::new();
    folder.write("r.csv", generated(30, 8, |liking| liking));
    let unrated = (0..32).map(|item| format!("{item},{}\n", ["a|b", "b|c"][item % 2]));
    folder.write("items.csv", "item,genres\n".to_owned() + &unrated.collect::<String>());
    let rows = folder.json("eval r.csv --test r.csv --items items.csv");
    assert_eq!((&rows[2]["algo"], &rows[2]["coverage"]), (&"popular".into(), &0.25.into()));
}
