//! Accuracy on public data, against figures from other libraries and an f64 eigensolver.

use nalgebra::DMatrix;

use crate::support::{Folder, column, numbers, public_data};

fn rmse(train: &str, test: &str, algo: &str) -> f64 {
    let table = Folder::new().json(&format!("eval DATA/{train} --test DATA/{test} --algo {algo}"));
    table[0]["rmse"].as_f64().unwrap()
}

fn movielens_rmse(fold: u8, algo: &str) -> f64 {
    rmse(&format!("ml-100k/u{fold}.base"), &format!("ml-100k/u{fold}.test"), algo)
}

#[test]
#[ignore = "needs the public data in PICOREC_DATA"]
fn cosine_matches_surprise() {
    assert!((movielens_rmse(1, "cosine") - 1.032).abs() <= 0.002);
}

#[test]
#[ignore = "needs the public data in PICOREC_DATA"]
fn sgd_reaches_0_915_over_the_five_folds() {
    assert!((1..=5).map(|fold| movielens_rmse(fold, "sgd")).sum::<f64>() / 5.0 <= 0.915);
    assert!(movielens_rmse(1, "svd") < movielens_rmse(1, "baseline"));
}

#[test]
#[ignore = "needs the public data in PICOREC_DATA"]
fn sgd_beats_the_default_svd_of_surprise() {
    for (set, surprise) in [("ml-latest-small", 0.8720), ("filmtrust", 0.7944), ("jester", 4.2103)]
    {
        assert!(rmse(&format!("{set}/train.csv"), &format!("{set}/test.csv"), "sgd") < surprise);
    }
}

#[test]
#[ignore = "needs the public data in PICOREC_DATA"]
fn factors_beat_the_baseline_on_skewed_play_counts() {
    let [als, sgd, baseline] =
        ["als", "sgd", "baseline"].map(|algo| rmse("lastfm/train.csv", "lastfm/test.csv", algo));
    assert!(als < baseline && sgd < baseline);
}

#[test]
#[ignore = "needs the public data in PICOREC_DATA"]
fn als_and_item_knn_match_the_best_peers() {
    let five_folds = |algo| (1..=5).map(|fold| movielens_rmse(fold, algo)).sum::<f64>() / 5.0;
    assert!(five_folds("als") <= 0.883 && five_folds("item-knn") <= 0.916);
    for (set, target) in [("ml-latest-small", 0.83), ("filmtrust", 0.778), ("jester", 4.01)] {
        assert!(rmse(&format!("{set}/train.csv"), &format!("{set}/test.csv"), "als") <= target);
    }
    assert!(rmse("coat/train.csv", "coat/test.csv", "als --ips propensity").powi(2) <= 1.07);
}

#[test]
#[ignore = "needs the public data in PICOREC_DATA"]
fn implicit_matches_the_tuned_package_and_popularity_its_published_figure() {
    for (train, test, target, popular) in [
        ("lastfm/train.csv", "lastfm/test.csv", 0.25, 0.083),
        ("ml-100k/u1.base", "ml-100k/u1.test", 0.56, 0.325),
    ] {
        let table = Folder::new()
            .json(&format!("eval DATA/{train} --test DATA/{test} --algo implicit,popular"));
        let ndcg = numbers(&column(&table, "ndcg_at_10"));
        assert!(ndcg[0] >= target && (ndcg[1] - popular).abs() < 0.001, "{table}");
    }
}

#[test]
#[ignore = "needs the public data in PICOREC_DATA"]
fn replay_beats_every_counter_on_the_coffee_log() {
    let result = Folder::new()
        .json("replay DATA/coffee/sales.csv --columns card,coffee_name --time datetime");
    let [first, three] =
        ["hit_at_1", "hit_at_3"].map(|measure| numbers(&column(&result["methods"], measure)));
    assert!(
        first[0] >= 0.47
            && [first, three].iter().all(|hits| hits[1..].iter().all(|&other| other < hits[0])),
        "{result}"
    );
}

#[test]
#[ignore = "needs the public data in PICOREC_DATA"]
fn diversity_shows_half_as_many_items_again_for_a_twentieth_of_the_ndcg() {
    let [plain, diverse] = [0.0, 0.3].map(|diversity| {
        let row = &Folder::new().json(&format!("eval DATA/ml-100k/u1.base --test DATA/ml-100k/u1.test --algo implicit --diversity {diversity}"))[0];
        ["coverage", "ndcg_at_10"].map(|name| row[name].as_f64().unwrap())
    });
    assert!(diverse[0] >= 1.5 * plain[0] && diverse[1] >= 0.95 * plain[1], "{plain:?} {diverse:?}");
}

#[test]
#[ignore = "needs the public data in PICOREC_DATA"]
fn published_files_are_read_as_they_are() {
    let folder = Folder::new();
    for (files, words) in [
        (
            "DATA/ml-latest-small/ratings.csv --items DATA/ml-latest-small/movies.csv",
            &["100836 ratings", "titles for 9724"],
        ),
        (
            "DATA/ml-100k/u.data --items DATA/ml-100k/u.item --encoding latin1",
            &["100000 ratings", "titles for 1682"],
        ),
        (
            "DATA/lastfm/user_artists.dat --items DATA/lastfm/artists.dat",
            &["92834 counts", "titles for 17632"],
        ),
        ("DATA/filmtrust/ratings.txt", &["35494 ratings", "3 repeated pairs"]),
        ("DATA/coffee/sales.csv --columns card,coffee_name", &["1316 users", "89 rows skipped"]),
    ] {
        folder.says(&format!("train {files} -o model"), 0, words);
    }
    folder.ok("train DATA/coat/train.csv -o long");
    folder.ok("train DATA/coat/train.ascii -o grid --layout matrix --missing 0");
    assert!(folder.read("long") == folder.read("grid"));
}

#[test]
#[ignore = "needs the public data in PICOREC_DATA"]
fn int8_costs_at_most_0_002_on_movielens() {
    let folder = Folder::new();
    for rank in [16, 32] {
        folder.ok(&format!("train DATA/ml-100k/u1.base -o model --rank {rank}"));
        let facts = folder.json("export model -o image --int8 --test DATA/ml-100k/u1.test");
        assert!(facts["test_rmse_lost_to_int8"].as_f64().unwrap() <= 0.002);
    }
}

/// The eigenvalues of the covariance, from singular values so that the smallest keep their digits.
fn exact_eigenvalues(mut data: DMatrix<f64>, standardize: bool) -> Vec<f64> {
    let degrees = (data.nrows() - 1) as f64;
    for mut column in data.column_iter_mut() {
        column.add_scalar_mut(-column.mean());
        if standardize && column.norm() > 0.0 {
            column /= column.norm() / degrees.sqrt();
        }
    }
    data.singular_values().iter().map(|value| value * value / degrees).collect()
}

#[test]
#[ignore = "needs the public data in PICOREC_DATA"]
fn pca_agrees_with_an_f64_solver_on_every_table() {
    let tables = [
        ("iris.csv", 0),
        ("wine.csv", 0),
        ("breast_cancer.csv", 0),
        ("digits.csv", 0),
        ("occupancy.txt", 2),
    ];
    for (name, labels) in tables {
        let text = std::fs::read_to_string(public_data(&format!("tables/{name}"))).unwrap();
        let cells =
            |line: &str| line.split(',').skip(labels).map(|cell| cell.parse().unwrap()).collect();
        let rows: Vec<Vec<f64>> = text.lines().skip(1).map(cells).collect();
        let data = DMatrix::from_fn(rows.len(), rows[0].len(), |row, column| rows[row][column]);
        for flag in ["", "--standardize"] {
            let exact = exact_eigenvalues(data.clone(), !flag.is_empty());
            for count in 1..=exact.len() {
                let result = Folder::new()
                    .json(&format!("pca DATA/tables/{name} --components {count} {flag}"));
                let values = numbers(&result["eigenvalues"]);
                assert!(result["converged"] == true && values.len() == count);
                for (value, &expected) in values.iter().zip(&exact) {
                    // A constant column has an eigenvalue of zero, which no relative error suits.
                    let allowed = if expected < 1e-20 { 1e-10 * exact[0] } else { 1e-4 * expected };
                    assert!(
                        (value - expected).abs() <= allowed,
                        "{name} {flag}, top {count}: {value} is not {expected}"
                    );
                }
            }
        }
    }
}
