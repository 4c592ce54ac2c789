//! Commands that a person types, a line at a time. It prints with no `core::fmt`, which is large
//! and can panic.

use embedded_storage::nor_flash::NorFlash;

use super::{Event, Found, Journal, ProfileError, Profiles, Repeats, Size};
use crate::ItemId;
use crate::rank::Scored;

const LINE: usize = 160;
const LONGEST_LIST: usize = 20;
const HELP: &str = "\
choose PERSON ITEM [@TIME]\r
skip PERSON ITEM [@TIME]\r
rate PERSON ITEM RATING [@TIME]\r
list PERSON [COUNT] [@TIME]\r
show PERSON\r
erase PERSON\r
repeats allow | never | seconds N | visits N\r
reset\r
quit\r
PERSON is a number from 0. TIME is Unix seconds on the local clock, or HH:MM\r
";

/// What a line asks of whoever runs the console.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// Start again, as after a power cut.
    Reset,
    /// Stop.
    Quit,
}

/// Answers each line with its results and `ok`, or with `error:` and why.
#[derive(Debug)]
pub struct Console<'a, Flash> {
    profiles: Profiles<'a>,
    journal: Journal<Flash>,
    line: heapless::Vec<u8, LINE>,
    /// Why the line so far cannot be used.
    fault: Option<&'static str>,
}

type Out<'o> = &'o mut dyn FnMut(&[u8]);

/// The words of an error.
struct Problem(&'static str);

impl From<ProfileError> for Problem {
    fn from(error: ProfileError) -> Self {
        Self(error.words())
    }
}

impl Size {
    /// That of the console on the boards and in the simulator.
    pub const CONSOLE: Self = Self { people: 8, history: 16, crowd: 32 };
    /// The bytes of flash that it is given there.
    pub const CONSOLE_FLASH: usize = 16 << 10;
}

impl<'a, Flash: NorFlash> Console<'a, Flash> {
    /// Loads the profiles from the flash, and prints a greeting that says how that went.
    pub fn start(mut profiles: Profiles<'a>, flash: Flash, out: Out) -> Result<Self, ProfileError> {
        let (journal, found) = Journal::open(flash, &mut profiles)?;
        out(match found {
            Found::Nothing | Found::Everything => b"",
            Found::Repaired => b"warning: a flipped bit in the flash was put right\r\n",
            Found::Damaged => b"warning: the flash is damaged, and some history is lost\r\n",
        });
        out(b"picorec is ready: type help\r\n");
        Ok(Self { profiles, journal, line: heapless::Vec::new(), fault: None })
    }

    /// Takes one byte of input.
    pub fn feed(&mut self, byte: u8, out: Out) -> Option<Request> {
        match byte {
            b'\r' | b'\n' => return self.answer(out),
            // Backspace takes a whole UTF-8 character.
            8 | 127 => while self.line.pop().is_some_and(|byte| byte & 0xC0 == 0x80) {},
            _ if self.line.push(byte).is_err() => self.fault = Some("the line is over 160 bytes"),
            _ => {}
        }
        None
    }

    /// Says that input was lost, so that the line that it was in is refused.
    pub fn lost_input(&mut self) {
        self.fault = Some("part of the line was lost: send it again, and wait for each answer");
    }

    fn answer(&mut self, out: Out) -> Option<Request> {
        let line = core::mem::take(&mut self.line);
        let outcome = match (self.fault.take(), line.trim_ascii()) {
            (Some(fault), _) => Err(Problem(fault)),
            (None, [] | [b'#', ..]) => return None,
            (None, line) => self.obey(line, out),
        };
        match outcome {
            Ok(_) => out(b"ok\r\n"),
            Err(Problem(words)) => {
                ["error: ", words, "\r\n"].iter().for_each(|part| out(part.as_bytes()))
            }
        }
        outcome.ok().flatten()
    }

    fn obey(&mut self, line: &[u8], out: Out) -> Result<Option<Request>, Problem> {
        let (verb, rest) = first_word(line);
        let is = |word: &str| verb.eq_ignore_ascii_case(word.as_bytes());
        if rest.is_empty() && (is("reset") || is("quit")) {
            return Ok(Some(if is("reset") { Request::Reset } else { Request::Quit }));
        } else if is("help") || is("?") {
            out(HELP.as_bytes());
            return Ok(None);
        } else if is("repeats") {
            self.profiles.repeats =
                repeats(rest).ok_or(Problem("type repeats allow, never, seconds N or visits N"))?;
            return Ok(None);
        } else if !["choose", "skip", "rate", "list", "show", "erase"].into_iter().any(is) {
            return Err(Problem("there is no such command: type help"));
        }

        let (person, rest) = first_word(rest);
        let person = whole(person).ok_or(Problem("a person is a number from 0"))? as usize;
        let (rest, time) = match last_word(rest) {
            (before, [b'@', time @ ..]) if self.profiles.model.find_item(rest).is_none() => (
                before,
                Some(seconds(time).ok_or(Problem("a time is @ and then Unix seconds or HH:MM"))?),
            ),
            _ => (rest, None),
        };
        let (item, event) = if is("rate") {
            let (item, rating) = last_word(rest);
            (item, Event::Rated(decimal(rating).ok_or(Problem("type rate PERSON ITEM RATING"))?))
        } else if is("choose") || is("skip") {
            (rest, if is("skip") { Event::Skipped } else { Event::Chose })
        } else if is("list") {
            let count = if rest.is_empty() {
                Some(3)
            } else {
                whole(rest).filter(|count| (1..=LONGEST_LIST as u32).contains(count))
            };
            return self
                .list(
                    person,
                    count.ok_or(Problem("a list has from 1 to 20 items"))? as usize,
                    time,
                    out,
                )
                .map(|()| None);
        } else if !rest.is_empty() || time.is_some() {
            return Err(Problem("this command takes only a person"));
        } else if is("show") {
            return self.show(person, out).map(|()| None);
        } else {
            return Ok(self.journal.erase(&mut self.profiles, person).map(|()| None)?);
        };
        let item = self.profiles.model.find_item(item).ok_or(ProfileError::Item)?;
        Ok(self.journal.observe(&mut self.profiles, person, item, event, time).map(|()| None)?)
    }

    fn list(
        &mut self,
        person: usize,
        count: usize,
        time: Option<u32>,
        out: Out,
    ) -> Result<(), Problem> {
        let mut places = [Scored::default(); LONGEST_LIST];
        for (rank, place) in (1..).zip(self.profiles.recommend(
            person,
            time,
            places.get_mut(..count).unwrap_or_default(),
        )?) {
            print_whole(rank, 1, out);
            out(b". ");
            self.print_item(Some(place.id), out);
            out(b" ");
            print_decimal(place.score, out);
            self.end_with_title(Some(place.id), out);
        }
        Ok(())
    }

    fn show(&self, person: usize, out: Out) -> Result<(), Problem> {
        for memory in self.profiles.history(person)? {
            self.print_item(memory.item, out);
            out(if memory.rating.is_some() { b" rating " } else { b" weight " });
            print_decimal(memory.rating.unwrap_or(memory.weight), out);
            self.end_with_title(memory.item, out);
        }
        Ok(())
    }

    fn print_item(&self, item: Option<ItemId>, out: Out) {
        let mut digits = [0; 5];
        let name = item.and_then(|item| self.profiles.model.spell_item(item, &mut digits));
        print_text(name.unwrap_or(b"(an item that this model lacks)"), out);
    }

    fn end_with_title(&self, item: Option<ItemId>, out: Out) {
        if let Some(title @ [_, ..]) =
            item.and_then(|item| self.profiles.model.titles.bytes(item.index()))
        {
            out(b" ");
            print_text(title, out);
        }
        out(b"\r\n");
    }
}

fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let (word, rest) = text
        .split_at_checked(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()))
        .unwrap_or_default();
    (word, rest.trim_ascii())
}

fn last_word(text: &[u8]) -> (&[u8], &[u8]) {
    let (rest, word) = text
        .split_at_checked(
            text.iter().rposition(u8::is_ascii_whitespace).map_or(0, |space| space + 1),
        )
        .unwrap_or_default();
    (rest.trim_ascii(), word)
}

fn whole(text: &[u8]) -> Option<u32> {
    let add = |value: u32, digit: &u8| {
        value.checked_mul(10)?.checked_add(char::from(*digit).to_digit(10)?)
    };
    text.first().and(text.iter().try_fold(0, add))
}

/// The text before and after the first of some marks.
fn around<'t>(text: &'t [u8], marks: &[u8]) -> Option<(&'t [u8], &'t [u8])> {
    let (before, rest) =
        text.split_at_checked(text.iter().position(|byte| marks.contains(byte))?)?;
    Some((before, rest.get(1..)?))
}

fn decimal(text: &[u8]) -> Option<f32> {
    let (sign, text) = text.strip_prefix(b"-").map_or((1.0, text), |rest| (-1.0, rest));
    let (units, fraction) = around(text, b".,").unwrap_or((text, b"0"));
    Some(
        sign * (whole(units)? as f32
            + whole(fraction)? as f32 / fraction.iter().fold(1.0, |power, _| power * 10.0)),
    )
}

fn seconds(text: &[u8]) -> Option<u32> {
    let Some((hours, minutes)) = around(text, b":") else { return whole(text) };
    Some(
        whole(hours).filter(|&hours| hours < 24)? * 3600
            + whole(minutes).filter(|&minutes| minutes < 60)? * 60,
    )
}

fn repeats(text: &[u8]) -> Option<Repeats> {
    match first_word(text) {
        (b"allow", []) => Some(Repeats::Allow),
        (b"never", []) => Some(Repeats::LeaveOut),
        (b"seconds", count) => whole(count).map(Repeats::RestSeconds),
        (b"visits", count) => whole(count)?.try_into().ok().map(Repeats::RestVisits),
        _ => None,
    }
}

fn print_whole(value: u32, digits: usize, out: Out) {
    out(super::key::spell(value, digits, &mut [0; 10]));
}

/// To four places.
fn print_decimal(value: f32, out: Out) {
    let units = value.abs() as u32;
    let places = ((value.abs() - units as f32) * 1e4 + 0.5) as u32;
    out(if value < 0.0 && (units, places) != (0, 0) { b"-" } else { b"" });
    print_whole(units.saturating_add(places / 10_000), 1, out);
    out(b".");
    print_whole(places % 10_000, 4, out);
}

/// With `?` for whatever would steer a terminal: controls, and marks that reverse text.
fn print_text(mut text: &[u8], out: Out) {
    loop {
        let (shown, rest) = match text {
            [] => return,
            [0..0x20 | 0x7F, rest @ ..]
            | [0xC2, 0x80..0xA0, rest @ ..]
            | [0xE2, 0x80, 0xA8..=0xAE, rest @ ..]
            | [0xE2, 0x81, 0xA6..=0xA9, rest @ ..] => (b'?', rest),
            [byte, rest @ ..] => (*byte, rest),
        };
        out(&[shown]);
        text = rest;
    }
}
