//! What a profile remembers, and the lists that come of it.

use picorec::factors::{Predictor, Side};
use picorec::model::{Feedback, Names, Prior};
use picorec::profile::{Event, Journal, ProfileError, Profiles, Repeats, Size};
use picorec::rank::Scored;
use picorec::ratings::Scale;
use picorec::{ItemId, Model};

use crate::nor::Nor;

const SIZE: Size = Size { people: 3, history: 4, crowd: 4 };
const HOUR: u32 = 3600;

/// A model of nothing but names, which are in order.
pub fn catalogue(names: &str) -> Model<'static> {
    let ends = names.split(' ').scan(0, |end, name| {
        *end += name.len() as u32;
        Some(*end)
    });
    let item_names =
        Names { ends: Vec::from_iter(ends).leak(), text: names.replace(' ', "").leak().as_bytes() };
    Model { item_names, ..Model::default() }
}

pub fn profiles<'a>(model: &'a Model<'a>, size: Size) -> Profiles<'a> {
    Profiles::new(model, size, vec![0.0; size.memory(model.predictor.rank)].leak()).unwrap()
}

fn list(profiles: &mut Profiles, person: usize, time: Option<u32>) -> String {
    let (names, mut places) = (profiles.model().item_names, [Scored::default(); 9]);
    profiles
        .recommend(person, time, &mut places)
        .unwrap()
        .iter()
        .map(|place| names.get(place.id.index()).unwrap())
        .collect()
}

fn choose(profiles: &mut Profiles, person: usize, items: &str, time: Option<u32>) {
    for name in items.bytes() {
        profiles
            .observe(person, profiles.model().find_item(&[name]).unwrap(), Event::Chose, time)
            .unwrap();
    }
}

#[test]
fn habits_follow_the_time_of_day_and_a_newcomer_gets_the_crowds() {
    let model = catalogue("a b c d");
    let mut profiles = profiles(&model, SIZE);
    for day in 0..5 {
        choose(&mut profiles, 0, "c", Some((24 * day + 7) * HOUR));
        choose(&mut profiles, 0, "d", Some((24 * day + 19) * HOUR));
    }
    for person in [0, 1] {
        assert_eq!(
            [127, 139].map(|hour| list(&mut profiles, person, Some(hour * HOUR))),
            ["cdab", "dcab"]
        );
    }
    (0..12).for_each(|_| profiles.observe(0, ItemId(2), Event::Skipped, None).unwrap());
    assert_eq!(list(&mut profiles, 0, None), "dabc");
}

#[test]
fn a_shop_learns_that_nothing_is_bought_twice_in_a_visit() {
    let model = catalogue("a b c d");
    let mut profiles = profiles(&model, SIZE);
    (1..30).for_each(|day| {
        choose(&mut profiles, 0, ["abc", "cab", "ba"][day as usize % 3], Some(24 * day * HOUR))
    });
    choose(&mut profiles, 0, "ab", Some(24 * 30 * HOUR));
    assert!(list(&mut profiles, 0, Some(24 * 30 * HOUR + 60)).starts_with('c'));
}

#[test]
fn repeats_are_allowed_left_out_or_rested() {
    let model = catalogue("a b c d");
    let mut profiles = profiles(&model, SIZE);
    choose(&mut profiles, 0, "dd", Some(HOUR));
    choose(&mut profiles, 0, "c", Some(3 * HOUR));
    for (repeats, expected) in [
        (Repeats::Allow, "dcab"),
        (Repeats::LeaveOut, "ab"),
        (Repeats::RestSeconds(2 * HOUR), "dab"),
        (Repeats::RestSeconds(HOUR), "dcab"),
        (Repeats::RestVisits(1), "dab"),
        (Repeats::RestVisits(2), "ab"),
    ] {
        profiles.repeats = repeats;
        assert_eq!(list(&mut profiles, 0, Some(4 * HOUR)), expected, "{repeats:?}");
    }
}

#[test]
fn a_full_history_forgets_its_faintest_and_of_those_the_oldest() {
    let model = catalogue("a b c d e f");
    let mut profiles = profiles(&model, SIZE);
    for (second, items) in (1..).zip(["aa", "d", "b", "c", "e", "f"]) {
        choose(&mut profiles, 0, items, Some(second));
    }
    let mut kept = Vec::from_iter(
        profiles.history(0).unwrap().map(|memory| (memory.item.unwrap().0, memory.weight)),
    );
    kept.sort_by_key(|(item, _)| *item);
    assert_eq!(kept, [(0, 2.0), (2, 1.0), (4, 1.0), (5, 1.0)]);
}

#[test]
fn history_outlives_items_that_are_added_removed_and_brought_back() {
    let mut flash = Nor::<512>::new(4, 0);
    let [first, second, third] = ["b c d", "a d e", "a b c d e"].map(catalogue);
    let mut old = profiles(&first, SIZE);
    choose(&mut old, 0, "ccccddb", Some(HOUR));
    Journal::create(&mut flash, &old).unwrap();

    let mut new = profiles(&second, SIZE);
    let (mut journal, _) = Journal::open(&mut flash, &mut new).unwrap();
    assert_eq!(list(&mut new, 0, Some(HOUR)), "dae");
    journal.erase(&mut new, 1).unwrap();

    let mut newest = profiles(&third, SIZE);
    Journal::open(&mut flash, &mut newest).unwrap();
    assert_eq!(list(&mut newest, 0, Some(HOUR)), "cdbae");
}

#[test]
fn a_name_that_is_a_number_has_one_key_as_text_and_as_a_number() {
    let (text, mut flash) = (catalogue("7 12"), Nor::<512>::new(4, 0));
    let mut old = profiles(&text, SIZE);
    old.observe(0, ItemId(1), Event::Chose, None).unwrap();
    Journal::create(&mut flash, &old).unwrap();
    let numbers = Model { item_numbers: &[0, 3, 12], item_counts: &[0; 3], ..Model::default() };
    let mut new = profiles(&numbers, SIZE);
    Journal::open(&mut flash, &mut new).unwrap();
    assert_eq!(new.history(0).unwrap().next().unwrap().item, numbers.find_item(b"12"));
}

#[test]
fn ratings_are_folded_into_the_model_afresh_after_each_event() {
    let scale = Scale { min: 1.0, max: 5.0, mean: 3.0, deviation: 1.0 };
    let items = Side { biases: &[0.0; 4], factors: &[1.0, -1.0, 0.9, -0.9] };
    let (predictor, mut memory) =
        (Predictor { scale, offset: 3.0, rank: 1, items, ..Predictor::default() }, [0.0; 4]);
    let prior = Prior::new(&predictor, Feedback::Ratings { noise: 0.1 }, &mut memory).unwrap();
    let model = Model { predictor, prior, ..catalogue("a b c d") };
    let mut profiles = profiles(&model, SIZE);
    for (stars, expected) in [(5.0, "cdb"), (1.0, "bdc")] {
        profiles.observe(0, ItemId(0), Event::Rated(stars), None).unwrap();
        assert_eq!(list(&mut profiles, 0, None), expected);
        assert!((profiles.predict(0, ItemId(2)).unwrap().rating - stars).abs() < 0.7);
    }
    for rating in [0.9, 5.1, f32::NAN] {
        assert_eq!(
            profiles.observe(0, ItemId(0), Event::Rated(rating), None),
            Err(ProfileError::Rating)
        );
    }
    assert_eq!(profiles.observe(3, ItemId(0), Event::Chose, None), Err(ProfileError::Person));
    assert_eq!(profiles.observe(0, ItemId(4), Event::Chose, None), Err(ProfileError::Item));
}
