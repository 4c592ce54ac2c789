use anyhow::Result;
use clap::Args;
use picorec::Workers;

use crate::output::results::{self, Cell, Format};
use crate::output::terminal::{counted, note};
use crate::threads::Threads;
use crate::training::share;
use crate::world::{Policy, World};

#[derive(Args)]
pub struct Simulate {
    /// How many people to make up
    #[arg(long, value_name = "N", default_value_t = 400, value_parser = clap::value_parser!(u32).range(2..=100_000))]
    users: u32,
    /// How many items
    #[arg(long, value_name = "N", default_value_t = 400, value_parser = clap::value_parser!(u32).range(2..=100_000))]
    items: u32,
    /// Rounds of training, recommending and choosing
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = clap::value_parser!(u16).range(1..=1000))]
    rounds: u16,
    /// How many items each person is shown in a round
    #[arg(short, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..=1000))]
    n: u16,
    /// The share of the slots that the exploring policies give to random items
    #[arg(long, value_name = "SHARE", default_value_t = 0.2, allow_negative_numbers = true, value_parser = share())]
    explore: f32,
    /// How many worlds to average over
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..=1000))]
    seeds: u16,
    /// The seed of the first world
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Simulate {
    pub fn run(self, format: Format, threads: &Threads) -> Result<()> {
        let policies = [
            ("greedy", 0.0, false),
            ("explore", self.explore, false),
            ("explore+ips", self.explore, true),
        ];
        let (rounds, seeds) = (usize::from(self.rounds), usize::from(self.seeds));
        let mut jobs =
            Vec::from_iter(policies.iter().flat_map(|policy| {
                (0..seeds as u64).map(move |seed| (policy, seed, Ok(Vec::new())))
            }));
        threads.run(&mut jobs, |&mut (&(_, explore, weighs), seed, ref mut outcome)| {
            let world =
                World::new(self.users as usize, self.items as usize, self.seed.wrapping_add(seed));
            *outcome = world.play(
                &Policy { explore, weighs, list_len: self.n.into() },
                rounds,
                &Threads::new(Some(1)),
            );
        });
        let runs = jobs.into_iter().map(|(.., outcome)| outcome).collect::<Result<Vec<_>>>()?;

        note(format!(
            "each figure is the mean of {}, with the lowest and highest satisfaction",
            counted(seeds, "world")
        ));
        let rows = policies.iter().zip(runs.chunks(seeds)).flat_map(|(&(name, ..), runs)| {
            (0..rounds).map(move |round| -> [Cell; 6] {
                let satisfactions = runs.iter().map(|run| run[round].satisfaction);
                let mean = |sum: f32| Cell::Number(sum / seeds as f32);
                let (lowest, highest) = (
                    satisfactions.clone().reduce(f32::min),
                    satisfactions.clone().reduce(f32::max),
                );
                [
                    name.into(),
                    (round + 1).into(),
                    mean(satisfactions.sum()),
                    lowest.into(),
                    highest.into(),
                    mean(runs.iter().map(|run| run[round].coverage).sum()),
                ]
            })
        });
        Ok(results::print(
            format,
            &["policy", "round", "satisfaction", "lowest", "highest", "coverage"],
            rows,
        )?)
    }
}
