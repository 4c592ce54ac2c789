//! All that a product does with picorec. This same function is counted, sized and painted under.

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use picorec::profile::{Event, Journal, Profiles, Size};
use picorec::rank::Scored;
use picorec::{ItemId, image};

pub const COFFEE: Size = Size { people: 8, history: 6, crowd: 12 };
pub const MUSIC: Size = Size { people: 2, history: 48, crowd: 16 };

/// Four pages. A real driver also waits for the chip, which is no work of picorec's.
pub struct RamFlash(pub [u8; 16 << 10]);

/// Takes a person, an item, an event and a time, and returns the best score of the next list.
pub type Serve<'a> = &'a mut dyn FnMut((usize, ItemId, Event, u32)) -> f32;

#[inline(never)]
pub fn run<const LEN: usize>(
    image: &[u8],
    size: Size,
    memory: &mut [f32],
    flash: &mut RamFlash,
    steps: u32,
    each: &mut dyn FnMut(u32, Serve),
) -> Option<()> {
    let model = image::open(image);
    let mut profiles = Profiles::int8(model.as_ref().ok()?, size, memory).ok()?;
    let (mut journal, _) = Journal::open(flash, &mut profiles).ok()?;
    for step in 0..steps {
        each(step, &mut |(person, item, event, time)| {
            let mut places = [Scored::default(); LEN];
            let listed = journal
                .observe(&mut profiles, person, item, event, Some(time))
                .and_then(|()| profiles.recommend(person, Some(time + 200), &mut places));
            if let Ok([best, ..]) = listed { best.score } else { semihosting::process::exit(1) }
        });
    }
    journal.erase(&mut profiles, 0).ok()
}

impl RamFlash {
    fn cells(&mut self, from: u32, len: usize) -> Result<&mut [u8], NorFlashErrorKind> {
        self.0
            .get_mut(from as usize..)
            .and_then(|rest| rest.get_mut(..len))
            .ok_or(NorFlashErrorKind::OutOfBounds)
    }
}

impl ErrorType for RamFlash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for RamFlash {
    const READ_SIZE: usize = 4;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        self.cells(offset, bytes.len()).map(|cells| bytes.copy_from_slice(cells))
    }

    fn capacity(&self) -> usize {
        self.0.len()
    }
}

impl NorFlash for RamFlash {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 4096;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        self.cells(from, (to - from) as usize).map(|cells| cells.fill(0xFF))
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        self.cells(offset, bytes.len()).map(|cells| cells.copy_from_slice(bytes))
    }
}
