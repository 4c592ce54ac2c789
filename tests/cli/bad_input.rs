//! Mistakes get a clear error, and no file is touched.

use proptest::prelude::*;

use crate::support::{Folder, RATINGS, generated, seeded_cases};

#[test]
fn a_bad_row_is_named_by_file_line_and_column() {
    let folder = Folder::new();
    folder.write("model", "precious");
    for line_end in ["\n", "\r\n", "\r"] {
        for (row, words) in [
            ("ed,up,five", &["r.csv, line 14, column 3", "\"five\""][..]),
            ("ed,up,inf", &["r.csv, line 14, column 3", "\"inf\""]),
            ("ed,up,1e20", &["r.csv, line 14, column 3", "largest rating"]),
            ("ed,up", &["r.csv, line 14, column 3", "2 cells"]),
            ("ed,up,3,5", &["r.csv, line 14, column 4", "quotes"]),
            ("ed,\"up,3", &["r.csv, line 14", "quote"]),
            ("user,item,rating", &["r.csv, line 14, column 3"]),
        ] {
            let file = format!("{RATINGS}{row}\nfay,up,2\n").replace('\n', line_end);
            folder.write("r.csv", file).says("train r.csv -o model", 1, words);
        }
    }
    assert_eq!(folder.read("model"), b"precious");
}

#[test]
fn a_bad_first_row_is_not_taken_for_a_header_or_a_title() {
    for first in ["1,2,five", "1,2", "ann,up,five"] {
        let file = format!("{first}\n{},3,4\n2,3,4\n2,4,1\n", first.split(',').next().unwrap());
        Folder::new().write("r.csv", file).says("train r.csv -o model", 1, &["line 1, column 3"]);
    }
}

#[test]
fn files_that_cannot_be_read_as_ratings() {
    for (file, words) in [
        (&b""[..], &["is empty"][..]),
        (b"user,item,rating\n", &["no ratings"]),
        (b"user,item,rating\nann,up,\n", &["no ratings"]),
        (b"ann\nbob\n", &["one column"]),
        (b"ann,Up,inf\nbob,Jaws,4\n", &["line 1, column 3"]),
        (b"ann,Up,4/5\nbob,Up,4\n", &["line 1, column 3"]),
        (b"user,item,rating\nann,\"Up,5\nbob,Up,4\ncy,\"Al\" Live,3\n", &["line 4", "quote"]),
        (b"name,a,b,Total\nann,,1,1\nbob,4,2,6\n", &["column of totals"]),
        (b"PK\x03\x04\x14\0\0\0", &["not a text table"]),
        (b"user,item,rating\n1,10,3,5\n2,11,4,5\n", &["line 2, column 4"]),
        (b"user;item;rating\n\n\nann;up;1,234\n", &["line 4, column 3", "--decimal"]),
        (b"name,a,b\nann,,1\nbob,4,2\nTotal,4,3\n", &["line 4", "totals"]),
    ] {
        Folder::new().write("r.csv", file).says("train r.csv -o model", 1, words);
    }
    Folder::new().says("train absent.csv -o model", 1, &["cannot read absent.csv"]);
    Folder::new().write("r.csv", RATINGS).says(
        "train r.csv -o m --columns user,film",
        1,
        &["no column \"film\""],
    );
}

#[test]
fn a_learning_rate_that_diverges_says_so() {
    let folder = Folder::new();
    folder.write("r.csv", generated(60, 40, |liking| 1.0 + 4.0 * liking));
    for flags in ["--lr 100", "--lr 5", "--lr 1 --no-bias", "--lr 1e30 --epochs 1"] {
        folder.says(&format!("train r.csv -o model {flags}"), 1, &["diverged", "--lr"]);
    }
    assert!(!folder.path("model").exists());
}

#[test]
fn bad_usage_is_status_2_and_names_the_value() {
    for (line, word) in [
        ("train r.csv -o m --rank 0", "'0'"),
        ("train r.csv -o m --lr -1", "'-1'"),
        ("train r.csv -o m --lr nan", "'nan'"),
        ("train r.csv -o m --holdout 1", "'1'"),
        ("train r.csv -o m --algo magic", "'magic'"),
        ("train r.csv -o m --encoding klingon", "'klingon'"),
        ("eval r.csv --folds 1", "'1'"),
        ("recommend m", "--user"),
    ] {
        Folder::new().says(line, 2, &[word]);
    }
}

#[test]
fn a_damaged_model_says_how() {
    let folder = Folder::trained(RATINGS, "");
    let model = folder.read("model");
    let changed = |at: usize| [&model[..at], &[model[at] ^ 2], &model[at + 1..]].concat();
    for (bytes, word) in [
        (model[..200].to_vec(), "cut short"),
        (changed(200), "checksum"),
        (changed(8), "format version 3"),
        (RATINGS.into(), "not a picorec model"),
    ] {
        folder.write("damaged", bytes).says("recommend damaged --user ann", 1, &["damaged", word]);
    }
}

proptest! {
    #![proptest_config(seeded_cases(100))]

    #[test]
    fn noise_gets_a_result_or_an_error(file in "(user|item|[a1-3]|[,;\t \"\n\r.é]|::|\n){0,40}") {
        let folder = Folder::trained(RATINGS, "--algo baseline");
        folder.write("noise", file);
        for line in ["train noise -o out", "pca noise", "predict model noise", "inspect model --items noise"] {
            let output = folder.command(line).output().unwrap();
            let refused = output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("error: ");
            prop_assert!(output.status.success() || refused, "{line}: {output:?}");
        }
    }
}

#[test]
fn a_last_row_of_totals_is_refused_and_a_person_called_total_is_not() {
    let folder = Folder::new();
    folder.write("r.csv", "user,item,rating\na,1,4\nb,2,3\nTotal,3,7\n").says(
        "train r.csv -o model",
        1,
        &["line 4", "totals"],
    );
    folder
        .write("r.csv", "user,item,rating\nTotal,1,4\nb,2,3\nTotal,2,5\n")
        .ok("train r.csv -o model");
}

#[test]
fn a_model_whose_parts_disagree_is_refused_though_its_checksum_is_right() {
    use picorec::model::Names;
    use picorec::{Model, factors::Predictor};

    let named = Model { item_names: Names { ends: &[1, 2], text: b"ab" }, ..Model::default() };
    let ranked = Predictor { rank: 2, ..Predictor::default() };
    for model in [
        Model { predictor: ranked, ..Model::default() },
        Model { predictor: ranked, ..named },
        Model { item_counts: &[1], ..named },
        Model { item_counts: &[1, 2, 3], ..named },
    ] {
        let mut bytes = Vec::new();
        picorec::image::write(&model, |piece| bytes.extend(piece)).unwrap();
        Folder::new().write("model", bytes).says("export model -o x --index", 1, &["do not fit"]);
    }
}
