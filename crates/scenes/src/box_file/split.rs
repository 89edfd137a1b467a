//! Has csv-core split a row, and finds its cells in the file's own text. The library's copy of a cell has lost its
//! quotes, so that `"1"2` would pass for 12.

use csv_core::{ReadFieldResult, ReadRecordResult, Reader, ReaderBuilder, Terminator};

use super::{MAX_ROW_BYTES, error::Cause, row::Row};

pub(super) struct Splitter {
    reader: Reader,
    separator: u8,
    unquoted: Vec<u8>,
    ends: Vec<usize>,
}

impl Splitter {
    pub fn new(separator: u8) -> Self {
        let mut reader = ReaderBuilder::new().delimiter(separator).terminator(Terminator::Any(b'\n')).build();
        restart(&mut reader);
        Self { reader, separator, unquoted: Vec::new(), ends: Vec::new() }
    }

    /// The first row of `text`.
    #[inline(always)]
    pub fn split<'a>(&'a mut self, text: &'a [u8]) -> Result<Row<'a>, Cause> {
        if self.ends.len() < text.len() {
            self.unquoted = vec![0; text.len()];
            self.ends = vec![0; text.len()];
        }
        self.reader.set_line(0);
        let (length, width) = match text {
            [] | [b'\n', ..] => (text.len().min(1), 0),
            _ => self.split_at_once(text).map_or_else(|| self.split_by_cell(text), Ok)?,
        };
        let width = if self.separator == b' ' { join_spaces(text, &mut self.ends[..width]) } else { width };
        let lines = self.reader.line().max(1);
        Ok(Row { text: &text[..length], lines, separator: self.separator, ends: &self.ends[..width] })
    }

    /// The row's length and width, if no cell holds a quote. A cell that opens with one has then lost just two bytes.
    #[inline(always)]
    fn split_at_once(&mut self, text: &[u8]) -> Option<(usize, usize)> {
        let (result, length, copied, width) =
            self.reader.read_record(text, &mut self.unquoted, &mut self.ends);
        if result != ReadRecordResult::Record || memchr::memchr(b'"', &self.unquoted[..copied]).is_some() {
            return None;
        }
        let mut start = 0;
        let mut quotes = 0;
        for (separators, end) in self.ends[..width].iter_mut().enumerate() {
            quotes += 2 * usize::from(text[start] == b'"');
            *end += quotes + separators;
            start = *end + 1;
        }
        Some((length, width))
    }

    /// The slower way. It passes the spaces before a quote, which would make the library take the quote for text.
    fn split_by_cell(&mut self, text: &[u8]) -> Result<(usize, usize), Cause> {
        restart(&mut self.reader);
        let is_space = |&&byte: &&u8| matches!(byte, b' ' | b'\t') && byte != self.separator;
        let mut length = 0;
        for (position, end) in self.ends.iter_mut().enumerate() {
            let spaces = text[length..].iter().take_while(is_space).count();
            length += if text.get(length + spaces) == Some(&b'"') { spaces } else { 0 };
            let (result, read, _) = self.reader.read_field(&text[length..], &mut self.unquoted);
            let (ReadFieldResult::Field { record_end }, 1..) = (result, read) else { break };
            length += read;
            *end = length - 1;
            if record_end {
                return Ok((length, position + 1));
            }
        }
        restart(&mut self.reader);
        Err(if text.len() as u64 == MAX_ROW_BYTES { Cause::LongRow } else { Cause::OpenQuote })
    }
}

/// Makes one separator of each run of spaces, and counts the cells that are left. A comment mark stays with the
/// cell after it, and a unit in brackets with the cell before it.
fn join_spaces(text: &[u8], ends: &mut [usize]) -> usize {
    let (mut width, mut start) = (0, 0);
    for position in 0..ends.len() {
        let end = ends[position];
        match (text[start..end].trim_ascii(), width) {
            ([], _) | (b"#" | b"%" | b"//", 0) => {}
            ([b'(' | b'[', ..], 1..) => ends[width - 1] = end,
            _ => (ends[width], width) = (end, width + 1),
        }
        start = end + 1;
    }
    width
}

/// Resets `reader` and gives it an empty line, as it would drop a byte-order mark from its first input.
fn restart(reader: &mut Reader) {
    reader.reset();
    reader.read_field(b"\n", &mut [0]);
    reader.set_line(0);
}
