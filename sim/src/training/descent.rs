//! The buffers of stochastic gradient descent.

use anyhow::{Result, bail};
use picorec::factors::{Epoch, Factors, FactorsError, Predictor};
use picorec::{Rating, Sgd};

use super::{Settings, Step, Training};
use crate::output::terminal;

impl Training<'_> {
    pub(super) fn descend<const K: usize, T>(
        self,
        rank: usize,
        mut ratings: Vec<Rating>,
        then: impl FnOnce(Predictor) -> Result<T>,
    ) -> Result<T> {
        let &Settings { epochs, lr, reg, no_bias, holdout, seed, .. } = self.settings;
        let sgd = Sgd {
            textbook: no_bias,
            learning_rate: lr,
            regularization: reg,
            epochs,
            holdout,
            rank: Some(rank),
        };
        let (mut user_memory, mut item_memory) = (Vec::new(), Vec::new());
        let mut model = Factors::<_, _, K>::in_tables(
            (aligned_rows(&mut user_memory, self.users), vec![0.0; self.users]),
            (aligned_rows(&mut item_memory, self.items), vec![0.0; self.items]),
        );

        let progress = terminal::progress("training", Some(1));
        let mut observe = |epoch: &Epoch, predictor: &Predictor| {
            // A search has no known end, so its bar is kept a little ahead of it.
            progress.set_length(epoch.planned.unwrap_or(epoch.number + 20).into());
            progress.set_position(epoch.number.into());
            progress
                .set_message(format!("epoch {}, train RMSE {:.4}", epoch.number, epoch.train_rmse));
            (self.observe)(Step::Epoch(epoch, Box::new(|| Some(*predictor))));
        };
        match model.fit_with(
            &mut ratings,
            &sgd,
            &mut picorec::seeded(seed),
            self.threads,
            &mut observe,
        ) {
            Err(FactorsError::Diverged) => bail!(
                "training diverged: the learning rate is too high for these ratings, so lower --lr"
            ),
            Err(FactorsError::NoRatings) => bail!("--holdout leaves no ratings to train on"),
            outcome => outcome?,
        };
        drop((ratings, progress));

        let mut predictor = Predictor { rank, ..model.predictor() };
        let unpadded = |rows: &[f32]| -> Vec<f32> {
            rows.chunks(K).flat_map(|row| &row[..rank]).copied().collect()
        };
        let (user_factors, item_factors);
        if rank < K {
            (user_factors, item_factors) =
                (unpadded(predictor.users.factors), unpadded(predictor.items.factors));
            (predictor.users.factors, predictor.items.factors) = (&user_factors, &item_factors);
        }
        then(predictor)
    }
}

/// Rows that start on a cache line, so that none touches more lines than it must.
fn aligned_rows<const K: usize>(memory: &mut Vec<f32>, rows: usize) -> &mut [[f32; K]] {
    const LINE: usize = 64;
    *memory = vec![0.0; rows * K + LINE];
    let start = memory.as_ptr().align_offset(LINE);
    memory[start..start + rows * K].as_chunks_mut().0
}
