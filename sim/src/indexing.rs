//! Builds a model's approximate index, and measures it.

use anyhow::{Result, ensure};
use picorec::model::{Graph, Purpose};
use picorec::rank::Scored;
use picorec::ratings::Entry;
use picorec::{ItemId, Model, UserId};

use crate::output::terminal;
use crate::serving::Serving;
use crate::threads::Threads;

/// How many queries measure a graph, and the length of their lists.
const QUERIES: usize = 500;
const LEN: usize = 10;

#[derive(Default)]
pub struct IndexBuffers([Vec<f32>; 2]);

impl IndexBuffers {
    /// The model with both graphs, each at the least effort that reaches `target` on some queries.
    /// Also returns each one's recall on other queries.
    pub fn index<'a>(
        &'a mut self,
        mut model: Model<'a>,
        target: f32,
        threads: &Threads,
    ) -> Result<(Model<'a>, [f32; 2])> {
        ensure!(model.predictor.rank > 0, "--index needs a model with factors");
        let (progress, mut recalls) = (terminal::progress("indexing", Some(2)), [0.0; 2]);
        for ((purpose, memory), recall) in
            [Purpose::Lists, Purpose::Similar].into_iter().zip(&mut self.0).zip(&mut recalls)
        {
            *memory = vec![0.0; Graph::memory(model.item_count(), model.predictor.rank)];
            let [tuning, checking] = [0, 1].map(|half| Probe::new(&model, purpose, half));
            let (tuning, checking) = (tuning?, checking?);
            let is_enough = |graph: Graph| {
                tuning
                    .recall(&with_graph(model, purpose, graph))
                    .is_ok_and(|recall| recall >= target)
            };
            let graph = Graph::build(&model, purpose, memory, threads, is_enough)?;
            model = with_graph(model, purpose, graph);
            *recall = checking.recall(&model)?;
            progress.inc(1);
        }
        Ok((model, recalls))
    }
}

fn with_graph<'a>(model: Model<'a>, purpose: Purpose, graph: Graph<'a>) -> Model<'a> {
    match purpose {
        Purpose::Lists => Model { list_graph: graph, ..model },
        Purpose::Similar => Model { similar_graph: graph, ..model },
    }
}

/// Some queries, and each one's exact list.
struct Probe {
    purpose: Purpose,
    ids: Vec<u32>,
    exact: Vec<Vec<Scored<ItemId>>>,
}

impl Probe {
    /// The two halves share no query, unless there is only one.
    fn new(model: &Model, purpose: Purpose, half: usize) -> Result<Self> {
        let people = model.predictor.users.biases.len();
        let count =
            if purpose == Purpose::Lists && people > 0 { people } else { model.item_count() };
        let ids = (half.min(count - 1)..count)
            .step_by(2 * count.div_ceil(2 * QUERIES))
            .map(|id| id as u32)
            .collect();
        let probe = Self { purpose, ids, exact: Vec::new() };
        Ok(Self { exact: probe.lists(model, false)?, ..probe })
    }

    /// In a model with no people, a query is someone who likes one item.
    fn lists(&self, model: &Model, is_approximate: bool) -> Result<Vec<Vec<Scored<ItemId>>>> {
        let (mut slots, mut memory, mut places) =
            (model.slots(), model.room_to_fold_in(), [Scored::default(); LEN]);
        let liked = model.predictor.scale.mean + model.predictor.scale.deviation.max(1.0);
        let list = |&id: &u32| {
            let history = [Entry { index: id, value: liked }];
            let person = if model.predictor.users.biases.is_empty() {
                model.newcomer(&history, &mut memory)?
            } else {
                model.person(UserId(id))
            };
            Ok(match self.purpose {
                Purpose::Lists => model
                    .recommender_that(is_approximate, &mut slots)?
                    .focus(person)
                    .recommend(&mut places)
                    .0
                    .to_vec(),
                Purpose::Similar if is_approximate => {
                    model.approximately_similar_items(ItemId(id), &mut slots, &mut places)?.to_vec()
                }
                Purpose::Similar => {
                    model.similar_items(ItemId(id), &mut slots, &mut places)?.to_vec()
                }
            })
        };
        self.ids.iter().map(list).collect()
    }

    /// An item that ties with the last of the exact list is as good as that one.
    fn recall(&self, model: &Model) -> Result<f32> {
        let found = self.lists(model, true)?.into_iter().zip(&self.exact).map(|(own, exact)| {
            own.iter()
                .filter(|place| {
                    exact.iter().any(|best| best.id == place.id || best.score == place.score)
                })
                .count()
        });
        let wanted = self.exact.iter().map(Vec::len).sum::<usize>();
        Ok(if wanted > 0 { found.sum::<usize>() as f32 / wanted as f32 } else { 1.0 })
    }
}
