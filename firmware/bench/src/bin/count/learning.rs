//! Similarity, one SGD update, and PCA.

use core::hint::black_box;

use nalgebra::SMatrix;
use picorec::neighbours::Similarity;
use picorec::pca::Stream;
use picorec::ratings::Scale;
use picorec::{FixedFactors, Rating, Ratings, Sgd, UserId};
use picorec_bench::{CHANNELS, top_three};

use crate::machine::{Mean, print_bits, stack_of};

const USERS: usize = 943;
const ITEMS: usize = 1682;

#[repr(C)]
struct Update {
    rows: [[f32; 32]; 2],
    biases: [f32; 2],
    target: f32,
    keep: f32,
    gain: f32,
}

unsafe extern "C" {
    fn arm_cosine_distance_f32(first: &[f32; ITEMS], second: &[f32; ITEMS], len: usize) -> f32;
    fn update_by_calls(update: &mut Update, rank: usize);
    fn update_unrolled(update: &mut Update, rank: usize);
}

/// Each person against the next.
pub fn similarity(ratings: &Ratings<[Rating; 100_000]>) {
    let (mut ours, mut peer) = (Mean::default(), Mean::default());
    for user in 1..USERS as u16 {
        let (first, second) = (UserId(user - 1), UserId(user));
        ours.count(&mut || {
            _ = black_box(Similarity::Cosine.between(black_box(ratings), first, second))
        });
        let mut rows = [[0.0; ITEMS]; 2];
        for (row, user) in rows.iter_mut().zip([first, second]) {
            ratings.of_user(user).iter().for_each(|rating| row[rating.item.index()] = rating.value);
        }
        peer.count(&mut || {
            // SAFETY: both rows are as long as it is told.
            _ = black_box(unsafe { arm_cosine_distance_f32(&rows[0], &rows[1], ITEMS) })
        });
    }
    ours.print(format_args!("similarity"));
    peer.print(format_args!("cosine-distance"));
}

/// Updates of a model that has met the users and items already.
pub fn updates<const K: usize>(ratings: &[Rating]) {
    let (mut model, sgd, scale) =
        (FixedFactors::<USERS, ITEMS, K>::new(), Sgd::default(), Scale::of(ratings));
    let (pace, rng) = (sgd.pace(&scale, 0), &mut picorec::seeded(0));
    model.start(&sgd, scale).unwrap();
    let [mut ours, mut by_calls, mut unrolled] = <[Mean; 3]>::default();
    for &rating in ratings.iter().step_by(100) {
        model.step(rating, &pace, rng).unwrap();
        ours.count(&mut || _ = black_box(model.step(black_box(rating), black_box(&pace), rng)));
        let target = rating.value - scale.mean;
        let mut update =
            Update { rows: [[0.1; 32]; 2], biases: [0.0; 2], target, keep: 0.99, gain: 0.1 };
        // SAFETY: the rank is at most the length of the rows.
        by_calls.count(&mut || unsafe { update_by_calls(&mut update, K) });
        // SAFETY: as above.
        unrolled.count(&mut || unsafe { update_unrolled(&mut update, K) });
    }
    print_bits(format_args!("update-{K}"), model.predictor().items.factors.iter().copied());
    ours.print(format_args!("update-{K}"));
    by_calls.print(format_args!("update-by-calls-{K}"));
    unrolled.print(format_args!("update-unrolled-{K}"));
}

/// `table` is standardised. Forming its covariance is counted on neither side.
pub fn components(table: &[[f32; CHANNELS]]) {
    let (mut stream, mut covariance) = (Stream::new(), SMatrix::<f32, CHANNELS, CHANNELS>::zeros());
    for sample in table {
        stream.push(sample).unwrap();
        let column = nalgebra::SVector::from(*sample);
        covariance += column * column.transpose() / (table.len() - 1) as f32;
    }
    let (mut ours, mut peer, mut memory) = (Mean::default(), Mean::default(), [0.0; _]);
    let (mut found, mut all) = (None, None);
    let mut solve = || found = top_three(&stream, &mut memory);
    ours.count(&mut solve);
    semihosting::println!("pca-stack {}", stack_of(&mut solve));
    peer.count(&mut || all = Some(black_box(black_box(covariance).symmetric_eigen()).eigenvalues));

    let mut all: [f32; CHANNELS] = all.unwrap().into();
    all.sort_unstable_by(|first, second| second.total_cmp(first));
    assert!(found.unwrap().iter().zip(all).all(|(ours, peer)| (ours - peer).abs() < 1e-4 * peer));
    print_bits(format_args!("pca"), found.into_iter().flatten());
    ours.print(format_args!("pca"));
    peer.print(format_args!("symmetric-eigen"));
}
