//! Counts instructions. `run` loads the inputs into QEMU's memory.

#![no_std]
#![no_main]

mod learning;
mod lists;
mod machine;
mod products;

use machine::{Input, input};
use picorec::profile::Size;
use picorec_bench::product::{COFFEE, MUSIC};

const ODD: Size = Size { people: 5, history: 20, crowd: 20 };

#[cortex_m_rt::entry]
fn main() -> ! {
    machine::start_timer();
    for (model, unpruned) in
        [(Input::Rank16, Input::Rank16Unpruned), (Input::Rank32, Input::Rank32Unpruned)]
    {
        let [model, unpruned] =
            [model, unpruned].map(|which| picorec::image::open(input(which)).unwrap());
        lists::ours("top", &model);
        lists::ours("unpruned", &unpruned);
        lists::cmsis(&model);
    }
    let ratings = picorec::Ratings::from_sorted(machine::ratings()).unwrap();
    lists::fold_in(&picorec::image::open(input(Input::Rank16)).unwrap(), &ratings);
    learning::similarity(&ratings);
    learning::updates::<16>(ratings.as_slice());
    learning::updates::<32>(ratings.as_slice());
    learning::components(input(Input::Table));
    products::run::<{ COFFEE.memory(8) }, 3>("coffee", input(Input::Coffee), COFFEE);
    products::run::<{ MUSIC.memory(16) }, 10>("music", input(Input::Music), MUSIC);
    for (name, which) in
        [("odd-12", Input::Tiny), ("odd-700", Input::Usual), ("odd-7000", Input::TenTimes)]
    {
        products::run::<{ ODD.memory(13) }, 5>(name, input(which), ODD);
    }
    semihosting::process::exit(0)
}
