//! No model file, even one with the right checksum, crashes or hangs a command.

#![no_main]

use picorec::image;
use picorec::profile::{Event, Profiles};
use picorec::rank::Scored;
use picorec::{ItemId, Model};
use picorec_fuzz::{CRC, SIZE, run_on};

const HEADER: usize = 48;
const COMMANDS: [&str; 16] = [
    "inspect FILE",
    "recommend FILE --all",
    "recommend FILE --user nobody --format json",
    "recommend FILE --all --diversity 0.5 --explore 0.4 --holdout 0.2 --deny 2",
    "recommend FILE --all --approximate -n 2",
    "recommend FILE --history ratings.csv",
    "recommend FILE --all --items items.csv --group genres --cap 1",
    "predict FILE ratings.csv",
    "predict FILE ratings.csv --history ratings.csv",
    "explain FILE --user 1 --item 3",
    "similar FILE --user 1",
    "similar FILE --item 1",
    "similar FILE --item 1 --approximate",
    "survey FILE --list",
    "export FILE -o /dev/null --int8 --all-users",
    "export FILE -o /dev/null --index --board host",
];

/// The first byte chooses the command, and the rest is the file.
fn fuzz(bytes: &[u8]) {
    let Some((&choice, file)) = bytes.split_first() else { return };
    let _ = image::open(&Vec::from(file));
    let Some(file) = sealed(file) else { return };
    if let Ok(model) = image::open(&file) {
        as_a_device(&model);
        run_on(&file, COMMANDS[usize::from(choice) % COMMANDS.len()]);
    }
}

/// With the right length and checksum. A number in a section's reserved bytes cuts it that short,
/// which no change to a single length could do without spoiling all that follows.
fn sealed(file: &[u8]) -> Option<Vec<u8>> {
    let (header, mut rest) = file.split_at_checked(HEADER)?;
    let mut sealed = header.to_vec();
    while let Some((head, body)) = rest.split_first_chunk::<16>() {
        let len = usize::from(u16::from_le_bytes([head[8], head[9]])).min(body.len());
        let kept = len.saturating_sub(4 * usize::from(head[4]));
        sealed.extend([&head[..8], &(kept as u64).to_le_bytes(), &body[..kept]].concat());
        sealed.resize(sealed.len().next_multiple_of(16), 0);
        rest = body.get(len.next_multiple_of(16)..).unwrap_or_default();
    }
    let len = sealed.len() as u64 + 4;
    sealed[16..24].copy_from_slice(&len.to_le_bytes());
    sealed.extend(CRC.checksum(&sealed).to_le_bytes());
    Some(sealed)
}

fn as_a_device(model: &Model) {
    let mut memory = vec![0.0; SIZE.memory(model.predictor.rank)];
    let Ok(mut profiles) = Profiles::new(model, SIZE, &mut memory) else { return };
    for (item, event) in (0..).zip([Event::Chose, Event::Skipped, Event::Rated(2.0)]) {
        profiles.recommend(0, None, &mut [Scored::default(); 3]).unwrap();
        let _ = profiles.observe(0, ItemId(item), event, None);
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| fuzz(bytes));
