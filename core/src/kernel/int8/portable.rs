use super::{Quad, Scan};

#[derive(Clone, Copy, Default)]
pub(crate) struct Weights([i16; 4]);

impl Weights {
    pub(crate) fn new(weights: [i16; 4]) -> Self {
        Self(weights)
    }

    #[inline(always)]
    fn dot(&self, quad: Quad) -> i32 {
        let product = |lane: usize| i32::from(self.0[lane]) * i32::from((quad >> (8 * lane)) as i8);
        product(0) + product(1) + product(2) + product(3)
    }
}

/// The position and key of the first candidate. The position is past the end if there is none.
pub(super) fn find(scan: &Scan<'_>, entries: &[u32], lowest: i32) -> (usize, i32) {
    let key = |entry: u32| {
        let (item, len) = ((entry >> 8) as usize, scan.weights.len());
        let bias = scan.bias_weight.wrapping_mul((*scan.biases.get(item)?).into());
        let row = scan.quads.get(item * len..)?.get(..len)?;
        let mut products = scan.weights.iter().zip(row).map(|(weights, &quad)| weights.dot(quad));
        let head = bias.wrapping_add(products.next()?);
        let bound = head.wrapping_add(scan.tail_weight.wrapping_mul((entry as u8).into()));
        (bound >= lowest)
            .then(|| products.fold(head, i32::wrapping_add))
            .filter(|&key| key >= lowest)
    };
    let found =
        entries.iter().enumerate().find_map(|(position, &entry)| Some((position, key(entry)?)));
    found.unwrap_or((entries.len(), 0))
}
