//! Reads a file's numbers, and makes sure that a comma taken for a decimal mark could not mean thousands.

use super::error::{Cause, Excerpt, Fault, Flaw};

/// What the numbers so far have shown of the file's decimal mark.
pub(super) struct Numbers {
    first_point: Option<u64>,
    first_comma: Option<(u64, Excerpt)>,
    commas_are_decimal: bool,
    respelled: Vec<u8>,
}

impl Numbers {
    pub fn new(separator: u8) -> Self {
        // Spreadsheets write semicolons exactly where the comma is taken as the decimal mark.
        let commas_are_decimal = separator == b';';
        Self { first_point: None, first_comma: None, commas_are_decimal, respelled: Vec::new() }
    }

    #[inline]
    pub fn parse(&mut self, cell: &[u8], line: u64) -> Result<f64, Flaw> {
        let value = match fast_float2::parse(cell) {
            Ok(value) => {
                if self.first_point.is_none() && cell.contains(&b'.') {
                    self.note_point(line)?;
                }
                value
            }
            Err(_) => self.parse_with_comma(cell, line)?,
        };
        // What rounds to the largest f32 is taken, since that is how the largest f32 prints.
        if (value as f32).is_finite() { Ok(value) } else { Err(Flaw::OutOfRange) }
    }

    /// Refuses a file in which every comma could as well separate thousands.
    pub fn finish(self) -> Result<(), Fault> {
        match self.first_comma {
            Some((line, cell)) if !self.commas_are_decimal => Err(Cause::AmbiguousComma(cell).at(line)),
            _ => Ok(()),
        }
    }

    fn note_point(&mut self, line: u64) -> Result<(), Flaw> {
        self.first_point = Some(line);
        self.first_comma.as_ref().map_or(Ok(()), |&(other, _)| Err(Flaw::MixedMarks(other)))
    }

    fn parse_with_comma(&mut self, cell: &[u8], line: u64) -> Result<f64, Flaw> {
        self.respelled.clear();
        self.respelled.extend(cell.iter().map(|&byte| if byte == b',' { b'.' } else { byte }));
        let value = fast_float2::parse(&self.respelled).map_err(|_| Flaw::NotANumber)?;
        if let Some(other) = self.first_point {
            return Err(Flaw::MixedMarks(other));
        }
        self.first_comma.get_or_insert_with(|| (line, Excerpt::new(cell)));
        self.commas_are_decimal = self.commas_are_decimal || !could_be_thousands(cell);
        Ok(value)
    }
}

/// Whether a number with one comma has the shape of `12,345`.
fn could_be_thousands(cell: &[u8]) -> bool {
    let unsigned = cell.strip_prefix(b"-").or(cell.strip_prefix(b"+")).unwrap_or(cell);
    matches!(unsigned, [b'1'..=b'9', rest @ .., b',', _, _, _] if rest.len() <= 2)
        && !unsigned.iter().any(u8::is_ascii_alphabetic)
}
