use picorec::factors::{self, Factors, FactorsError, Predictor, Side};
use picorec::ratings::Scale;
use picorec::{
    FixedFactors, ItemId, OneThread, Rating, Ratings, Sgd, Source, UserId, Workers, seeded,
};

use crate::tastes;

type Table<const K: usize> = (Vec<[f32; K]>, Vec<f32>);

fn on_heap<const K: usize>(users: usize, items: usize) -> Factors<Table<K>, Table<K>, K> {
    let table = |rows| (vec![[0.0; K]; rows], vec![0.0; rows]);
    Factors::in_tables(table(users), table(items))
}

fn fitted<const K: usize>(ratings: &[Rating], sgd: &Sgd) -> Factors<Table<K>, Table<K>, K> {
    let mut model = on_heap(120, 80);
    model.fit(&mut ratings.to_vec(), sgd, &mut seeded(0)).unwrap();
    model
}

/// Sorted training ratings, and a fifth held out.
fn split(ratings: Vec<Rating>) -> [Vec<Rating>; 2] {
    let part = |held| ratings.iter().enumerate().filter(move |(at, _)| (at % 5 == 0) == held);
    [false, true].map(|held| part(held).map(|(_, rating)| *rating).collect())
}

#[test]
fn a_prediction_is_the_dot_product() {
    let side = |factors| Side { biases: &[0.0], factors };
    let (users, items) = (side(&[1.0, -3.0, 3.0]), side(&[1.0, 3.0, 3.0]));
    let stored = Predictor { rank: 3, users, items, ..Predictor::default() };
    let mut model = FixedFactors::<2, 2, 3>::new();
    model.load(&stored).unwrap();
    assert_eq!(model.predict(UserId(0), ItemId(0)).score, 1.0);

    let wrong_rank = FixedFactors::<2, 2, 4>::new().load(&stored);
    assert_eq!(wrong_rank, Err(FactorsError::Rank { expected: 4, found: 3 }));
    assert_eq!(FixedFactors::<0, 2, 3>::new().load(&stored), Err(FactorsError::Capacity));
}

fn follows_plain_f64<const K: usize>() {
    let (rate, weight) = (0.02, 0.08);
    let mut ratings = tastes(9, 7, 0.7);
    let rng = &mut seeded(3);
    picorec::draw(&mut ratings, usize::MAX, rng);
    let mut model = on_heap::<K>(9, 7);
    model.fit(&mut ratings, &Sgd::textbook(1e-30, 0.0, 1), rng).unwrap();
    let mut stepped = model.clone();
    let widen = |side: Side| Vec::from_iter(side.factors.iter().map(|&value| f64::from(value)));
    let (mut users, mut items) = (widen(model.predictor().users), widen(model.predictor().items));

    let pace = Sgd::textbook(rate as f32, weight as f32, 30).pace(&Scale::of(&ratings), 0);
    for _ in 0..30 {
        let mut squares = 0.0;
        for &rating in &ratings {
            let p = &mut users[rating.user.index() * K..][..K];
            let q = &mut items[rating.item.index() * K..][..K];
            let error =
                f64::from(rating.value) - p.iter().zip(&*q).map(|(p, q)| p * q).sum::<f64>();
            for (p, q) in p.iter_mut().zip(q) {
                (*p, *q) = (
                    *p + rate * (error * *q - weight * *p),
                    *q + rate * (error * *p - weight * *q),
                );
            }
            squares += error * error;
            stepped.step(rating, &pace, rng).unwrap();
        }
        let rmse = model.epoch(&ratings, &pace, rng).unwrap();
        assert!((f64::from(rmse) - (squares / ratings.len() as f64).sqrt()).abs() < 1e-4);
    }
    let learned = model.predictor();
    let pairs = widen(learned.users)
        .into_iter()
        .zip(users)
        .chain(widen(learned.items).into_iter().zip(items));
    assert!(pairs.into_iter().all(|(ours, plain)| (ours - plain).abs() < 1e-4));
    assert!(learned.users.biases.iter().chain(learned.items.biases).all(|&bias| bias == 0.0));
    assert_eq!(stepped.predictor(), learned, "an epoch is its steps, bit for bit");
}

#[test]
fn the_textbook_form_follows_a_plain_f64_version() {
    follows_plain_f64::<2>();
    follows_plain_f64::<11>();
    follows_plain_f64::<32>();
}

#[test]
fn the_textbook_start_has_a_deviation_of_a_tenth() {
    let model = fitted::<32>(&tastes(120, 80, 0.2), &Sgd::textbook(1e-30, 0.0, 1));
    let factors = model.predictor().users.factors;
    let variance = factors.iter().map(|value| value * value).sum::<f32>() / factors.len() as f32;
    assert!((variance.sqrt() - 0.1).abs() < 0.005);
}

#[test]
fn the_default_learns_alike_on_any_scale() {
    for (shift, stretch) in [(0.0, 1.0), (-3.0, 5.0), (0.0, 1e-4), (1e4, 300.0)] {
        let moved = |rating: Rating| Rating { value: (rating.value + shift) * stretch, ..rating };
        let [train, test] = split(tastes(120, 80, 0.4).into_iter().map(moved).collect());
        let rmse = fitted::<8>(&train, &Sgd::default()).predictor().errors(&test).rmse() / stretch;
        assert!(rmse < 0.3, "the noise is 0.23 and the spread 0.75, but the error is {rmse}");
    }
}

#[test]
fn the_default_stops_before_it_overfits() {
    let rng = &mut seeded(9);
    let noisy =
        |rating: Rating| Rating { value: rating.value + 2.0 * crate::uniform(rng), ..rating };
    let [train, test] = split(tastes(120, 80, 0.4).into_iter().map(noisy).collect());
    let rmse = |epochs| {
        fitted::<32>(&train, &Sgd { epochs, ..Sgd::default() }).predictor().errors(&test).rmse()
    };
    assert!(rmse(None) < 0.97 * rmse(Some(200)));
}

#[test]
fn a_number_of_epochs_runs_exactly_and_reports_the_holdout() {
    let sgd = Sgd { epochs: Some(7), holdout: Some(0.2), ..Sgd::default() };
    let mut seen = Vec::new();
    let observe = &mut |epoch: &factors::Epoch, _: &Predictor| {
        seen.push((epoch.number, epoch.holdout_rmse.is_some()))
    };
    on_heap::<4>(20, 20)
        .fit_with(&mut tastes(20, 20, 0.5), &sgd, &mut seeded(0), &OneThread, observe)
        .unwrap();
    assert_eq!(seen, Vec::from_iter((1..=7).map(|number| (number, true))));
}

#[test]
fn padding_the_rank_changes_no_bit() {
    let (ratings, sgd) = (tastes(120, 80, 0.2), Sgd { rank: Some(3), ..Sgd::default() });
    let (tight, padded) = (fitted::<3>(&ratings, &sgd), fitted::<16>(&ratings, &sgd));
    for rating in ratings {
        assert_eq!(
            tight.predict(rating.user, rating.item),
            padded.predict(rating.user, rating.item)
        );
    }
}

#[test]
fn the_order_of_parallel_jobs_changes_no_bit_and_every_rating_is_learned() {
    struct Backwards(std::cell::Cell<usize>);
    impl Workers for Backwards {
        fn run<Job: Send>(&self, jobs: &mut [Job], work: impl Fn(&mut Job) + Sync) {
            self.0.set(self.0.get() + jobs.len());
            jobs.iter_mut().rev().for_each(work);
        }
    }
    let (ratings, sgd) = (tastes(1500, 900, 0.4), Sgd { epochs: Some(3), ..Sgd::default() });
    let (mut forwards, mut backwards) = (on_heap::<8>(1500, 900), on_heap::<8>(1500, 900));
    let (mut shuffled, workers) = (ratings.clone(), Backwards(0.into()));
    forwards.fit(&mut ratings.clone(), &sgd, &mut seeded(0)).unwrap();
    backwards.fit_with(&mut shuffled, &sgd, &mut seeded(0), &workers, &mut |_, _| {}).unwrap();
    assert!(workers.0.get() > 3, "there were jobs to share");
    assert_eq!(forwards.predictor(), backwards.predictor());
    assert!(forwards.predictor().errors(&ratings).rmse() < 0.3);
    shuffled.sort_by_key(Rating::key);
    assert_eq!(shuffled, ratings);
}

#[test]
fn divergence_is_an_error_that_leaves_no_nan() {
    let (ratings, rng) = (tastes(120, 80, 0.2), &mut seeded(0));
    let mut model = on_heap::<8>(120, 80);
    let is_finite = |model: &Predictor| {
        model.users.factors.iter().chain(model.items.factors).all(|value| value.is_finite())
    };
    for sgd in [Sgd::textbook(0.9, 0.0, 5), Sgd { learning_rate: Some(50.0), ..Sgd::default() }] {
        assert_eq!(model.fit(&mut ratings.clone(), &sgd, rng), Err(FactorsError::Diverged));
        assert!(is_finite(&model.predictor()));
    }
    let pace = Sgd::textbook(9.0, 0.0, 1).pace(&Scale::of(&ratings), 0);
    assert_eq!(model.epoch(&ratings, &pace, rng), Err(FactorsError::Diverged));
    let failure = ratings.iter().find_map(|&rating| model.step(rating, &pace, rng).err());
    assert_eq!(failure, Some(FactorsError::Diverged));
    assert!(is_finite(&model.predictor()));
}

#[test]
fn bad_calls_are_errors() {
    let fit = |ratings: &mut [Rating], sgd| {
        FixedFactors::<2, 2, 2>::new().fit(ratings, &sgd, &mut seeded(0))
    };
    let sgd = Sgd::default();
    assert_eq!(fit(&mut [], sgd), Err(FactorsError::NoRatings));
    assert_eq!(fit(&mut [Rating::new(2, 0, 1.0)], sgd), Err(FactorsError::Capacity));
    assert_eq!(fit(&mut [Rating::new(0, 0, f32::NAN)], sgd), Err(FactorsError::OutOfRange));
    assert_eq!(
        fit(&mut [Rating::default()], Sgd { rank: Some(3), ..sgd }),
        Err(FactorsError::OutOfRange)
    );
}

#[test]
fn a_prediction_names_its_source_and_keeps_the_known_bias() {
    let model = fitted::<4>(&tastes(100, 70, 0.3), &Sgd::default());
    let (known, mean) = (model.predictor(), model.predictor().scale.mean);
    let predict = |user, item| {
        let prediction = model.predict(UserId(user), ItemId(item));
        (prediction.source, prediction.score)
    };
    assert_eq!(predict(0, 0).0, Source::Model);
    assert_eq!(predict(0, 75), (Source::UserBias, mean + known.users.biases[0]));
    assert_eq!(predict(110, 0), (Source::ItemBias, mean + known.items.biases[0]));
    assert_eq!(predict(u32::MAX, u32::MAX), (Source::GlobalMean, mean));
}

#[test]
fn a_list_holds_only_unrated_items_that_the_model_has_met() {
    let ratings = Ratings::from_sorted(tastes(100, 70, 0.3)).unwrap();
    let list =
        fitted::<4>(ratings.as_slice(), &Sgd::default()).recommend::<80>(UserId(0), &ratings);
    assert_eq!(list.len(), 70 - ratings.of_user(UserId(0)).len());
    assert!(list.iter().all(|item| ratings.get(UserId(0), item.id).is_none()));
}

#[test]
fn svd_beats_the_biases_and_at_full_rank_gives_the_ratings_back() {
    let [train, test] = split(tastes(60, 21, 0.8));
    let store = Ratings::from_sorted(&train).unwrap();
    let memory = |rank| vec![0.0; factors::svd_memory(train.len(), 60, 21, rank)].leak();
    let svd = |rank| factors::fit_svd(&store, 60, 21, rank, memory(rank)).unwrap();
    let biases = factors::fit_biases(&train, 60, 21, memory(0)).unwrap();
    assert!(svd(2).errors(&test).rmse() < 0.8 * biases.errors(&test).rmse());
    assert!(svd(21).errors(&train).rmse() < 1e-4);
}
