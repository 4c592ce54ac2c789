//! Links the core's whole interface, on inputs that the compiler cannot see, with no allocator and
//! a panic handler that does not exist. It is never run: that it links is the proof.

#![no_std]
#![no_main]

use core::hint::black_box as hide;

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use picorec::factors::{self, Factors, Placement, Predictor};
use picorec::model::{Feedback, Graph, Int8Items, Prior, ScanOrder, Survey};
use picorec::neighbours::{Nearest, Neighbourhood, Similarity};
use picorec::pca::{self, Pca, Stream};
use picorec::profile::{Console, Journal, Profiles};
use picorec::rank::{ListQuality, Top};
use picorec::ratings::{Scale, Sparse};
use picorec::tour::Tour;
use picorec::{
    Errors, FixedFactors, FixedRatings, ItemId, Model, OneThread, Rating, Ratings, Sgd, UserId,
    exposure, image,
};

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn the_core_can_panic() -> !;
    }
    the_core_can_panic()
}

/// A value of any type, about which the compiler knows nothing.
fn any<T>() -> T {
    loop {
        if let Some(value) = hide(None) {
            return value;
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn _start() {
    ratings(any::<&mut FixedRatings<64>>());
    ratings(any::<&mut Ratings<&mut [Rating]>>());
    neighbours();
    factors(any::<&mut FixedFactors<6, 8, 3>>());
    factors::<_, _, 32>(&mut Factors::in_tables(any::<Borrowed>(), any::<Borrowed>()));
    other_trainers();
    alternating();
    components();
    serving();
    profiles();
    let tour: &mut Tour = any();
    hide((tour.run().ok(), tour.digest()));

    #[cfg(feature = "control-panic")]
    hide(any::<&[f32]>()[any::<usize>()]);
    #[cfg(feature = "control-alloc")]
    {
        extern crate alloc;
        hide(alloc::boxed::Box::new(0));
    }
}

type Borrowed = (&'static mut [[f32; 32]], &'static mut [f32]);
type Store = &'static Ratings<&'static [Rating]>;

fn ratings(store: &mut Ratings<impl AsRef<[Rating]> + AsMut<[Rating]>>) {
    hide((store.insert(any()).ok(), store.remove(any(), any()), store.get(any(), any())));
    hide(store.of_user(any()));
    hide(picorec::draw(&mut store.unordered(), any(), &mut picorec::seeded(any())));
    hide((Ratings::from_sorted(any::<&[Rating]>()), Scale::of(any()).clamp(any())));
    hide((Sparse::by_user(store, any(), any()).ok(), Sparse::by_item(store, any(), any()).ok()));
    hide(any::<Sparse>().row(any()));
}

fn neighbours() -> Option<()> {
    let (similarity, store): (Similarity, Store) = any();
    hide((similarity.between(store, any(), any()), similarity.nearest::<5>(store, any())));
    let tally = similarity.tally(store, any(), any());
    hide((tally.score(), tally.share(any()), tally.contribution(any())));
    let mut neighbourhood = Neighbourhood::new(similarity, any(), any(), any()).ok()?;
    hide(&mut neighbourhood).focus(any());
    hide((neighbourhood.neighbours().last(), neighbourhood.tally(any())));
    None
}

fn factors<U: factors::Table<K>, I: factors::Table<K>, const K: usize>(
    model: &mut Factors<U, I, K>,
) {
    let rng = &mut picorec::seeded(any());
    let pace = any::<Sgd>().pace(any(), any());
    hide((model.start(any(), any()).ok(), model.load(any()).ok()));
    hide((model.step(any(), &pace, rng).ok(), model.epoch(any(), &pace, rng).ok()));
    hide(model.fit(any(), any(), rng).ok());
    hide(model.fit_with(any(), any(), rng, &OneThread, any()).ok());
    hide((model.predict(any(), any()), model.recommend::<10>(any(), any::<Store>())));
}

fn other_trainers() {
    hide((factors::biases_memory(any(), any()), factors::svd_memory(any(), any(), any(), any())));
    hide(factors::turn_to_principal_axes(any(), any(), any(), any()).ok());
    hide((Int8Items::quantize(any(), any()).ok(), any::<Int8Items>().values(any()).last()));
    hide(ScanOrder::new(any(), any()).ok());
    hide(factors::fit_biases(any(), any(), any(), any()).ok());
    hide(factors::fit_svd(any::<Store>(), any(), any(), any(), any()).ok());
}

fn alternating() {
    let (als, implicit, data): (factors::Als, factors::Implicit, _) = any();
    hide((als.memory(data), als.fit(data, any(), &OneThread, any()).ok()));
    hide(any::<factors::Snapshot>().predictor().ok());
    hide((
        implicit.memory::<16>(data),
        implicit.fit::<16>(data, any(), &mut picorec::seeded(any()), &OneThread, any()).ok(),
    ));
    hide((
        Placement::memory(any(), any()),
        Placement::fit(any(), any(), any(), any()).ok(),
        any::<Placement>().place(any(), any()),
    ));
    hide((factors::content_memory(any(), any()), factors::fit_content(any(), any(), any()).ok()));
    hide((
        Nearest::memory(any(), any()),
        Nearest::items(any(), any(), any(), any(), &OneThread).ok(),
    ));
    hide((
        Prior::new(any(), Feedback::of_ratings(any(), any()), any()).ok(),
        any::<Predictor>().own_scale(),
    ));
    hide((exposure::for_training(any()), exposure::from_popularity(any())));
    hide(&mut ListQuality::default()).add(any(), any::<&[ItemId]>().iter().copied());
}

fn components() {
    hide((pca::table_memory(any(), any(), any()), pca::ratings_memory(any(), any())));
    hide(pca::of_table(any(), any(), any(), any()).ok());
    hide(pca::of_ratings(any(), any(), any(), any()).ok());
    let stream: &mut Stream<9> = any();
    hide((stream.push(any()).ok(), stream.fit(any(), any()).ok()));
    let stream: &mut pca::StreamIn = any();
    hide((
        pca::StreamIn::new(any(), any()).ok(),
        stream.push(any()).ok(),
        stream.fit(any(), any()).ok(),
    ));
    let pca: Pca = any();
    pca.project(any(), any());
    pca.project_sparse(any(), any());
    pca.reconstruct(any(), any());
    hide((pca.error(any(), any()), pca.reconstruction_rmse(), pca.sparse_errors()(any(), any())));
    hide((pca.axes().last(), pca.explained().last(), pca.scales().last()));
}

fn serving() -> Option<()> {
    hide(image::open(any()).ok());
    let model: Model = any();
    hide(image::write(&model, any::<fn(&[u8])>()).ok());
    hide((model.user_names.find(any()), model.titles.get(any())));
    hide(model.similar_users(any(), any(), any()).ok());
    hide(model.similar_items(any(), any(), any()).ok());
    hide(model.rated.of(any()).iter().last());
    let mut errors: Errors = model.predictor.errors(any());
    errors.add(any(), any());
    hide((errors.rmse(), errors.mae()));
    let mut top: Top<UserId> = Top::new(any());
    hide(&mut top).offer(any(), any());
    hide(top.finish());
    hide((
        Graph::memory(any(), any()),
        Graph::build(&model, any(), any(), &OneThread, |_| any()).ok(),
    ));
    hide((
        model.approximate_recommender(any()).ok(),
        model.approximately_similar_items(any(), any(), any()).ok(),
    ));
    hide(model.slots_for_many_lists());
    hide(model.find_favourites(any(), any()).ok());
    let mut survey = Survey::new(&model, any()).ok()?;
    Survey::measure_noise(any(), any(), any(), any());
    survey.answered(any());
    hide(survey.next(any::<fn(ItemId) -> bool>()));
    let mut recommender = model.recommender(any()).ok()?;
    let focus = recommender.focus(model.newcomer(any(), any()).ok()?);
    hide(focus.shaped(any(), &mut picorec::seeded(any()), any(), any()));
    hide((focus.predict(any()), focus.recommend(any()), focus.votes(any()).last()));
    hide((recommender.predict(any(), any::<ItemId>()), recommender.recommend(any(), any())));
    None
}

fn profiles() -> Option<()> {
    hide(Profiles::int8(any(), any(), any()).ok());
    let mut profiles = Profiles::new(any(), any(), any()).ok()?;
    let own = hide(&mut profiles);
    hide((
        own.observe(any(), any(), any(), any()).ok(),
        own.erase(any()).ok(),
        own.history(any()).ok()?.last(),
    ));
    hide((own.recommend(any(), any(), any()).ok(), own.predict(any(), any()).ok()));
    hide(own.shaped(any(), any(), any(), &mut picorec::seeded(any()), any(), any()).ok());
    hide(Journal::create(Flash, own).ok());
    let mut console = Console::start(profiles, Flash, any()).ok()?;
    hide(hide(&mut console).feed(any(), any()));
    None
}

struct Flash;

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        hide((offset, bytes, any())).2
    }

    fn capacity(&self) -> usize {
        any()
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 1024;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        hide((from, to, any())).2
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        hide((offset, bytes, any())).2
    }
}
