//! Factors from elsewhere. `fixtures/write.py` has the implicit package and PySpark write theirs.

use serde_json::json;

use crate::support::{Folder, column, numbers};

/// The model gives the scores that the program that trained it did.
fn assert_scores_alike(folder: &Folder, scores: &str) {
    let ours = folder.json(&format!("predict model {scores}"));
    let theirs = String::from_utf8(folder.read(scores)).unwrap();
    for (ours, line) in numbers(&column(&ours, "prediction")).iter().zip(theirs.lines().skip(1)) {
        assert!(
            (ours - line.rsplit(',').next().unwrap().parse::<f64>().unwrap()).abs() < 1e-4,
            "{line}"
        );
    }
}

#[test]
fn what_the_implicit_package_saves_gives_its_lists_and_folds_people_in() {
    let folder = Folder::with_fixtures();
    let theirs = String::from_utf8(folder.read("implicit/scores.csv")).unwrap();
    let theirs = Vec::from_iter(theirs.lines().skip(1).map(|line| line.split(',').nth(1).unwrap()));
    for factors in ["implicit/items.npy --user-factors implicit/users.npy", "implicit/model.npz"] {
        folder
            .ok(&format!("import --item-factors {factors} --ratings implicit/plays.csv -o model"));
        assert_eq!(column(&folder.json("recommend model --all -n 2"), "item"), json!(theirs));
    }
    let [stored, folded] = ["--all", "--history implicit/plays.csv"]
        .map(|who| numbers(&column(&folder.json(&format!("recommend model {who} -n 1")), "score")));
    assert!(
        stored.len() == 12
            && stored.iter().zip(folded).all(|(stored, folded)| (stored - folded).abs() < 0.1)
    );
    assert_eq!(folder.json("recommend model --user nobody")[0]["source"], "average-person");
}

#[test]
fn what_spark_writes_gives_its_predictions() {
    let folder = Folder::with_fixtures();
    folder.ok("import --item-factors spark/items --user-factors spark/users -o model");
    assert_scores_alike(&folder, "spark/scores.csv");
    folder.ok("import --item-factors spark/items -o model");
    folder.ok("export model -o image --int8");
    let list = folder
        .write("me", "item,rating\n100,5\n101,1\n102,4\n103,2\n")
        .json("recommend image --history me -n 4");
    assert!(crate::support::ids(&list, "item").iter().all(|item| item % 2 == 0), "{list}");
}

#[test]
fn tables_as_people_save_them_are_one_model() {
    let folder = Folder::new();
    folder
        .write("users", "user,f1,f2,bias\nann,1,2,0.25\n")
        .write("scores", "user,item,score\nann,b,4.75\nann,a,3.25\n");
    folder.write("ids", "b\na\n").write("headed-ids", ",item\n0,b\n1,a\n");
    for (items, flags) in [
        ("item,f1,f2\nb,0.5,0.5\na,-1.0,0.5\n", ""),
        (",0,1\nb,0.5,0.5\na,-1.0,0.5\n", ""),
        ("b;0,5;0,5\r\na;-1;0,5\r\n", ""),
        ("5.0e-01 5.0e-01\n-1.0e+00 5.0e-01\n", "--item-ids ids"),
        ("0,1\n0.5,0.5\n-1.0,0.5\n", "--item-ids headed-ids"),
    ] {
        folder.write("items", items).ok(&format!(
            "import --item-factors items --user-factors users --offset 3 -o model {flags}"
        ));
        assert_scores_alike(&folder, "scores");
    }
    for (name, items, words) in [
        ("t.csv", "a,0.5,0.5\na,1,1\n", "has two rows"),
        ("t.csv", "a,0.5,0.5\nb,1,nan\nc,1,1\n", "line 2, column 3"),
        ("t.csv", "a,0.5\nb,1\n", "the people have 2 factors each, and the items 1"),
        (
            "t.json",
            "{\"id\":1,\"features\":[1,2]}\n{\"id\":2,\"features\":[1]}\n",
            "t.json, line 2",
        ),
        ("t.npy", "a,0.5,0.5\n", "cannot read t.npy"),
    ] {
        folder.write(name, items).says(
            &format!("import --item-factors {name} --user-factors users -o none"),
            1,
            &[words],
        );
    }
    assert!(!folder.path("none").exists());
}
