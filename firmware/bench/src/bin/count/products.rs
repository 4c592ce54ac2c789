//! An event and a fresh list on the coffee machine and on the music player, flash included.

use core::hint::black_box;

use picorec::profile::{Event, Size};
use picorec::{ItemId, image};
use picorec_bench::product::{self, RamFlash};

use crate::machine::{Mean, print_bits, stack_of};

const EVENTS: u32 = 3000;
/// Every history is full by then.
const WARM_UP: u32 = 1000;

/// `WORDS` of memory for the profiles, and lists of `LEN`.
pub fn run<const WORDS: usize, const LEN: usize>(name: &str, image: &[u8], size: Size) {
    let (mut mean, mut worst, mut sum) = (Mean::default(), 0, 0.0);
    let (mut memory, mut flash) = ([0.0; WORDS], RamFlash([0xFF; _]));
    let items = image::open(image).unwrap().item_count() as u32;
    let event = |step: u32| {
        let luck =
            step.wrapping_mul(2_654_435_761).rotate_left(15).wrapping_mul(2_246_822_519) >> 8;
        // Two in three are among the person's few favourites.
        let person = step % size.people as u32;
        let item = if !luck.is_multiple_of(3) { person * 7 + luck % 5 } else { luck / 3 } % items;
        (
            person as usize,
            ItemId(item as u16),
            if luck.is_multiple_of(7) { Event::Skipped } else { Event::Chose },
            step * 290,
        )
    };
    product::run::<LEN>(image, size, &mut memory, &mut flash, EVENTS, &mut |step, serve| {
        let mut once = Mean::default();
        once.count(&mut || sum += black_box(serve(event(step))));
        if step >= WARM_UP {
            worst = mean.add(&once).max(worst);
        }
    })
    .unwrap();
    // From power-on, with the model and the journal on the stack.
    let stack = stack_of(&mut || {
        _ = product::run::<LEN>(image, size, &mut memory, &mut flash, 600, &mut |step, serve| {
            _ = serve(event(step))
        })
    });
    print_bits(format_args!("{name}"), [sum].into_iter());
    mean.print(format_args!("{name}"));
    semihosting::println!("{name}-worst {worst}\n{name}-ram {}", stack + size_of_val(&memory));
}
