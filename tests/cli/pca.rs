//! The `pca` command. The solver's hard cases are tested in the core.

use serde_json::json;

use crate::support::{Folder, RATINGS, generated, numbers};

/// Two uncorrelated columns, with variances of 6 and 2/3.
const TABLE: &str = "x,y\n13,0\n7,0\n10,1\n10,-1\n";

fn assert_close(list: &serde_json::Value, expected: &[f64]) {
    let values = numbers(list);
    assert_eq!(values.len(), expected.len());
    assert!(
        values.iter().zip(expected).all(|(value, exact)| (value - exact).abs() < 1e-5),
        "{list}"
    );
}

#[test]
fn json_has_the_keys_that_scripts_rely_on() {
    let result = Folder::new().write("t.csv", TABLE).json("pca t.csv");
    assert_close(&result["eigenvalues"], &[6.0, 2.0 / 3.0]);
    assert_close(&result["explained"], &[0.9, 0.1]);
    assert_close(&result["components"][0], &[1.0, 0.0]);
    assert_close(&result["components"][1], &[0.0, 1.0]);
    assert_close(&result["mean"], &[10.0, 0.0]);
}

#[test]
fn years_can_name_the_columns() {
    let table = "country,2019,2020\na,13,0\nb,7,0\nc,10,1\nd,10,-1\n";
    assert_close(
        &Folder::new().write("t.csv", table).json("pca t.csv")["eigenvalues"],
        &[6.0, 2.0 / 3.0],
    );
}

#[test]
fn an_offset_beyond_the_digits_of_an_f32_loses_nothing() {
    let table = "1700000013,10000\n1700000007,10000\n1700000010,10000.001\n1700000010,9999.999\n";
    let result = Folder::new().write("t.csv", table).json("pca t.csv");
    assert!((result["eigenvalues"][1].as_f64().unwrap() * 1.5e6 - 1.0).abs() < 1e-5);
    assert_close(&result["mean"], &[1_700_000_010.0, 10_000.0]);
}

#[test]
fn labels_and_dates_are_left_out_by_name_and_kept_beside_the_scores() {
    let folder = Folder::new();
    folder.write(
        "t.csv",
        "\"day\",\"x\",\"kind\",\"y\"\n\"1\",2024-01-01,13,=a,0\n\"2\",2024-01-02,7,b,0\n\
         \"3\",2024-01-03,10,b,1\n\"4\",2024-01-04,NA,b,9\n\"5\",2024-01-05,10,b,-1\n",
    );
    folder.says(
        "pca t.csv --components 1 --scores s.csv",
        0,
        &["\"day\", \"kind\"", "1 row skipped"],
    );
    assert_eq!(folder.json("pca t.csv"), Folder::new().write("t.csv", TABLE).json("pca t.csv"));
    let scores = String::from_utf8(folder.read("s.csv")).unwrap();
    assert_eq!(scores.lines().count(), 5);
    assert!(scores.starts_with("column 1,day,kind,pc1,error\n1,2024-01-01,'=a,3,"), "{scores}");
    assert_eq!(folder.json("pca t.csv --ignore x")["columns"], json!(["y"]));
    assert_eq!(folder.json("pca t.csv --columns y,x")["columns"], json!(["y", "x"]));
}

#[test]
fn ratings_by_users_are_their_table_with_zeros() {
    let folder = Folder::new();
    folder
        .write("r.csv", RATINGS)
        .write("t.csv", "5,4.5,1,0\n4,5,0,4\n1,0,5,1.5\n0,2,4,0\n0,0,0,3\n");
    let dense = folder.json("pca t.csv --components 3");
    assert_close(
        &folder.json("pca r.csv --of users --components 3")["eigenvalues"],
        &numbers(&dense["eigenvalues"]),
    );
    assert_eq!(
        folder.json("pca r.csv --of items --scores s.csv")["columns"],
        json!(["ann", "bob", "cy", "di", "ed"])
    );
    assert!(folder.read("s.csv").starts_with(b"item,pc1,"));
    folder.says("pca r.csv", 1, &["--of users"]);
}

#[test]
fn failure_to_converge_is_reported() {
    let folder = Folder::new();
    folder.write("r.csv", generated(90, 70, |liking| liking));
    folder.says("pca r.csv --of users --max-iterations 1", 0, &["did not converge"]);
    assert_eq!(folder.json("pca r.csv --of users --max-iterations 1")["converged"], false);
}

#[test]
fn tables_that_have_no_components() {
    for (table, words) in [
        ("x,y\n1,2\n", &["two samples"][..]),
        ("x,y\n1,2\n3,4\n5,six\n", &["line 4, column 2"]),
        ("x,y\n1,2\n3,1e30\n", &["y varies by"]),
        ("a,b\nc,d\n", &["no column of numbers"]),
    ] {
        Folder::new().write("t.csv", table).says("pca t.csv", 1, words);
    }
}
