use core::cmp::Ordering;

use crate::ratings::span;

/// A list of strings, end to end.
///
/// ```
/// use picorec::model::Names;
///
/// let names = Names { ends: &[1, 3, 6], text: b"910ann" };
/// assert_eq!(names.get(1), Some("10"));
/// assert_eq!(names.find("ann"), Some(2));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Names<'a> {
    /// Where each string ends in `text`.
    pub ends: &'a [u32],
    /// The strings, in UTF-8.
    pub text: &'a [u8],
}

impl<'a> Names<'a> {
    /// The string at a position.
    pub fn get(&self, index: usize) -> Option<&'a str> {
        str::from_utf8(self.bytes(index)?).ok()
    }

    /// The position of a string, in a list that is in [`Self::order`].
    pub fn find(&self, name: &str) -> Option<usize> {
        self.find_bytes(name.as_bytes())
    }

    pub(crate) fn find_bytes(&self, name: &[u8]) -> Option<usize> {
        let (mut low, mut high) = (0, self.ends.len());
        while low < high {
            let middle = low.midpoint(high);
            match Self::order(self.bytes(middle)?, name) {
                Ordering::Less => low = middle + 1,
                Ordering::Greater => high = middle,
                Ordering::Equal => return Some(middle),
            }
        }
        None
    }

    /// Strings of digits first, shortest first, so that 9 comes before 10; then the rest by bytes.
    pub fn order(first: &[u8], second: &[u8]) -> Ordering {
        let class =
            |name: &[u8]| if name.iter().all(u8::is_ascii_digit) { name.len() } else { usize::MAX };
        class(first).cmp(&class(second)).then_with(|| first.cmp(second))
    }

    /// [`Self::get`] without the check for UTF-8.
    #[inline]
    pub fn bytes(&self, index: usize) -> Option<&'a [u8]> {
        self.text.get(span(self.ends, index)?)
    }
}
