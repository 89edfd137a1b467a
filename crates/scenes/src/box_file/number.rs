//! Reads a file's numbers, and makes sure that what is taken for a decimal mark could not separate thousands.

use super::MAX_COORDINATE;
use super::error::{Cause, Fault, Flaw, excerpt};

/// What the numbers so far have shown of the file's decimal mark.
pub(super) struct Numbers {
    /// The mark that goes with the file's separator. The other has to prove itself.
    usual_mark: u8,
    /// The first mark in the file, its line and its number.
    first: Option<(u8, u64, String)>,
    /// The first mark, once it is known to mark decimals.
    proven_mark: Option<u8>,
    respelled: Vec<u8>,
}

impl Numbers {
    pub fn new(separator: u8) -> Self {
        // Spreadsheets write semicolons where the comma is taken as the decimal mark.
        let usual_mark = if separator == b';' { b',' } else { b'.' };
        Self { usual_mark, first: None, proven_mark: None, respelled: Vec::new() }
    }

    #[inline]
    pub fn parse(&mut self, cell: &[u8], line: u64) -> Result<f64, Flaw> {
        let value = match fast_float2::parse(cell) {
            Ok(value) if self.proven_mark == Some(b'.') || !cell.contains(&b'.') => value,
            Ok(value) => self.note_mark(b'.', cell, line).map(|()| value)?,
            Err(_) => self.parse_respelled(cell, line)?,
        };
        if f64::abs(value) <= MAX_COORDINATE { Ok(value) } else { Err(Flaw::OutOfRange) }
    }

    /// Refuses a file whose every mark could as well separate thousands.
    pub fn finish(self) -> Result<(), Fault> {
        match (self.first, self.proven_mark) {
            (Some((_, line, cell)), None) => Err(Cause::AmbiguousMark(cell).at(line)),
            _ => Ok(()),
        }
    }

    #[inline(never)]
    fn parse_respelled(&mut self, cell: &[u8], line: u64) -> Result<f64, Flaw> {
        self.respelled.clear();
        self.respelled.extend(cell.iter().map(|&byte| if byte == b',' { b'.' } else { byte }));
        let (value, mark) = match fast_float2::parse(&self.respelled) {
            Ok(value) => (value, Some(&b',')),
            Err(_) => (parse_typeset(cell)?, cell.iter().find(|byte| b",.".contains(byte))),
        };
        mark.map_or(Ok(()), |&mark| self.note_mark(mark, cell, line)).map(|()| value)
    }

    fn note_mark(&mut self, mark: u8, cell: &[u8], line: u64) -> Result<(), Flaw> {
        let &mut (first_mark, first_line, _) = self.first.get_or_insert_with(|| (mark, line, excerpt(cell)));
        if mark != first_mark {
            return Err(Flaw::MixedMarks(first_line));
        }
        if self.proven_mark.is_none() && (mark == self.usual_mark || !could_be_thousands(cell)) {
            self.proven_mark = Some(mark);
        }
        Ok(())
    }
}

/// Whether `cell` is a number in any spelling, even one that is refused.
pub(super) fn is_number(cell: &[u8]) -> bool {
    !matches!(parse_typeset(cell), Err(Flaw::NotANumber))
}

/// Reads a number that may have a typeset minus sign, or the dash that stands in for one.
#[cold]
fn parse_typeset(cell: &[u8]) -> Result<f64, Flaw> {
    let text = String::from_utf8_lossy(cell).trim().replace(['−', '–'], "-").replace(',', ".");
    let groups = || text.split(|letter: char| letter.is_whitespace() || ".'’".contains(letter));
    let is_grouped = groups().all(|group| group.parse::<i64>().is_ok());
    let has_thousands = is_grouped && groups().skip(1).any(|group| group.len() == 3);
    fast_float2::parse(&text).map_err(|_| if has_thousands { Flaw::Thousands } else { Flaw::NotANumber })
}

/// Whether a number with one mark has the shape of `12,345` or `12.345`.
fn could_be_thousands(cell: &[u8]) -> bool {
    let text = String::from_utf8_lossy(cell);
    let digits = text.trim().trim_start_matches(['-', '+', '−', '–']).as_bytes();
    matches!(digits, [b'1'..=b'9', rest @ .., b',' | b'.', _, _, _] if rest.len() <= 2)
        && !digits.iter().any(u8::is_ascii_alphabetic)
}
