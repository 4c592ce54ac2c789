//! New people and new items in MovieLens 100K. Run with `--nocapture`, these print their figures.

use std::collections::BTreeMap;

use picorec::model::Survey;
use picorec::ratings::Entry;
use picorec::{Errors, ItemId, Model, image};
use picorec_sim::serving::Serving;
use zerocopy::IntoBytes;

use crate::support::{Folder, column, numbers, public_data};

/// Writes the rows whose id in `column` leaves `remainder` over 5 to `new`, and the others to `old`.
fn part(folder: &Folder, file: &str, column: usize, remainder: u32, [old, new]: [&str; 2]) {
    let text = std::fs::read_to_string(public_data(file)).unwrap();
    let is_new = |line: &&str| {
        line.split('\t').nth(column).unwrap().parse::<u32>().unwrap() % 5 == remainder
    };
    let (new_rows, old_rows): (Vec<_>, Vec<_>) = text.lines().partition(is_new);
    folder.write(old, old_rows.join("\n")).write(new, new_rows.join("\n"));
}

/// Each row's user, item and rating.
fn rows(folder: &Folder, file: &str) -> Vec<(String, String, f32)> {
    let row = |line: &str| {
        let cells: Vec<_> = line.split('\t').collect();
        (cells[0].into(), cells[1].into(), cells[2].parse().unwrap())
    };
    str::from_utf8(&folder.read(file)).unwrap().lines().map(row).collect()
}

fn rmse(folder: &Folder, model: &str, test: &str, flags: &str) -> f32 {
    let (predictions, mut errors) =
        (folder.json(&format!("predict {model} {test} {flags}")), Errors::default());
    numbers(&column(&predictions, "prediction"))
        .iter()
        .zip(rows(folder, test))
        .for_each(|(&ours, (.., rating))| errors.add(ours as f32, rating));
    errors.rmse()
}

fn without_a_fifth_of_the_people(fifth: u32) -> Folder {
    let folder = Folder::new();
    part(&folder, &format!("ml-100k/u{}.base", fifth + 1), 0, fifth, ["others", "history"]);
    part(&folder, &format!("ml-100k/u{}.test", fifth + 1), 0, fifth, ["unused", "test"]);
    folder.ok("train others -o model");
    folder
}

#[test]
#[ignore = "needs the public data in PICOREC_DATA"]
fn people_who_are_folded_in_are_within_0_01_of_trained_ones() {
    let folder = without_a_fifth_of_the_people(0);
    folder.ok("train DATA/ml-100k/u1.base -o whole");
    folder.ok("export model -o image --int8");
    let trained = rmse(&folder, "whole", "test", "");
    let [folded, int8] =
        ["model", "image"].map(|model| rmse(&folder, model, "test", "--history history"));
    println!("trained {trained}, folded in {folded}, from int8 {int8}");
    assert!(folded.max(int8) <= trained + 0.01);
}

/// The first five of the survey's questions that the person can answer.
fn surveyed(model: &Model, known: &[Entry]) -> Vec<Entry> {
    let mut memory = vec![0.0; Survey::memory(model.predictor.rank)];
    let (mut survey, mut left, mut answers) =
        (Survey::new(model, &mut memory).unwrap(), known.to_vec(), Vec::new());
    while answers.len() < 5
        && let Some(item) = survey.next(|item| left.iter().all(|entry| entry.index != item.0))
    {
        survey.answered(item);
        answers.extend(left.extract_if(.., |entry| entry.index == item.0));
    }
    answers
}

/// The RMSE after the survey, after five of a person's own ratings at random, and after none.
fn errors_after_five_answers(fifth: u32) -> [f32; 3] {
    let folder = without_a_fifth_of_the_people(fifth);
    let bytes = folder.read("model");
    let mut words = vec![0u32; bytes.len() / 4];
    words.as_mut_bytes().copy_from_slice(&bytes);
    let model = image::open(words.as_bytes()).unwrap();
    let mut people = BTreeMap::<String, [Vec<Entry>; 2]>::new();
    for (part, file) in ["history", "test"].into_iter().enumerate() {
        for (user, item, value) in rows(&folder, file) {
            people.entry(user).or_default()[part]
                .extend(model.item_named(&item).map(|item| Entry { index: item.0, value }));
        }
    }
    let (mut memory, rng) = (model.room_to_fold_in(), &mut picorec::seeded(1));
    let mut error_after = |choose: &mut dyn FnMut(&[Entry]) -> Vec<Entry>| {
        let mut errors = Errors::default();
        for [known, test] in people.values().filter(|[_, test]| !test.is_empty()) {
            let (mut answers, mut recommender) =
                (choose(known), model.recommender(&mut []).unwrap());
            answers.sort_by_key(|entry| entry.index);
            let focus = recommender.focus(model.newcomer(&answers, &mut memory).unwrap());
            test.iter().for_each(|entry| {
                errors.add(focus.predict(ItemId(entry.index)).rating, entry.value)
            });
        }
        errors.rmse()
    };
    let random = (0..20)
        .map(|_| error_after(&mut |known| picorec::draw(&mut known.to_vec(), 5, rng).1.to_vec()))
        .sum::<f32>()
        / 20.0;
    [error_after(&mut |known| surveyed(&model, known)), random, error_after(&mut |_| Vec::new())]
}

#[test]
#[ignore = "needs the public data in PICOREC_DATA"]
fn five_survey_answers_beat_five_random_ones() {
    let folds = Vec::from_iter((0..5).map(errors_after_five_answers));
    let [survey, random, none] =
        [0, 1, 2].map(|at| folds.iter().map(|errors| errors[at]).sum::<f32>() / 5.0);
    println!(
        "five survey answers {survey}, five random ones {random}, none {none}; by fold {folds:?}"
    );
    assert!(survey < random && random < none);
}

#[test]
#[ignore = "needs the public data in PICOREC_DATA"]
fn genres_and_year_predict_unrated_items_within_1_05() {
    let folder = Folder::new();
    part(&folder, "ml-100k/u.data", 1, 0, ["rated", "unrated"]);
    let [with, without] = ["--items DATA/ml-100k/u.item --encoding latin1", ""].map(|flags| {
        folder.ok(&format!("train rated -o model {flags}"));
        rmse(&folder, "model", "unrated", "")
    });
    println!("unrated items {with}, with no attributes {without}");
    assert!(with <= 1.05);
}
