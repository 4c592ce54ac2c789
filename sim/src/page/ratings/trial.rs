//! How a model does on ratings that it was not trained on: by epoch, and beside the baselines.

use std::cmp::Reverse;

use anyhow::Result;
use picorec::factors::Predictor;
use picorec::model::Feedback;
use picorec::{Model, Rating};
use serde_json::{Value, json};

use crate::finishing::finish;
use crate::page::{shown, spread};
use crate::splits::Split;
use crate::testing::Test;
use crate::threads::Threads;
use crate::training::{Algo, RatedBuffers, Recipe, Step, algorithm_name};

/// At most this many ratings of each kind measure an epoch.
const PROBES: usize = 500_000;
const MAX_POINTS: usize = 1000;
/// A test figure that ends this much worse than its best has overfitted.
const OVERFITTING: f32 = 0.01;
const TAIL_BANDS: usize = 10;

#[derive(Clone, Copy)]
struct Point {
    epoch: u32,
    train: Option<f32>,
    test: f32,
}

pub fn run(recipe: Recipe, split: Split) -> Result<Value> {
    let Split { train, test } = &split;
    let mut points = Vec::<Result<Point>>::new();
    let (measure, mut is_first_run) = (measurer(recipe, &split), true);
    // Where `sgd` first searches for the epoch to stop at, that run is the one that goes past it.
    let mut observe = |step: Step| {
        if let Some((epoch, predictor)) = step.into_model() {
            is_first_run &= epoch as usize > points.len();
            points.extend(is_first_run.then(|| measure(epoch, predictor)));
        }
    };
    let (mut methods, items) = (Vec::new(), recipe.items_on_offer(train));
    for &algo in [recipe.algo].iter().chain(Algo::baselines(train)) {
        let judge =
            |model: Model| standing(&model, &Test::new(&model, test, false), items, recipe.threads);
        methods.push(Recipe { algo, ..recipe }.train(train.clone(), &mut observe, judge)?);
    }
    Ok(json!({
        "trained": train.ratings.len(),
        "tested": test.ratings.len(),
        "curve": curve(&points.into_iter().collect::<Result<Vec<_>>>()?),
        "methods": methods,
    }))
}

/// Gives an epoch's RMSEs or, for events, the NDCG of its lists.
fn measurer<'a>(
    recipe: Recipe<'a>,
    Split { train, test }: &'a Split,
) -> impl Fn(u32, Predictor) -> Result<Point> + 'a {
    let [user_names, item_names] = [train.users.view(), train.items.view()];
    let (users, items) =
        (test.users.quiet_positions_in(user_names), test.items.quiet_positions_in(item_names));
    let probes: [Vec<Rating>; 2] =
        [spread(&train.ratings, PROBES), spread(&test.renumbered(&users, &items), PROBES)];
    let rated = (recipe.algo == Algo::Implicit)
        .then(|| RatedBuffers::of(&train.ratings, train.users.count(), train.items.count()));
    move |epoch, predictor| {
        let Some(rated) = &rated else {
            let [train, test] = probes.each_ref().map(|own| predictor.errors(own).rmse());
            return Ok(Point { epoch, train: Some(train), test });
        };
        let (item_counts, rated) = (&*rated.item_counts, rated.view());
        let model =
            Model { predictor, item_counts, rated, user_names, item_names, ..Model::default() };
        // Nobody is folded in, so only the kind of feedback matters.
        let feedback = Feedback::Events { confidence: 1.0, ridge: 0.0, growth: 0.0 };
        finish(model, feedback, None, |model| {
            let lists = Test::new(&model, test, false).lists(0.0, recipe.threads)?;
            Ok(Point { epoch, train: None, test: lists.qualities[0].ndcg() })
        })
    }
}

fn curve(points: &[Point]) -> Value {
    // An error is better lower, and NDCG higher.
    let loss = |point: &Point| if point.train.is_some() { point.test } else { -point.test };
    let best = points.iter().min_by(|first, second| loss(first).total_cmp(&loss(second)));
    let (Some(best), Some(last)) = (best, points.last()) else { return Value::Null };
    let mut drawn = [&spread(points, MAX_POINTS)[..], &[*best, *last]].concat();
    drawn.sort_by_key(|point| point.epoch);
    drawn.dedup_by_key(|point| point.epoch);
    let point = |point: &Point| json!({ "epoch": point.epoch, "train": point.train.map(shown), "test": shown(point.test) });
    json!({
        "points": drawn.iter().map(point).collect::<Value>(),
        "best": point(best),
        "overfits": loss(last) - loss(best) > OVERFITTING * best.test,
    })
}

fn standing(model: &Model, test: &Test, items: usize, threads: &Threads) -> Result<Value> {
    let ([errors, _], lists) = (test.errors(threads)?, test.lists(0.0, threads)?);
    let mut order = Vec::from_iter(0..model.item_counts.len());
    order.sort_by_key(|&item| Reverse(model.item_counts[item]));
    Ok(json!({
        "name": algorithm_name(model.algorithm),
        "rmse": test.has_errors().then(|| shown(errors.rmse())),
        "ndcg": shown(lists.qualities[0].ndcg()),
        "recall": shown(lists.qualities[0].recall()),
        "coverage": shown(lists.coverage(items)),
        "listShares": shares(&order, items, &lists.appearances),
        "ratingShares": shares(&order, items, model.item_counts),
    }))
}

/// How some counts are shared among even bands of `items`, of which `order` has the first.
fn shares(order: &[usize], items: usize, counts: &[u32]) -> Value {
    let bands = TAIL_BANDS.min(items);
    let mut sums = vec![0.0; bands];
    for (position, &item) in order.iter().enumerate() {
        sums[position * bands / items] += f64::from(counts[item]);
    }
    let total = sums.iter().sum::<f64>().max(1.0);
    sums.into_iter().map(|sum| shown((sum / total) as f32)).collect()
}
