//! The leading eigenvectors of a covariance of trace 1 that is known only by its products.
//!
//! Eight vectors are iterated at once, one to a SIMD lane. A round makes them orthonormal, turns
//! them into the best estimates that their span holds, sets aside those that have settled, and runs
//! power iteration with Chebyshev acceleration on the rest.

use crate::kernel::sqrt;

use core::mem::swap;

use rand_core::SeedableRng;
use rand_xorshift::XorShiftRng;

use super::found::Found;
use super::jacobi::{self, Matrix};
use crate::arena::{Arena, words_for};
use crate::kernel::panel;
use crate::kernel::{LANES, LINE, Lanes, vectorized};
use crate::random;
use crate::ratings::{CapacityError, clamp};
use crate::slices;

/// Writes the covariance times its first argument to its second.
pub(super) type Operator<'a> = &'a mut dyn FnMut(&[Lanes], &mut [Lanes]);

/// A vector has settled when its residual is this share of its eigenvalue.
const TOLERANCE: f32 = 2e-5;
/// A residual below this that has stopped falling is rounding error.
const ROUNDING: f32 = 4e-6;
const STALLED_ROUNDS: u32 = 3;
/// Eigenvalues below this count as zero.
const TINY: f32 = 1e-24;
/// Rounding the data to f32 leaves eigenvalues up to this where there should be none.
const NULL: f32 = 1e-13;
const MAX_DEGREE: u32 = 24;
/// Past this squared growth of the leading lane, its rounding errors would swamp the others.
const MAX_GROWTH: f32 = 1e10;

pub(super) struct Solver<'a> {
    pub(super) found: Found<'a>,
    basis: &'a mut [Lanes],
    /// The covariance times `basis`.
    image: &'a mut [Lanes],
    spare: &'a mut [Lanes],
    /// Room for the projected problem, which is large for a chip's stack.
    small: &'a mut [Matrix; 2],
    rng: XorShiftRng,
    max_products: u32,
    pub(super) converged: bool,
}

/// How the search for the next component is going.
struct Progress {
    products: u32,
    best_residual: f32,
    stalled_rounds: u32,
}

impl Progress {
    const START: Self = Self { products: 0, best_residual: f32::INFINITY, stalled_rounds: 0 };

    fn has_stalled(&mut self, residual: f32) -> bool {
        if residual < 0.5 * self.best_residual {
            (self.best_residual, self.stalled_rounds) = (residual, 0);
        } else {
            self.stalled_rounds += 1;
        }
        self.stalled_rounds >= STALLED_ROUNDS && residual <= ROUNDING
    }
}

impl<'a> Solver<'a> {
    pub(super) const fn memory(columns: usize, components: usize) -> usize {
        words_for(&[
            components,
            components.saturating_mul(columns),
            columns.saturating_mul(3 * LANES),
            2 * LANES * LANES,
            2 * LINE,
        ])
    }

    pub(super) fn new(
        columns: usize,
        components: usize,
        max_products: u32,
        arena: &mut Arena<'a>,
    ) -> Result<Self, CapacityError> {
        Ok(Self {
            found: Found {
                eigenvalues: arena.take(components)?,
                axes: arena.take(components.saturating_mul(columns))?,
                columns,
                count: 0,
            },
            basis: arena.take(columns)?,
            image: arena.take(columns)?,
            spare: arena.take(columns)?,
            small: arena.take(1)?.first_mut().ok_or(CapacityError)?,
            rng: XorShiftRng::from_seed(*b"principal axes!!"),
            max_products,
            converged: true,
        })
    }

    pub(super) fn run(&mut self, operator: Operator) {
        let mut progress = Progress::START;
        (self.found.count, self.converged) = (0, true);
        self.restart_lanes(u8::MAX);
        // Estimates from random vectors would not repay the work of making them.
        operator(self.basis, self.image);
        operator(self.image, self.basis);
        while !self.found.is_complete() {
            self.orthonormalize();
            operator(self.basis, self.image);
            self.found.deflate(self.image);
            progress.products = progress.products.saturating_add(1);
            let (values, residuals) = self.estimate();
            let settled = self.set_aside(&values, &residuals, &mut progress);
            if self.found.is_complete() {
                return;
            }
            if let (Some(value), Some(residual)) = (values.get(settled), residuals.get(settled)) {
                let budget = self.max_products.saturating_sub(progress.products);
                let (leading, smallest) = (value.abs() + residual, values[LANES - 1]);
                progress.products += self.accelerate(operator, leading, smallest, budget);
            }
            self.restart_lanes(((1u32 << settled) - 1) as u8);
        }
    }

    /// Keeps the leading lanes that are as good as they will get. Returns how many.
    fn set_aside(&mut self, values: &Lanes, residuals: &Lanes, progress: &mut Progress) -> usize {
        let wanted = self.active().min(self.found.eigenvalues.len() - self.found.count);
        for (lane, (&value, &residual)) in values.iter().zip(residuals).take(wanted).enumerate() {
            let precise = residual <= TOLERANCE * value;
            if !precise && !progress.has_stalled(residual) {
                if progress.products < self.max_products {
                    return lane;
                }
                self.converged = false;
            }
            // The image is one more power step for free. It clears the axis of directions with
            // tiny eigenvalues, which would otherwise inherit a share of this large one.
            let use_image = precise && value > TINY;
            let (source, unit) =
                if use_image { (&*self.image, value) } else { (&*self.basis, 1.0) };
            self.found.push(value, source, lane, unit);
            *progress = Progress::START;
        }
        wanted
    }

    /// Lanes in use: no more than the directions that are left.
    fn active(&self) -> usize {
        self.basis.len().saturating_sub(self.found.count).min(LANES)
    }

    /// `chosen` has a bit to each lane.
    #[inline(never)]
    fn restart_lanes(&mut self, chosen: u8) {
        for (position, entry) in self.basis.as_flattened_mut().iter_mut().enumerate() {
            if chosen >> (position % LANES) & 1 == 1 {
                *entry = random::signed_unit(&mut self.rng);
            }
        }
    }

    /// Gram-Schmidt against the axes found and among the lanes, until a pass has little to remove.
    fn orthonormalize(&mut self) {
        let active = self.active();
        for pass in 0..8 {
            self.found.deflate(self.basis);
            let (mut weak, mut lost) = (false, 0);
            vectorized!(simd => for lane in 0..LANES {
                let dots = panel::lane_dots(simd, self.basis, lane, self.basis);
                weak |= lane < active && dots[lane] <= 0.25;
                lost |= u8::from(lane < active && dots[lane] < 1e-6) << lane;
                let inverse = if lane < active && dots[lane] > TINY { 1.0 / dots[lane] } else { 0.0 };
                let (mut scales, mut amounts) = ([1.0; LANES], panel::scaled(&dots, -inverse));
                scales[lane] = sqrt(inverse);
                amounts.iter_mut().take(lane + 1).for_each(|earlier| *earlier = 0.0);
                panel::eliminate(simd, self.basis, lane, &scales, &amounts);
            });
            if pass > 0 {
                if !weak {
                    return;
                }
                self.restart_lanes(lost);
            }
        }
    }

    /// Rayleigh-Ritz. Returns each lane's eigenvalue, in falling order, and its residual.
    fn estimate(&mut self) -> (Lanes, Lanes) {
        let size = self.active();
        let [projected, rotation] = &mut *self.small;
        // Jacobi reads the half that holds the later lanes' images, whose rounding is the smaller.
        vectorized!(simd => for (lane, dots) in projected.iter_mut().enumerate() {
            *dots = panel::lane_dots(simd, self.basis, lane, self.image);
        });
        let values = jacobi::diagonalize(projected, size, rotation);

        // Magnified, so that the square of a tiny residual does not underflow.
        const ZOOM: f32 = 1e15;
        let mut residuals = vectorized!(simd => {
            panel::combine(simd, self.basis, rotation);
            panel::combine(simd, self.image, rotation);
            panel::blend(simd, (self.spare, 0.0), (self.image, ZOOM), (self.basis, -ZOOM), &values)
        });
        residuals.iter_mut().for_each(|square| *square = sqrt(*square) * (1.0 / ZOOM));
        (values, residuals)
    }

    /// Multiplies the basis by a Chebyshev polynomial of the covariance that stays small for
    /// eigenvalues up to about `smallest`. Returns the products spent.
    fn accelerate(&mut self, operator: Operator, leading: f32, smallest: f32, budget: u32) -> u32 {
        // Kept below the leading value, or a cluster of equal eigenvalues would gain on nothing.
        let half_cut = 0.5 * clamp(smallest, 1e-6 * leading, 0.995 * leading) + TINY;
        self.found.deflate(self.basis);
        let mut products = 0;
        let (mut previous, mut current) = (0.0, 1.0);
        loop {
            self.found.deflate(self.image);
            let squares = vectorized!(simd => {
                let (image, basis) = ((&*self.image, current / half_cut), (&*self.basis, -current));
                panel::blend(simd, (self.spare, previous), image, basis, &[1.0; LANES])
            });
            swap(&mut self.basis, &mut self.spare);
            if products >= budget.min(MAX_DEGREE)
                || !squares.iter().all(|&square| square < MAX_GROWTH)
            {
                return products;
            }
            operator(self.basis, self.image);
            (products, previous, current) = (products + 1, -1.0, 2.0);
        }
    }

    /// Whether rounding in a stored covariance could show in the smallest eigenvalue.
    pub(super) fn is_ill_conditioned(&self) -> bool {
        matches!(&*self.found.eigenvalues, [first, .., last] if *last < 0.01 * *first)
    }

    /// Visits the axes found, eight side by side, with room for as many more and with their eigenvalues.
    pub(super) fn each_panel(&mut self, mut visit: impl FnMut(&[Lanes], &mut [Lanes], &mut [f32])) {
        for (group, eigenvalues) in self.found.eigenvalues.chunks_mut(LANES).enumerate() {
            let axes = slices::rows(self.found.axes, self.basis.len()).skip(group * LANES);
            for (lane, axis) in (0..LANES).zip(axes) {
                self.basis.iter_mut().zip(axis).for_each(|(row, entry)| row[lane % LANES] = *entry);
            }
            visit(self.basis, self.image, eigenvalues);
        }
    }

    /// Measures each axis's eigenvalue again with a more exact operator. The error of an axis
    /// enters only squared, so this is enough unless a value moves far. Then it starts again.
    pub(super) fn refine(&mut self, operator: Operator) {
        let mut moved = false;
        self.each_panel(|axes, images, eigenvalues| {
            operator(axes, images);
            for (lane, eigenvalue) in (0..LANES).zip(eigenvalues) {
                let pairs = axes.iter().zip(&*images);
                let measured: f32 =
                    pairs.map(|(axis, image)| axis[lane % LANES] * image[lane % LANES]).sum();
                moved |= (measured - *eigenvalue).abs() > TOLERANCE * measured && measured > NULL;
                *eigenvalue = measured;
            }
        });
        if moved {
            self.run(operator);
        }
    }
}
