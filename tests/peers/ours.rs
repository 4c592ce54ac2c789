//! picorec's side of `tests/peers/run`: times one job from memory, and prints JSON.

mod kd_tree;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use picorec::pca::{self, Request};
use picorec::profile::{Event, Profiles, Size};
use picorec::rank::Scored;
use picorec::{ItemId, Model, UserId, image};
use picorec_sim::dataset::Dataset;
use picorec_sim::input::RatingsOptions;
use picorec_sim::serving::Serving;
use picorec_sim::testing::Test;
use picorec_sim::threads::Threads;
use picorec_sim::training::{Algo, Recipe, Settings, SparseBuffers, store};
use serde_json::{Value, json};
use zerocopy::IntoBytes;

const COMPONENTS: usize = 5;
/// The events or samples of the jobs that `from_c.c` also does.
const STEPS: u32 = 20_000;

fn luck(step: u32) -> u32 {
    let mixed = step.wrapping_mul(2_654_435_761);
    (mixed ^ mixed >> 15).wrapping_mul(2_246_822_519) >> 8
}

#[derive(Parser)]
struct Job {
    /// train, cosines, lists, graph, kd-tree, profiles, stream, pca-ratings or pca-table
    name: String,
    /// Ratings as text, a model, or a table as raw f32
    data: PathBuf,
    #[arg(long, default_value = "sgd")]
    algo: Algo,
    #[arg(long, default_value_t = 1)]
    repeats: usize,
    #[arg(long)]
    test: Option<PathBuf>,
    #[arg(long, default_value_t = 1)]
    threads: usize,
    #[arg(long, default_value_t = 1)]
    leaves: usize,
    #[arg(long, default_value_t = 1)]
    columns: usize,
    #[command(flatten)]
    settings: Settings,
}

fn main() -> Result<()> {
    let job = Job::parse();
    let (seconds, result) = match job.name.as_str() {
        "train" => job.train(job.algo)?,
        "cosines" => job.train(Algo::Cosine)?,
        "lists" | "graph" | "kd-tree" => job.lists()?,
        "profiles" => job.profiles()?,
        "stream" => job.stream()?,
        "pca-ratings" => job.pca_of_ratings()?,
        _ => job.pca_of_table()?,
    };
    println!("{}", json!({ "seconds": seconds, "result": result }));
    Ok(())
}

impl Job {
    /// The best time of `work`, which leaves out that of `prepare`, and its last result.
    fn time<T>(
        &self,
        prepare: impl Fn() -> T,
        mut work: impl FnMut(T) -> Result<Value>,
    ) -> Result<(f64, Value)> {
        (0..self.repeats).try_fold((f64::INFINITY, Value::Null), |(best, _), _| {
            let (input, start) = (prepare(), Instant::now());
            let result = work(input)?;
            Ok((best.min(start.elapsed().as_secs_f64()), result))
        })
    }

    /// Trains and, with `--test`, predicts. The result is the test RMSE.
    fn train(&self, algo: Algo) -> Result<(f64, Value)> {
        let read = |path| Dataset::read(path, &RatingsOptions::default());
        let data = read(&self.data)?;
        let test = self.test.as_ref().map(|path| read(path)).transpose()?;
        let test = test.unwrap_or_default();
        let everyone = data.users.iter().zip(0..).filter(|_| algo == Algo::Cosine);
        let unasked = everyone.filter(|(name, _)| test.users.view().find(name).is_none());
        let unasked = Vec::from_iter(unasked.map(|(_, user)| UserId(user)));
        let threads = Threads::new(Some(self.threads));
        self.time(
            || data.clone(),
            |data| {
                let recipe =
                    Recipe { algo, settings: &self.settings, catalogue: None, threads: &threads };
                recipe.train(data, &mut |_| {}, |model| {
                    // Predicting compares only the people asked about, and the job is all of them.
                    let mut slots = model.slots();
                    let mut recommender = model.recommender(&mut slots)?;
                    for &user in &unasked {
                        std::hint::black_box(recommender.focus(model.person(user)));
                    }
                    Ok(Test::new(&model, &test, false).errors(&threads)?[0].rmse().into())
                })
            },
        )
    }

    fn words(&self) -> Result<Vec<f32>> {
        let bytes = std::fs::read(&self.data)?;
        let mut words = vec![0.0; bytes.len() / 4];
        words.as_mut_bytes().copy_from_slice(&bytes);
        Ok(words)
    }

    /// The result is everyone's top 10.
    fn lists(&self) -> Result<(f64, Value)> {
        let words = self.words()?;
        let model = Model { rated: Default::default(), ..image::open(words.as_bytes())? };
        let (mut slots, tree) = (
            model.slots(),
            (self.name == "kd-tree").then(|| kd_tree::KdTree::new(&model.predictor)),
        );
        let mut recommender = model.recommender_that(self.name == "graph", &mut slots)?;
        let mut lists = vec![[Scored::default(); 10]; model.user_names.ends.len()];
        let (seconds, _) = self.time(
            || (),
            |()| {
                (0..).zip(&mut lists).for_each(|(user, list)| match &tree {
                    Some(tree) => tree.search(&model.predictor, UserId(user), self.leaves, list),
                    None => _ = recommender.recommend(UserId(user), list),
                });
                Ok(Value::Null)
            },
        )?;
        Ok((seconds, lists.iter().map(|list| list.map(|item| item.id.0).to_vec()).collect()))
    }

    /// The result is the last list's best score.
    fn profiles(&self) -> Result<(f64, Value)> {
        let (words, size) = (self.words()?, Size { people: 5, history: 20, crowd: 20 });
        let model = image::open(words.as_bytes())?;
        self.time(
            || vec![0.0; size.memory(model.predictor.rank)],
            |mut memory| {
                let (mut profiles, mut list) =
                    (Profiles::new(&model, size, &mut memory)?, [Scored::default(); 5]);
                for step in 0..STEPS {
                    let (person, item) =
                        (step as usize % 5, ItemId(luck(step) % model.item_count() as u32));
                    profiles.observe(person, item, Event::Chose, Some(290 * step + 1))?;
                    profiles.recommend(person, Some(290 * step + 200), &mut list)?;
                }
                Ok(list[0].score.into())
            },
        )
    }

    /// The result is the first eigenvalue.
    fn stream(&self) -> Result<(f64, Value)> {
        let channels = self.columns;
        self.time(
            || {
                [pca::StreamIn::memory(channels), pca::stream_memory(channels, 3), channels]
                    .map(|len| vec![0.0; len])
            },
            |[mut sums, mut memory, mut sample]| {
                let mut stream = pca::StreamIn::new(channels, &mut sums)?;
                for step in 0..STEPS {
                    for (value, at) in sample.iter_mut().zip(0..) {
                        *value =
                            (luck(step * channels as u32 + at) % 1000) as f32 / (at + 1) as f32;
                    }
                    stream.push(&sample)?;
                }
                Ok(stream.fit(&Request::top(3), &mut memory)?.eigenvalues()[0].into())
            },
        )
    }

    fn pca_of_ratings(&self) -> Result<(f64, Value)> {
        let data = Dataset::read(&self.data, &RatingsOptions::default())?;
        let (items, mut buffers) = (data.items.count(), SparseBuffers::default());
        let by_user = buffers.by_user(&store(&data.ratings)?, data.users.count())?;
        self.time(
            || (),
            |()| {
                let mut memory = vec![0.0; pca::ratings_memory(items, COMPONENTS)];
                Ok(pca::of_ratings(&by_user, items, &Request::top(COMPONENTS), &mut memory)?
                    .eigenvalues()
                    .into())
            },
        )
    }

    fn pca_of_table(&self) -> Result<(f64, Value)> {
        let values = self.words()?;
        let (rows, columns) = (values.len() / self.columns, self.columns);
        self.time(
            || (),
            |()| {
                let mut memory = vec![0.0; pca::table_memory(rows, columns, COMPONENTS)];
                Ok(pca::of_table(&values, columns, &Request::top(COMPONENTS), &mut memory)?
                    .eigenvalues()
                    .into())
            },
        )
    }
}
