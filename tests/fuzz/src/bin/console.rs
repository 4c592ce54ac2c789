//! Any typing gets plain text back, and what it taught is there after a restart.

#![no_main]

use picorec::profile::{Console, Profiles};
use picorec_fuzz::{PAGE, SIZE, check_lists, nor::Nor, with_model};

const SHOW: &[u8] = b"show 0\nshow 1\nshow 2\n";

libfuzzer_sys::fuzz_target!(|typed: &[u8]| with_model(|model| {
    let (mut flash, mut memory) = (Nor::<PAGE>::new(2, 0), [0.0; SIZE.memory(1)]);
    let mut session = |typed: &[u8]| {
        let profiles = Profiles::new(model, SIZE, &mut memory).unwrap();
        let mut console = Console::start(profiles, &mut flash, &mut |_| {}).unwrap();
        [typed, b"\n", SHOW].map(|bytes| {
            let mut answer = Vec::new();
            for &byte in bytes {
                console.feed(byte, &mut |part| answer.extend(part));
            }
            let answer = String::from_utf8(answer).unwrap().replace("\r\n", " ");
            assert!(!answer.contains(char::is_control), "{answer:?}");
            answer
        })
    };
    let ([.., before], [.., after]) = (session(typed), session(b""));
    assert_eq!(before, after);

    let mut profiles = Profiles::new(model, SIZE, &mut memory).unwrap();
    picorec::profile::Journal::open(flash, &mut profiles).unwrap();
    check_lists(&mut profiles);
}));
