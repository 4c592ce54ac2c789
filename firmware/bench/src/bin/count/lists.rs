//! The top 10 of each person in a model, less what they rated.

use core::hint::black_box;

use picorec::model::RatedItems;
use picorec::rank::Scored;
use picorec::ratings::Entry;
use picorec::{ItemId, Model, Rating, Ratings, UserId};

use crate::machine::{Mean, print_bits, stack_of};

const MAX_ITEMS: usize = 2048;
const MAX_RANK: usize = 32;

#[repr(C)]
struct Query {
    table: *const (),
    weights: *const (),
    biases: *const i32,
    rated: *const u16,
    rated_count: usize,
    items: usize,
    rank: usize,
    best: [u16; 10],
}

unsafe extern "C" {
    fn top_by_matrix_q15(query: &mut Query);
    fn top_by_matrix_q7(query: &mut Query);
    fn top_by_dots_q7(query: &mut Query);
}

fn people(model: &Model) -> impl Iterator<Item = UserId> {
    (0..).map(UserId).take(model.user_names.ends.len())
}

pub fn ours(name: &str, model: &Model) {
    let (recommender, mut mean) = (model.int8_recommender().unwrap(), Mean::default());
    let mut places = [Scored::default(); 10];
    for user in people(model) {
        mean.count(&mut || _ = black_box(recommender.recommend(user, black_box(&mut places))));
    }
    mean.print(format_args!("{name}-{}", model.predictor.rank));
}

/// The first 50 ratings of everyone who has so many. The working memory is on the stack.
pub fn fold_in(model: &Model, ratings: &Ratings<[Rating; 100_000]>) {
    let (mut mean, mut stack, mut sum) = (Mean::default(), 0, 0.0);
    for own in people(model).filter_map(|user| ratings.of_user(user).first_chunk::<50>()) {
        let history = own.map(|rating| Entry { index: rating.item.0.into(), value: rating.value });
        let mut work = || {
            let mut memory = [0.0; Model::newcomer_memory(16)];
            sum +=
                model.newcomer(black_box(&history), &mut memory).unwrap().row().unwrap().factors[3];
        };
        mean.count(&mut work);
        stack = stack_of(&mut work).max(stack);
    }
    print_bits(format_args!("fold-in"), [sum].into_iter());
    mean.print(format_args!("fold-in"));
    semihosting::println!("fold-in-stack {stack}");
}

pub fn cmsis(model: &Model) {
    // Each kernel with the largest factor and weight that keep its sums in range, and its shift.
    with_kernel(model, "matrix-q15", top_by_matrix_q15, (8000.0, 15), |value| value as i16);
    with_kernel(model, "matrix-q7", top_by_matrix_q7, (90.0, 7), |value| value as i8);
    with_kernel(model, "dots-q7", top_by_dots_q7, (127.0, 0), |value| value as i8);
}

fn largest(values: impl Iterator<Item = f32>) -> f32 {
    values.fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()))
}

/// Quantising the table, the person and the biases is not counted against the peer.
fn with_kernel<T: Copy + Default>(
    model: &Model,
    name: &str,
    top: unsafe extern "C" fn(&mut Query),
    (range, shift): (f32, u32),
    narrow: fn(f32) -> T,
) {
    let (items, rank) = (model.item_count(), model.predictor.rank);
    let rows = || (0..).map(ItemId).take(items).map(|item| model.int8.values(item));
    let item_unit = largest(rows().flat_map(|row| row.skip(1))) / range;
    let user_unit = largest(model.predictor.users.factors.iter().copied()) / range;
    let (mut table, mut biases) = ([T::default(); MAX_ITEMS * MAX_RANK], [0; MAX_ITEMS]);
    for ((mut row, factors), bias) in rows().zip(table.chunks_mut(rank)).zip(&mut biases) {
        *bias = (row.next().unwrap() / (item_unit * user_unit)) as i32 >> shift;
        factors.iter_mut().zip(row).for_each(|(place, factor)| *place = narrow(factor / item_unit));
    }

    let (mut mean, mut agreed) = (Mean::default(), 0);
    for user in people(model) {
        let mut weights = [T::default(); MAX_RANK];
        let factors = model.predictor.user(user).unwrap().factors;
        weights
            .iter_mut()
            .zip(factors)
            .for_each(|(place, factor)| *place = narrow(factor / user_unit));
        let RatedItems::Narrow(rated) = model.rated.of(user) else { panic!() };
        let mut query = Query {
            table: table.as_ptr().cast(),
            weights: weights.as_ptr().cast(),
            biases: biases.as_ptr(),
            rated: rated.as_ptr(),
            rated_count: rated.len(),
            items,
            rank,
            best: [0; 10],
        };
        // SAFETY: the query points to live arrays of the lengths that it gives.
        mean.count(&mut || unsafe { top(&mut query) });
        let mut places = [Scored::default(); 10];
        let (ours, _) = model.int8_recommender().unwrap().recommend(user, &mut places);
        agreed += ours.iter().filter(|item| query.best.contains(&item.id.0)).count();
    }
    // A peer that listed other items would not be doing the same job.
    assert!(agreed > people(model).count() * 7);
    mean.print(format_args!("{name}-{rank}"));
}
