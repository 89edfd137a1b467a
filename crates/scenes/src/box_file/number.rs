//! Reads a file's numbers, and makes sure that what is taken for a decimal mark could not separate thousands.

use super::error::{Cause, Excerpt, Fault, Flaw};

/// What the numbers so far have shown of the file's decimal mark.
pub(super) struct Numbers {
    /// The mark that goes with the file's separator. The other has to prove itself.
    usual_mark: u8,
    /// The first mark in the file, its line and its number.
    first: Option<(u8, u64, Excerpt)>,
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
            Ok(value) => {
                if self.proven_mark != Some(b'.') && cell.contains(&b'.') {
                    self.note_mark(b'.', cell, line)?;
                }
                value
            }
            Err(_) => self.parse_with_comma(cell, line)?,
        };
        // What rounds to the largest f32 is taken, since that is how the largest f32 prints.
        if (value as f32).is_finite() { Ok(value) } else { Err(Flaw::OutOfRange) }
    }

    /// Refuses a file whose every mark could as well separate thousands.
    pub fn finish(self) -> Result<(), Fault> {
        match (self.first, self.proven_mark) {
            (Some((_, line, cell)), None) => Err(Cause::AmbiguousMark(cell).at(line)),
            _ => Ok(()),
        }
    }

    #[inline(never)]
    fn parse_with_comma(&mut self, cell: &[u8], line: u64) -> Result<f64, Flaw> {
        self.respelled.clear();
        self.respelled.extend(cell.iter().map(|&byte| if byte == b',' { b'.' } else { byte }));
        let value = fast_float2::parse(&self.respelled).map_err(|_| Flaw::NotANumber)?;
        self.note_mark(b',', cell, line)?;
        Ok(value)
    }

    fn note_mark(&mut self, mark: u8, cell: &[u8], line: u64) -> Result<(), Flaw> {
        let &mut (first_mark, first_line, _) =
            self.first.get_or_insert_with(|| (mark, line, Excerpt::new(cell)));
        if mark != first_mark {
            return Err(Flaw::MixedMarks(first_line));
        }
        if mark == self.usual_mark || !could_be_thousands(cell) {
            self.proven_mark = Some(mark);
        }
        Ok(())
    }
}

/// Whether a number with one mark has the shape of `12,345` or `12.345`.
fn could_be_thousands(cell: &[u8]) -> bool {
    let unsigned = cell.strip_prefix(b"-").or(cell.strip_prefix(b"+")).unwrap_or(cell);
    matches!(unsigned, [b'1'..=b'9', rest @ .., b',' | b'.', _, _, _] if rest.len() <= 2)
        && !unsigned.iter().any(u8::is_ascii_alphabetic)
}
