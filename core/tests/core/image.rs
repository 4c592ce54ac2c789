use picorec::factors::{Predictor, Side};
use picorec::image::{self, Aligned, ImageError};
use picorec::model::{Algorithm, Int8Items, Names, Rated, RatedItems};
use picorec::neighbours::{Nearest, Slot};
use picorec::rank::Scored;
use picorec::ratings::{Entry, Scale};
use picorec::{ItemId, Model, Rating, UserId};
use proptest::prelude::*;

fn every_part() -> Model<'static> {
    let [by_user, by_item] = crate::sparse(&[Rating::new(0, 0, 4.0), Rating::new(1, 0, 2.0)], 2, 1);
    Model {
        algorithm: Algorithm::Cosine,
        predictor: Predictor {
            scale: Scale { min: 1.0, max: 5.0, mean: 3.0, deviation: 0.5 },
            offset: 3.0,
            rank: 2,
            users: Side { biases: &[0.1, 0.2], factors: &[1.0, 2.0, 3.0, 4.0] },
            items: Side { biases: &[0.3], factors: &[5.0, 6.0] },
        },
        item_counts: &[2],
        rated: Rated { ends: &[1, 2], items: RatedItems::Narrow(&[0, 0]) },
        by_user,
        by_item,
        user_names: Names { ends: &[1, 4], text: b"7ann" },
        item_names: Names { ends: &[1], text: b"a" },
        titles: Names { ends: &[6], text: "영화".as_bytes() },
        item_numbers: &[7],
        item_noise: &[1.5],
        favourites: &[Entry { index: 0, value: 3.3 }],
        nearest: Nearest::users(&3),
        ..Model::default()
    }
}

/// Erased flash with the image at its start, and the image's length.
fn flashed(model: &Model) -> (Aligned<[u8; 1024]>, usize) {
    let (mut flash, mut len) = (Aligned([0xFF; 1024]), 0);
    let write = |bytes: &[u8]| {
        flash.0[len..][..bytes.len()].copy_from_slice(bytes);
        len += bytes.len();
    };
    image::write(model, write).unwrap();
    (flash, len)
}

fn with_int8() -> Model<'static> {
    let mut model = Model { algorithm: Algorithm::Sgd, ..every_part() };
    let memory = vec![0.0; Int8Items::memory(1, 2)].leak();
    (model.int8, model.order) = Int8Items::quantize(&model.predictor, memory).unwrap();
    model
}

pub fn reseal(image: &mut [u8]) {
    let (checked, checksum) = image.split_last_chunk_mut().unwrap();
    *checksum = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(checked).to_le_bytes();
}

#[test]
fn a_model_comes_back_whole_and_in_place() {
    let wide = Rated { ends: &[1, 2], items: RatedItems::Wide(&[0, 70_000]) };
    for model in
        [every_part(), with_int8(), Model { rated: wide, ..every_part() }, Model::default()]
    {
        let (flash, len) = flashed(&model);
        assert_eq!(image::size(&model), len as u64);
        assert_eq!(image::open(&flash.0), Ok(model));
    }
    let (flash, _) = flashed(&every_part());
    let factors = image::open(&flash.0).unwrap().predictor.items.factors;
    assert!(flash.0.as_ptr_range().contains(&factors.as_ptr().cast()));
}

#[test]
fn the_bytes_are_those_of_the_specification() {
    let items = Side { biases: &[1.0], factors: &[] };
    let predictor = Predictor { items, offset: 2.0, ..Predictor::default() };
    let (flash, len) =
        flashed(&Model { algorithm: Algorithm::Popular, predictor, ..Model::default() });
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let header = words(&[1, 7, 84, 0, 0, 0x4000_0000, 0, 0, 0, 0]);
    let section = words(&[0, 4, 0, 0x3F80_0000, 0, 0, 0]);
    let mut expected = [b"PICOREC\0", &header[..], b"IBIA", &section, &[0; 4]].concat();
    reseal(&mut expected);
    assert_eq!(flash.0[..len], expected);
}

#[test]
fn every_cut_and_every_flipped_bit_is_an_error() {
    let (flash, len) = flashed(&every_part());
    for cut in 1..len {
        assert_eq!(image::open(&flash.0[..cut]), Err(ImageError::Truncated));
    }
    for bit in 0..len * 8 {
        let mut damaged = flash;
        damaged.0[bit / 8] ^= 1 << (bit % 8);
        let error = image::open(&damaged.0).unwrap_err();
        assert!(bit < 24 * 8 || error == ImageError::Checksum);
    }
}

#[test]
fn other_faults_have_their_own_errors() {
    let (flash, len) = flashed(&every_part());
    let open_with = |at: usize, byte| {
        let mut changed = flash;
        changed.0[at] = byte;
        reseal(&mut changed.0[..len]);
        image::open(&changed.0).map(drop)
    };
    assert_eq!(open_with(0, b'u'), Err(ImageError::NotAModel));
    assert_eq!(open_with(8, 2), Err(ImageError::Version(2)));
    assert_eq!(open_with(24, 3), Err(ImageError::Inconsistent), "another rank");

    let mut shifted = Aligned([0; 1025]);
    shifted.0[1..].copy_from_slice(&flash.0);
    assert_eq!(image::open(&shifted.0[1..]), Err(ImageError::Misaligned));
}

#[test]
fn nan_is_never_written() {
    let mut model = every_part();
    model.predictor.items.factors = &[0.0, f32::NAN];
    assert_eq!(image::write(&model, |_| panic!("nothing is written")), Err(ImageError::NotFinite));
}

proptest! {
    #![proptest_config(crate::seeded_cases(1000))]

    #[test]
    fn nonsense_with_a_valid_checksum_is_refused_or_answers_within_bounds(
        changes in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4),
        int8 in any::<bool>(),
    ) {
        let (mut flash, len) = flashed(&if int8 { with_int8() } else { every_part() });
        changes.iter().for_each(|(at, byte)| flash.0[at.index(len)] = *byte);
        reseal(&mut flash.0[..len]);
        if let Ok(model) = image::open(&flash.0) {
            let (mut slots, mut places) = (vec![Slot::EMPTY; model.slots_to_compare()], [Scored::default(); 3]);
            prop_assert!(model.similar_items(ItemId(0), &mut slots, &mut places).unwrap().len() <= 1);
            let mut recommender = model.recommender(&mut slots).unwrap();
            prop_assert!(recommender.recommend(UserId(1), &mut places).0.len() <= 1);
            prop_assert!(recommender.recommend(UserId::UNKNOWN, &mut places).0.len() <= 1);
            prop_assert!(model.user_names.find("ann").is_none_or(|index| index < 2));
        }
    }
}
