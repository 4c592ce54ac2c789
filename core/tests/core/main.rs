//! The core through its public interface.

mod alternating;
mod factors;
mod image;
mod journal;
mod neighbours;
mod newcomers;
mod nor;
mod pca;
mod profiles;
mod pruning;
mod shaping;
mod store;
mod top;

use picorec::ratings::{Entry, Sparse};
use picorec::{Rating, Ratings};
use proptest::test_runner::{Config, RngSeed};
use rand_core::Rng;

fn seeded_cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Uniform from -1 to 1.
fn uniform(rng: &mut impl Rng) -> f32 {
    rng.next_u32() as i32 as f32 / i32::MAX as f32
}

/// Sorted ratings near 3 that two hidden factors explain, up to some noise.
fn tastes(users: u32, items: u32, density: f32) -> Vec<Rating> {
    let rng = &mut picorec::seeded(5);
    let mut hidden = |count| (0..count).map(|_| [uniform(rng), uniform(rng)]).collect::<Vec<_>>();
    let (people, things) = (hidden(users), hidden(items));
    let mut ratings = Vec::new();
    for (user, p) in (0..).zip(&people) {
        for (item, q) in (0..).zip(&things) {
            if uniform(rng).abs() < density {
                let taste = 1.5 * (p[0] * q[0] + p[1] * q[1]);
                ratings.push(Rating::new(user, item, 3.0 + taste + 0.4 * uniform(rng)));
            }
        }
    }
    ratings
}

/// By user and by item, in leaked buffers.
fn sparse(ratings: &[Rating], users: usize, items: usize) -> [Sparse<'static>; 2] {
    let store = Ratings::from_sorted(ratings).unwrap();
    let entries = || vec![Entry::default(); ratings.len()].leak();
    [
        Sparse::by_user(&store, vec![0; users].leak(), entries()).unwrap(),
        Sparse::by_item(&store, vec![0; items].leak(), entries()).unwrap(),
    ]
}

#[test]
fn the_tour_computes_the_bits_that_every_target_must() {
    let mut tour = picorec::tour::Tour::new();
    for _ in 0..2 {
        tour.run().unwrap();
        assert_eq!(format!("{:08x}", tour.digest()), "53523578");
    }
}
