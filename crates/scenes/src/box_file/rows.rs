//! Cuts a file into lines and rows of bounded length, each with the line number that an editor shows.
//!
//! The csv crate dates a row from before the empty lines above it, counts only line feeds, and lets a quote run
//! to the end of the file. So it is fed text in which every line ends in one line feed: a row's line then follows
//! from where it ended, and a row that reaches the end of the text has an open quote.

use std::io::{self, BufRead, BufReader, Read};

use csv::{ByteRecord, Terminator};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Cause, Fault, MAX_ROW_BYTES};

/// A CSV reader that leaves headers and row widths to its caller.
pub(super) fn csv_reader<R: Read>(text: R, separator: u8) -> csv::Reader<R> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).terminator(Terminator::Any(b'\n')).has_headers(false).flexible(true);
    builder.buffer_capacity(1 << 16).from_reader(text)
}

/// A file's text, read a line at a time down to the header.
pub(super) struct Text<'a> {
    source: BufReader<Box<dyn Read + 'a>>,
    lines_read: u64,
}

impl<'a> Text<'a> {
    pub fn new(input: impl Read + 'a) -> Self {
        let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        Self {
            source: BufReader::new(Box::new(LineFeeds { inner: decoded, previous: b'\n' })),
            lines_read: 0,
        }
    }

    /// The next line and its number.
    pub fn next_line(&mut self) -> Result<Option<(u64, Vec<u8>)>, Fault> {
        let mut line = Vec::new();
        self.source.by_ref().take(MAX_ROW_BYTES).read_until(b'\n', &mut line)?;
        let Some(last) = line.pop() else { return Ok(None) };
        self.lines_read += 1;
        if last == b'\n' {
            Ok(Some((self.lines_read, line)))
        } else {
            Err(Cause::LongRow.at(self.lines_read))
        }
    }
}

/// The rows below the header.
pub(super) struct Rows<'a> {
    reader: csv::Reader<Allowance<BufReader<Box<dyn Read + 'a>>>>,
    cells: ByteRecord,
    lines_above: u64,
}

impl<'a> Rows<'a> {
    pub fn new(text: Text<'a>, separator: u8) -> Self {
        let source = Allowance { inner: text.source.take(0), has_begun: false, ran_dry: false };
        let reader = csv_reader(source, separator);
        Self { reader, cells: ByteRecord::new(), lines_above: text.lines_read }
    }

    /// The next row that is not blank, and the line on which it begins.
    #[inline]
    pub fn next(&mut self) -> Result<Option<(u64, &ByteRecord)>, Fault> {
        loop {
            let start = self.reader.position().clone();
            // The allowance ends an endless row; the positions then tell that it is too long.
            self.reader.get_mut().inner.set_limit(MAX_ROW_BYTES + 1);
            let found = self.reader.read_byte_record(&mut self.cells).map_err(io::Error::from)?;
            let (end, unfinished) = (self.reader.position(), self.reader.get_ref().ran_dry);

            let mut line = start.line();
            if end.line() != line + 1 || unfinished {
                let inner_breaks = self.cells.as_slice().iter().filter(|&&byte| byte == b'\n').count() as u64;
                line = end.line() - inner_breaks - u64::from(!unfinished);
            }
            line += self.lines_above;

            if end.byte() - start.byte() > MAX_ROW_BYTES {
                return Err(Cause::LongRow.at(line));
            } else if !found {
                return Ok(None);
            } else if unfinished {
                return Err(Cause::OpenQuote.at(line));
            } else if !self.cells.as_slice().trim_ascii_start().is_empty() {
                return Ok(Some((line, &self.cells)));
            }
        }
    }
}

/// Gives only so many bytes, and remembers being asked for more than it had.
struct Allowance<R> {
    inner: io::Take<R>,
    has_begun: bool,
    ran_dry: bool,
}

impl<R: Read> Read for Allowance<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // The csv crate drops a byte-order mark that its first read holds whole, though here that is inside the file.
        let len =
            if std::mem::replace(&mut self.has_begun, true) { buffer.len() } else { buffer.len().min(1) };
        self.inner.read(&mut buffer[..len]).inspect(|&filled| self.ran_dry |= filled == 0)
    }
}

/// Turns CRLF and CR into a line feed, and gives the last line one.
struct LineFeeds<R> {
    inner: R,
    previous: u8,
}

impl<R> LineFeeds<R> {
    /// Rewrites `bytes` in place, and returns how many remain.
    fn convert(&mut self, bytes: &mut [u8]) -> usize {
        if self.previous != b'\r' && !bytes.contains(&b'\r') {
            self.previous = bytes[bytes.len() - 1];
            return bytes.len();
        }
        let mut kept = 0;
        for index in 0..bytes.len() {
            let byte = bytes[index];
            bytes[kept] = if byte == b'\r' { b'\n' } else { byte };
            kept += usize::from((self.previous, byte) != (b'\r', b'\n'));
            self.previous = byte;
        }
        kept
    }
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !buffer.is_empty() {
            let kept = match self.inner.read(buffer)? {
                0 if matches!(self.previous, b'\n' | b'\r') => break,
                0 => {
                    (buffer[0], self.previous) = (b'\n', b'\n');
                    1
                }
                filled => self.convert(&mut buffer[..filled]),
            };
            if kept > 0 {
                return Ok(kept);
            }
        }
        Ok(0)
    }
}
