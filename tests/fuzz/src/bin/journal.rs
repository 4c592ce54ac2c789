//! Any flash opens or is refused, and one that opens keeps the next event.

#![no_main]

use picorec::ItemId;
use picorec::profile::{Event, Found, Journal, Profiles};
use picorec_fuzz::{CRC, PAGE, SIZE, check_lists, histories, nor::Nor, with_model};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| with_model(|model| {
    let mut flash = Nor::<PAGE>::new(2, 0);
    for (slot, given) in flash.cells.chunks_mut(16).zip(bytes.as_chunks::<16>().0) {
        slot.copy_from_slice(given);
        // A fuzzer cannot find a checksum, so most slots are given the right one.
        if given[15] != 0xFF {
            slot[12..].copy_from_slice(&CRC.checksum(&given[..12]).to_le_bytes());
        }
    }
    let mut memory = [0.0; SIZE.memory(1)];
    let mut profiles = Profiles::new(model, SIZE, &mut memory).unwrap();
    let Ok((mut journal, _)) = Journal::open(&mut flash, &mut profiles) else { return };
    check_lists(&mut profiles);
    journal.observe(&mut profiles, 1, ItemId(4), Event::Chose, Some(40_000)).unwrap();
    check_lists(&mut profiles);

    let before = histories(&profiles);
    let (mut journal, found) = Journal::open(&mut flash, &mut profiles).unwrap();
    assert_eq!((found, histories(&profiles)), (Found::Everything, before));
    journal.erase(&mut profiles, 1).unwrap();
    check_lists(&mut profiles);
}));
