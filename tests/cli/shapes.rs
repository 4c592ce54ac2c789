//! Data of awkward shapes, for which the work is cut down without changing the answer.

use std::fmt::Write;

use crate::support::{Folder, column, generated, numbers};

#[test]
fn everyones_neighbour_lists_are_those_that_scoring_every_item_gives() {
    let ratings = generated(40, 120, |liking| 1.0 + 4.0 * liking);
    for algo in ["item-knn -k 8", "user-knn -k 8"] {
        let folder = Folder::trained(&ratings, &format!("--algo {algo}"));
        // A list of everything leaves nothing to pass over.
        let [short, whole] =
            [3, 120].map(|len| folder.json(&format!("recommend model --all -n {len}")));
        let tops = whole.as_array().unwrap().iter().filter(|row| row["rank"].as_u64() <= Some(3));
        assert_eq!(short, tops.cloned().collect::<serde_json::Value>());
    }
}

#[test]
fn a_person_with_thousands_of_items_still_joins_them() {
    let mut events = String::from("user,item\n");
    (0..5000).for_each(|item| writeln!(events, "ann,{item}").unwrap());
    let folder = Folder::trained(&(events + "bob,1\nbob,4999\n"), "--algo item-knn -k 1");
    let nearest = |item| column(&folder.json(&format!("similar model --item {item}")), "item");
    assert_eq!([nearest(2), nearest(4500)], [["0"], ["4096"]].map(serde_json::Value::from));
}

#[test]
fn people_with_two_ratings_each_get_few_factors() {
    let mut ratings = String::from("user,item,rating\n");
    for row in 0..9000u32 {
        let hash = row.wrapping_mul(2_654_435_761) >> 8;
        writeln!(ratings, "{},{},{}", row / 2, hash % 97, hash % 5).unwrap();
    }
    let rank = Folder::trained(&ratings, "").json("inspect model")["rank"].as_u64().unwrap();
    assert!(rank <= 7, "{rank}");
}

#[test]
fn the_index_finds_similar_items_where_many_have_few_ratings() {
    let mut ratings = String::from("user,item,rating\n");
    for row in 0..6000u32 {
        let hash = row.wrapping_mul(2_654_435_761) >> 8;
        let item = (f64::from(hash % 1000) / 1000.0).powi(4) * 500.0;
        writeln!(ratings, "{},{},{}", row % 211, item as u32, hash % 7).unwrap();
    }
    let folder = Folder::trained(&ratings, "--algo sgd --rank 4 --epochs 20");
    for flag in ["", "--int8"] {
        let facts = folder.json(&format!("export model -o image --index --board host {flag}"));
        assert!(facts["index_recall_of_similar"].as_f64().unwrap() > 0.95, "{facts}");
    }
}

#[test]
fn ratings_with_few_rows_have_the_components_and_errors_of_their_table() {
    let value = |user: u32, item: u32| (user * user * 31 + item * (item + user) * 7) % 11 % 6;
    let (mut long, mut table) = (String::from("user,item,rating\n"), String::new());
    for user in 0..12 {
        let cells = Vec::from_iter((0..200).map(|item| value(user, item).to_string()));
        writeln!(table, "{}", cells.join(",")).unwrap();
        let rated = (0..200).filter(|&item| value(user, item) > 0 || user == 0);
        rated.for_each(|item| writeln!(long, "{user},{item},{}", value(user, item)).unwrap());
    }
    let folder = Folder::new();
    folder.write("long", long).write("table", table);
    for flags in ["--components 3", "--components 3 --standardize"] {
        let [sparse, dense] = ["long --of users", "table"].map(|data| {
            let result = folder.json(&format!("pca {data} {flags} --scores scores"));
            let scores = String::from_utf8(folder.read("scores")).unwrap();
            let errors = scores.lines().skip(1).map(|line| line.rsplit(',').next().unwrap());
            let errors = Vec::from_iter(errors.map(|error| error.parse::<f64>().unwrap()));
            [numbers(&result["eigenvalues"]), numbers(&result["components"][2]), errors].concat()
        });
        assert_eq!(sparse.len(), 3 + 200 + 12);
        for (own, exact) in sparse.iter().zip(&dense) {
            assert!((own - exact).abs() <= 1e-4 * exact.abs().max(1.0), "{own} against {exact}");
        }
    }
}
