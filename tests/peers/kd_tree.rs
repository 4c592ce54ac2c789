//! A k-d tree on the principal axes. It is here to be compared with, and is no part of picorec.

use std::collections::BinaryHeap;

use picorec::factors::Predictor;
use picorec::rank::{Scored, Top};
use picorec::{ItemId, UserId};

const LEAF: usize = 32;
/// The factors, the bias, and zeros to a whole number of SIMD vectors.
type Point = [f32; 40];

pub struct KdTree {
    points: Vec<(Point, ItemId)>,
    /// Each node's lowest and highest corner. The children of node `n` are `2n` and `2n + 1`.
    boxes: Vec<[Point; 2]>,
}

fn point(factors: &[f32], last: f32) -> Point {
    std::array::from_fn(|axis| {
        factors.get(axis).copied().unwrap_or(if axis == factors.len() { last } else { 0.0 })
    })
}

#[inline(always)]
fn sum(term: impl Fn(usize) -> f32) -> f32 {
    let lanes: [f32; 8] =
        std::array::from_fn(|lane| (0..5).map(|chunk| term(8 * chunk + lane)).sum());
    lanes.iter().sum()
}

impl KdTree {
    pub fn new(model: &Predictor) -> Self {
        let rows = (0..model.items.biases.len() as u32)
            .map(ItemId)
            .filter_map(|item| model.item(item).map(|row| (point(row.factors, row.bias), item)));
        let points = Vec::from_iter(rows);
        let mut tree =
            Self { boxes: vec![[[0.0; 40]; 2]; 4 * points.len().div_ceil(LEAF)], points };
        tree.split(1, 0, tree.points.len());
        tree
    }

    /// At the median of the widest axis.
    fn split(&mut self, node: usize, start: usize, end: usize) {
        let points = &mut self.points[start..end];
        let corner = |pick: fn(f32, f32) -> f32| {
            points.iter().fold(points[0].0, |corner, (own, _)| {
                std::array::from_fn(|axis| pick(corner[axis], own[axis]))
            })
        };
        let [low, high] = [corner(f32::min), corner(f32::max)];
        self.boxes[node] = [low, high];
        if points.len() > LEAF {
            let axis = (0..low.len())
                .max_by(|&first, &second| {
                    (high[first] - low[first]).total_cmp(&(high[second] - low[second]))
                })
                .unwrap_or(0);
            points.select_nth_unstable_by(points.len() / 2, |first, second| {
                first.0[axis].total_cmp(&second.0[axis])
            });
            self.split(2 * node, start, start.midpoint(end));
            self.split(2 * node + 1, start.midpoint(end), end);
        }
    }

    /// Opens the box with the highest bound, until none can matter or `leaves` have been scored.
    pub fn search(
        &self,
        model: &Predictor,
        user: UserId,
        mut leaves: usize,
        places: &mut [Scored<ItemId>],
    ) {
        let query = point(model.user(user).map_or(&[], |row| row.factors), 1.0);
        let (mut top, mut open) =
            (Top::new(places), BinaryHeap::from([(i64::MAX, 1, 0, self.points.len())]));
        const FINE: f32 = 1e9;
        while let Some((bound, node, start, end)) = open.pop().filter(|_| leaves > 0) {
            if !top.admits(bound as f32 / FINE) {
                break;
            }
            if end - start <= LEAF {
                leaves -= 1;
                self.points[start..end]
                    .iter()
                    .for_each(|(own, item)| top.offer(*item, sum(|axis| own[axis] * query[axis])));
                continue;
            }
            for (child, start, end) in
                [(2 * node, start, start.midpoint(end)), (2 * node + 1, start.midpoint(end), end)]
            {
                let [low, high] = &self.boxes[child];
                let bound = sum(|axis| {
                    query[axis] * if query[axis] > 0.0 { high[axis] } else { low[axis] }
                });
                open.push(((bound * FINE) as i64, child, start, end));
            }
        }
        top.finish();
    }
}
