//! Profiles that a person teaches over the serial port, kept in the last pages of the flash.

use picorec::image;
use picorec::profile::{Console, Profiles, Request, Size};
use static_cell::ConstStaticCell;

use crate::model::{INT8, RANK};
use crate::nordic::{Flash, Serial};

const WORDS: usize = Size::CONSOLE.memory(RANK);
static MEMORY: ConstStaticCell<[f32; WORDS]> = ConstStaticCell::new([0.0; WORDS]);

/// Returns at `quit`, or after an error that it cannot go on from.
pub fn run(bytes: &[u8]) -> bool {
    let serial = Serial::start();
    let mut print = |bytes: &[u8]| serial.send(bytes);
    let Ok(model) = &image::open(bytes) else {
        print(b"error: the model cannot be used: set PICOREC_MODEL to an exported image\r\n");
        return false;
    };
    let new = if INT8 { Profiles::int8 } else { Profiles::new };
    let mut console = match new(model, Size::CONSOLE, MEMORY.take())
        .and_then(|profiles| Console::start(profiles, Flash, &mut print))
    {
        Ok(console) => console,
        Err(error) => {
            ["error: ", error.words(), "\r\n"].iter().for_each(|part| print(part.as_bytes()));
            return false;
        }
    };
    loop {
        let (byte, is_after_a_loss) = serial.receive();
        if is_after_a_loss {
            console.lost_input();
        }
        match console.feed(byte, &mut print) {
            Some(Request::Quit) if !cfg!(feature = "hardware") => return true,
            // A board has nowhere to quit to.
            Some(_) => cortex_m::peripheral::SCB::sys_reset(),
            None => {}
        }
    }
}
