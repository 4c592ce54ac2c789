//! Everything that serving an int8 image links, software floats included.

#![no_std]
#![no_main]

use core::hint::black_box;

use picorec_bench::{any, use_memory_routines};

#[cortex_m_rt::entry]
fn main() -> ! {
    loop {
        use_memory_routines();
        if let Ok(model) = &picorec::image::open(any())
            && let Some(recommender) = model.int8_recommender()
        {
            black_box((recommender.recommend(any(), any()), recommender.predict(any(), any())));
            black_box((model.user_names.get(any()), model.item_names.get(any())));
        }
    }
}
