//! Rules, diversity and exploration.

use picorec::factors::{Predictor, Side};
use picorec::model::{Pick, Rated, RatedItems, ScanOrder, Shaping};
use picorec::profile::{Event, Size};
use picorec::rank::{ItemSet, Rules, Scored};
use picorec::{ItemId, Model, UserId};
use proptest::prelude::*;
use rand_core::Rng;

use crate::uniform;

/// One person, who has rated items 1 and 2.
fn model(items: usize, seed: u64) -> Model<'static> {
    let rng = &mut picorec::seeded(seed);
    let mut values =
        |len| &*Vec::from_iter((0..len).map(|_| (uniform(rng) * 4.0).round() / 4.0 + 0.01)).leak();
    let (users, side) = (
        Side { biases: values(1), factors: values(5) },
        Side { biases: values(items), factors: values(5 * items) },
    );
    let predictor = Predictor { rank: 5, users, items: side, ..Predictor::default() };
    let order = ScanOrder::new(&predictor, vec![0.0; ScanOrder::memory(items)].leak()).unwrap();
    Model {
        predictor,
        order,
        rated: Rated { ends: &[2], items: RatedItems::Narrow(&[1, 2]) },
        ..Model::default()
    }
}

fn shaped(model: &Model, shaping: &Shaping, len: usize, rng: &mut impl Rng) -> Vec<Pick> {
    let (mut places, mut picks) =
        (vec![Scored::default(); shaping.places(len)], vec![Pick::default(); len]);
    model
        .recommender(&mut [])
        .unwrap()
        .focus(model.person(UserId(0)))
        .shaped(shaping, rng, &mut places, &mut picks)
        .0
        .to_vec()
}

/// Takes each item in turn that the rules still let in.
fn obeying(rules: &Rules, items: impl Iterator<Item = ItemId>) -> Vec<ItemId> {
    let group = |item: &ItemId| rules.groups.get(item.index()).copied().filter(|&group| group > 0);
    items
        .filter(|&item| {
            !rules.deny.contains(item) && rules.allow.is_none_or(|set| set.contains(item))
        })
        .fold(Vec::new(), |mut list, item| {
            let has_room = group(&item).is_none()
                || list.iter().filter(|other| group(other) == group(&item)).count() < rules.cap;
            list.extend(has_room.then_some(item));
            list
        })
}

proptest! {
    #![proptest_config(crate::seeded_cases(400))]

    #[test]
    fn rules_give_the_list_that_sorting_and_filtering_would_and_shaping_keeps_them(
        items in 3..120usize,
        seed in any::<u64>(),
        allow in prop::option::of(prop::collection::vec(any::<u8>(), 0..16)),
        deny in prop::collection::vec(any::<u8>(), 0..8),
        groups in prop::collection::vec(0..6u16, 0..130),
        cap in 1..4usize,
        len in 0..25usize,
    ) {
        let (model, rng) = (model(items, seed), &mut picorec::seeded(seed));
        let rules = Rules { allow: allow.as_deref().map(ItemSet), deny: ItemSet(&deny), groups: &groups, cap };
        let ids = |picks: Vec<Pick>| Vec::from_iter(picks.iter().map(|pick| pick.id));
        let mut expected = obeying(&rules, ids(shaped(&model, &Shaping::default(), items, rng)).into_iter());
        expected.truncate(len);
        prop_assert_eq!(&ids(shaped(&model, &Shaping { rules, ..Shaping::default() }, len, rng)), &expected);

        let list = ids(shaped(&model, &Shaping { rules, diversity: 0.5, explore: 0.45, holdout: 0.3 }, len, rng));
        prop_assert!(list.len() == expected.len() && obeying(&rules, list.iter().copied()) == list);
        prop_assert!(list.iter().enumerate().all(|(at, item)| !list[..at].contains(item) && ![1, 2].contains(&item.0)));

        let mut profiles = crate::profiles::profiles(&model, Size { people: 1, history: 8, crowd: 8 });
        (0..9).for_each(|step| profiles.observe(0, ItemId(step * step % items as u32), Event::Chose, None).unwrap());
        let all = Vec::from_iter(profiles.recommend(0, None, &mut vec![Scored::default(); items]).unwrap().iter().map(|place| place.id));
        let (mut places, mut picks) = (vec![Scored::default(); len], vec![Pick::default(); len]);
        let list = profiles.shaped(0, None, &Shaping { rules, ..Shaping::default() }, rng, &mut places, &mut picks).unwrap();
        prop_assert_eq!(ids(list.to_vec()), Vec::from_iter(obeying(&rules, all.into_iter()).into_iter().take(len)));
    }
}

#[test]
fn each_propensity_is_how_often_its_item_is_shown() {
    const LISTS: usize = 20_000;
    let groups = Vec::from_iter((0..30).map(|item| item % 9));
    let capped = Rules { deny: ItemSet(&[0, 0b11]), groups: &groups, cap: 1, ..Rules::default() };
    for (rules, explore, holdout, len) in
        [(Rules::default(), 0.1, 0.0, 5), (Rules::default(), 0.9, 0.1, 20), (capped, 0.5, 0.2, 5)]
    {
        let (model, rng) = (model(30, 1), &mut picorec::seeded(2));
        let (mut shown, mut stated, mut holdouts) = ([0.0; 30], [None; 30], 0.0);
        for _ in 0..LISTS {
            let list =
                shaped(&model, &Shaping { rules, explore, holdout, diversity: 0.2 }, len, rng);
            holdouts += f32::from(list[0].is_holdout) / LISTS as f32;
            for pick in list {
                shown[pick.id.index()] += 1.0 / LISTS as f32;
                assert_eq!(
                    *stated[pick.id.index()].get_or_insert(pick.propensity),
                    pick.propensity
                );
            }
        }
        assert!((holdouts - holdout).abs() < 0.01);
        for (shown, stated) in shown.into_iter().zip(stated.map(|stated| stated.unwrap_or(0.0))) {
            let deviation = (stated * (1.0 - stated) / LISTS as f32).sqrt();
            assert!((shown - stated).abs() < 4.0 * deviation + 1e-3, "{shown} against {stated}");
        }
        assert!((stated.into_iter().flatten().sum::<f32>() - len as f32).abs() < 1e-3);
    }
}

#[test]
fn diversity_puts_something_else_before_a_twin() {
    let users = Side { biases: &[0.0], factors: &[1.0, 1.0] };
    let items = Side { biases: &[0.0; 4], factors: &[1.0, 0.0, 0.99, 0.0, 0.0, 0.95, -1.0, 0.0] };
    let model = Model {
        predictor: Predictor { rank: 2, users, items, ..Predictor::default() },
        ..Model::default()
    };
    let second = |item_counts, diversity| {
        shaped(
            &Model { item_counts, ..model },
            &Shaping { diversity, ..Shaping::default() },
            2,
            &mut picorec::seeded(0),
        )[1]
        .id
        .0
    };
    assert_eq!(
        [second(&[5; 4], 0.0), second(&[5; 4], 0.3), second(&[5, 5, 500, 5], 0.3)],
        [1, 2, 1]
    );
}

#[test]
fn with_no_groups_a_holdout_is_even_over_all_that_the_person_has_not_seen() {
    let list = shaped(
        &model(9, 1),
        &Shaping { holdout: 1.0, ..Shaping::default() },
        5,
        &mut picorec::seeded(1),
    );
    assert!(
        list.len() == 5 && list.iter().all(|pick| pick.is_holdout && pick.propensity == 5.0 / 7.0)
    );
}
