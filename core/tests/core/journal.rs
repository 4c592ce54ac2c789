//! Profiles through power cuts, flipped bits and years of use.

use picorec::profile::{Event, Found, Journal, Memory, ProfileError, Profiles, Size};
use picorec::rank::Scored;
use picorec::{ItemId, Model};
use rand_core::Rng;

use crate::nor::Nor;
use crate::profiles::{catalogue, profiles};

const SMALL: Size = Size { people: 2, history: 3, crowd: 3 };
type Flash = Nor<256>;

#[derive(Clone, Copy)]
enum Step {
    Observe(usize, ItemId, Event, Option<u32>),
    Erase(usize),
}

fn script(len: u32, size: Size, items: u32, seed: u64) -> impl Iterator<Item = Step> {
    let mut rng = picorec::seeded(seed);
    (0..len).map(move |step| {
        let mut below = |count: u32| rng.next_u32() % count;
        let (person, item) = (below(size.people as u32) as usize, ItemId(below(items)));
        let event =
            [Event::Chose, Event::Chose, Event::Skipped, Event::Rated(1.0 + below(5) as f32)]
                [below(4) as usize];
        if size == SMALL && below(40) == 0 {
            Step::Erase(person)
        } else {
            Step::Observe(person, item, event, (below(9) > 0).then_some(step * 997))
        }
    })
}

impl Step {
    fn in_ram(self, profiles: &mut Profiles) {
        match self {
            Self::Observe(person, item, event, time) => profiles.observe(person, item, event, time),
            Self::Erase(person) => profiles.erase(person),
        }
        .unwrap();
    }

    fn in_flash<const PAGE: usize>(
        self,
        journal: &mut Journal<&mut Nor<PAGE>>,
        profiles: &mut Profiles,
    ) -> Result<(), ProfileError> {
        match self {
            Self::Observe(person, item, event, time) => {
                journal.observe(profiles, person, item, event, time)
            }
            Self::Erase(person) => journal.erase(profiles, person),
        }
    }
}

/// What can be seen of two people, and a snapshot for what cannot.
type State = ([(Vec<Memory>, Vec<Scored<ItemId>>); 2], Vec<u8>);

fn state(profiles: &mut Profiles) -> State {
    let seen = [0, 1].map(|person| {
        let list =
            profiles.recommend(person, Some(40_000), &mut [Scored::default(); 5]).unwrap().to_vec();
        (profiles.history(person).unwrap().collect(), list)
    });
    (seen, Journal::create(Flash::new(6, 0), profiles).unwrap().close().cells)
}

/// The state before each step, and after the last.
fn states(model: &Model, steps: &[Step]) -> Vec<State> {
    let mut ram = profiles(model, SMALL);
    let first = state(&mut ram);
    [first]
        .into_iter()
        .chain(steps.iter().map(|step| {
            step.in_ram(&mut ram);
            state(&mut ram)
        }))
        .collect()
}

/// Starts the device, checks that it has `done` steps or the one that was cut as well, and goes on
/// until the power fails again.
fn restart(
    flash: &mut Flash,
    profiles: &mut Profiles,
    (steps, states): (&[Step], &[State]),
    done: &mut usize,
) {
    let Ok((mut journal, found)) = Journal::open(&mut *flash, profiles) else {
        return assert!(flash.is_cut());
    };
    assert_ne!(found, Found::Damaged);
    let loaded = state(profiles);
    *done += usize::from(states.get(*done + 1) == Some(&loaded));
    assert!(loaded == states[*done], "after {done} steps");
    *done += steps[*done..]
        .iter()
        .take_while(|step| step.in_flash(&mut journal, profiles).is_ok())
        .count();
    assert!(flash.is_cut() || *done == steps.len());
}

#[test]
fn a_hundred_thousand_power_cuts_lose_no_acknowledged_event() {
    let (model, mut cuts) = (catalogue("a b c d e"), 0);
    let mut profiles = profiles(&model, SMALL);
    for seed in 0.. {
        let steps = Vec::from_iter(script(110, SMALL, 5, seed));
        let run = (&steps[..], &states(&model, &steps)[..]);
        let (mut uncut, rng) = (Flash::new(6, 0), &mut picorec::seeded(seed));
        restart(&mut uncut, &mut profiles, run, &mut 0);
        assert!(uncut.erases.iter().all(|&erases| erases >= 2), "the run wraps the region");

        // A cut in every write and erase of the run, and then up to eight more as it recovers.
        for first_cut in 0..uncut.operations {
            let (mut flash, mut done) = (Flash::new(6, seed << 32 | first_cut as u64), 0);
            let later_cuts =
                (0..8).map(|_| (rng.next_u32() % [3, 12, 150][first_cut % 3]) as usize);
            for operations in [first_cut].into_iter().chain(later_cuts).chain([usize::MAX; 2]) {
                flash.power_on(operations);
                restart(&mut flash, &mut profiles, run, &mut done);
                cuts += usize::from(flash.is_cut());
            }
            assert_eq!(done, steps.len());
        }
        if cuts >= 100_000 {
            break;
        }
    }
}

/// A flash with a snapshot and some events after it, and the state that it holds.
fn used(model: &Model) -> (Flash, State) {
    let (mut flash, mut profiles) = (Flash::new(6, 0), profiles(model, SMALL));
    let (mut journal, _) = Journal::open(&mut flash, &mut profiles).unwrap();
    let events = script(99, SMALL, 5, 1).filter(|step| matches!(step, Step::Observe(..)));
    events.take(43).for_each(|step| step.in_flash(&mut journal, &mut profiles).unwrap());
    (flash, state(&mut profiles))
}

#[test]
fn any_one_flipped_bit_is_put_right_and_the_device_goes_on() {
    let model = catalogue("a b c d e");
    let ((flash, expected), mut profiles) = (used(&model), profiles(&model, SMALL));
    for bit in 0..flash.cells.len() * 8 {
        let mut flash = flash.clone();
        flash.cells[bit / 8] ^= 1 << (bit % 8);
        let (mut journal, found) = Journal::open(&mut flash, &mut profiles).unwrap();
        assert!(found != Found::Damaged && state(&mut profiles) == expected, "bit {bit}");
        journal.observe(&mut profiles, 0, ItemId(1), Event::Chose, None).unwrap();
        let later = state(&mut profiles);
        assert!(
            Journal::open(&mut flash, &mut profiles).unwrap().1 == Found::Everything
                && state(&mut profiles) == later
        );
    }
}

#[test]
fn worse_damage_is_reported_anywhere_but_in_the_last_event() {
    let model = catalogue("a b c d e");
    let ((flash, _), mut profiles) = (used(&model), profiles(&model, SMALL));
    let slots = Vec::from_iter(
        (0..flash.cells.len()).step_by(16).filter(|&at| flash.cells[at..][..16] != [0xFF; 16]),
    );
    assert!(slots.len() > 26);
    for &slot in &slots[..slots.len() - 1] {
        let mut flash = flash.clone();
        flash.cells[slot + 5] ^= 0b101;
        assert_eq!(Journal::open(&mut flash, &mut profiles).unwrap().1, Found::Damaged, "{slot}");
    }
}

#[test]
fn a_later_format_or_fewer_people_leave_the_flash_alone_and_a_shorter_history_opens() {
    let model = catalogue("a b c d e");
    let (mut flash, _) = used(&model);
    let before = flash.cells.clone();
    let open = |flash: &mut Flash, size| {
        Journal::open(flash, &mut profiles(&model, size)).map(|(_, found)| found)
    };
    assert_eq!(open(&mut flash, Size { people: 1, ..SMALL }), Err(ProfileError::Capacity));
    assert_eq!(open(&mut flash, Size { history: 30, ..SMALL }), Err(ProfileError::Capacity));
    assert_eq!(open(&mut flash, Size { history: 1, ..SMALL }), Ok(Found::Everything));
    assert!(flash.cells == before);

    let header = if flash.cells[0] == b'P' { 0 } else { 768 };
    flash.cells[header + 3] = 2;
    crate::image::reseal(&mut flash.cells[header..][..16]);
    assert_eq!(open(&mut flash, SMALL), Err(ProfileError::Version));
}

/// A snapshot of any numbers, with the right checksums.
fn forged(generation: u32, counts: &[u8], traces: &[[u8; 20]]) -> Flash {
    let numbers = [generation, traces.len() as u32].map(u32::to_le_bytes);
    let bytes =
        [b"PRJ\x01", numbers.as_flattened(), counts, &[0; 4], traces.as_flattened()].concat();
    let mut flash = Flash::new(6, 0);
    for (slot, payload) in flash.cells.chunks_mut(16).zip(bytes.chunks(12)) {
        slot[..payload.len()].copy_from_slice(payload);
        crate::image::reseal(slot);
    }
    flash
}

#[test]
fn a_crowd_of_negative_weight_leaves_the_scores_of_a_new_device() {
    let (model, mut trace) = (catalogue("a b c d e"), [0; 20]);
    trace[..8].copy_from_slice(&[1, 0, 0, 0, 0, 0xFF, 0xFF, 0]);
    trace[12..14].copy_from_slice(&(-2560i16).to_le_bytes());
    let [odd, new] = [&[trace][..], &[]].map(|traces| {
        let mut profiles = profiles(&model, SMALL);
        Journal::open(forged(1, &[0; 104], traces), &mut profiles).unwrap();
        profiles.recommend(0, None, &mut [Scored::default(); 3]).unwrap().to_vec()
    });
    assert_eq!(odd, new);
}

#[test]
fn an_event_is_kept_whatever_numbers_the_snapshot_before_it_held() {
    let model = catalogue("a b c d e");
    let huge_counts = [[0; 4], 9e11f32.to_le_bytes()].concat().repeat(13);
    for (generation, blend) in [(u32::MAX, vec![0; 104]), (1, huge_counts)] {
        let (mut flash, mut profiles) = (forged(generation, &blend, &[]), profiles(&model, SMALL));
        let (mut journal, _) = Journal::open(&mut flash, &mut profiles).unwrap();
        // Enough to fill the bank, so that the next generation is written.
        for _ in 0..40 {
            journal.observe(&mut profiles, 0, ItemId(1), Event::Chose, None).unwrap();
        }
        let (_, found) = Journal::open(&mut flash, &mut profiles).unwrap();
        assert_eq!((found, profiles.history(0).unwrap().count()), (Found::Everything, 1));
    }
}

#[test]
fn an_erased_person_leaves_the_flash_of_a_device_that_never_met_them() {
    let model = catalogue("a b c d e");
    let [met, never] = [20, 0].map(|choices| {
        let (mut flash, mut profiles) = (Flash::new(6, 0), profiles(&model, SMALL));
        let (mut journal, _) = Journal::open(&mut flash, &mut profiles).unwrap();
        for (person, item) in [(1, 2)].into_iter().chain((0..choices).map(|choice| (0, choice % 5)))
        {
            journal.observe(&mut profiles, person, ItemId(item), Event::Chose, Some(5000)).unwrap();
        }
        journal.erase(&mut profiles, 0).unwrap();
        // The headers differ in how many snapshots there have been.
        Vec::from_iter(
            flash.cells.chunks(16).filter(|slot| **slot != [0xFF; 16]).skip(1).map(<[u8]>::to_vec),
        )
    });
    assert_eq!(met, never);
}

#[test]
fn ten_years_of_300_events_and_a_restart_a_day_take_under_10_000_erases() {
    let model = catalogue(&Vec::from_iter((100..160).map(|item| item.to_string())).join(" "));
    let (mut flash, mut profiles) = (Nor::<4096>::new(4, 0), profiles(&model, Size::CONSOLE));
    let mut steps = script(300 * 3653, Size::CONSOLE, 60, 1).peekable();
    while steps.peek().is_some() {
        let (mut journal, _) = Journal::open(&mut flash, &mut profiles).unwrap();
        steps
            .by_ref()
            .take(300)
            .for_each(|step| step.in_flash(&mut journal, &mut profiles).unwrap());
    }
    println!("erases of each page: {:?}", flash.erases);
    assert!(flash.erases.iter().all(|&erases| erases < 10_000));
}
