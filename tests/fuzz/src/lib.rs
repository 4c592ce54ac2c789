//! What the fuzz targets share.

#[path = "../../../core/tests/core/nor.rs"]
pub mod nor;

use std::collections::HashSet;

use picorec::Model;
use picorec::factors::{Predictor, Side};
use picorec::model::{Feedback, Names, Prior};
use picorec::profile::{Memory, Profiles, Size};
use picorec::rank::Scored;
use picorec::ratings::Scale;

pub const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

/// Small, so that histories fill and the journal wraps within one input.
pub const SIZE: Size = Size { people: 3, history: 3, crowd: 4 };
pub const PAGE: usize = 1024;

/// Runs a command of the simulator, with `FILE` in it standing for a file of these bytes.
pub fn run_on(bytes: &[u8], command: &str) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let line = format!("picorec --threads 1 {command}");
    let words = line.split(' ').map(|word| match word {
        "FILE" => file.path().into(),
        word => word.into(),
    });
    picorec_sim::run(words);
}

/// Lends a model of five items, whose names need care in a terminal.
pub fn with_model(then: impl FnOnce(&Model)) {
    let items = Side { biases: &[0.1, 0.0, -0.2, 0.3, 0.0], factors: &[1.0, -1.0, 0.5, 0.0, 2.0] };
    let scale = Scale { min: 1.0, max: 5.0, mean: 3.0, deviation: 1.0 };
    let predictor = Predictor { scale, offset: 3.0, rank: 1, items, ..Predictor::default() };
    let mut memory = [0.0; Prior::memory(1)];
    then(&Model {
        predictor,
        prior: Prior::new(&predictor, Feedback::Ratings { noise: 0.5 }, &mut memory).unwrap(),
        item_names: Names { ends: &[1, 2, 4, 9, 12], text: b"12\x1bca @ 5tea" },
        ..Model::default()
    });
}

pub fn histories(profiles: &Profiles) -> Vec<Vec<Memory>> {
    (0..SIZE.people).map(|person| profiles.history(person).unwrap().collect()).collect()
}

pub fn check_lists(profiles: &mut Profiles) {
    let mut places = [Scored::default(); 5];
    for person in 0..SIZE.people {
        let list = profiles.recommend(person, Some(30_000), &mut places).unwrap();
        assert!(list.iter().all(|place| place.score.is_finite()), "{list:?}");
        let distinct: HashSet<_> = list.iter().map(|place| place.id.index()).collect();
        assert_eq!(distinct.len(), list.len(), "{list:?}");
    }
}
