//! What can be wrong with a box file, and the words for it.

use std::{fmt, io};

use super::{MAX_HEADER_LINE, MAX_ROW_BYTES};

/// Why a box file was refused. It prints as one line: the file, the line number and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{name}: {fault}")]
pub struct Error {
    name: String,
    fault: Fault,
}

impl Error {
    pub(super) fn new(name: &str, fault: Fault) -> Self {
        Self { name: name.replace(char::is_control, "\u{fffd}"), fault }
    }

    /// The line at fault, counted from 1 as an editor does; `None` if the file could not be read.
    pub fn line(&self) -> Option<u64> {
        match self.fault {
            Fault::Io(_) => None,
            Fault::Content { line, .. } => Some(line),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("line {line}: {cause}")]
    Content { line: u64, cause: Cause },
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Cause {
    #[error("the file is empty; it needs the header min_x,min_y,max_x,max_y, or x,y for points")]
    Empty,
    #[error(
        "{0} is not a header, and none follows by line {MAX_HEADER_LINE}; \
         a box file is CSV with the columns min_x,min_y,max_x,max_y, or x,y for points"
    )]
    NoHeader(Excerpt),
    #[error("the header has no column {0}")]
    MissingColumn(&'static str),
    #[error("the header has the column {0} twice")]
    RepeatedColumn(&'static str),
    #[error("beside a width and a height, x,y could be a corner or a centre; give min_x,min_y,max_x,max_y")]
    PositionAndSize,
    #[error("the row has {found} cells and the header {expected}; quote any cell that holds the separator")]
    ExtraCells { found: usize, expected: usize },
    #[error("{0} is missing")]
    MissingCell(&'static str),
    #[error("{column} is {cell}, which {flaw}")]
    BadNumber { column: &'static str, cell: Excerpt, flaw: Flaw },
    #[error(
        "{0} could have decimals or thousands; save with commas between cells and no thousands separator"
    )]
    AmbiguousMark(Excerpt),
    #[error("min_{axis} ({min:?}) is above max_{axis} ({max:?})")]
    Inverted { axis: char, min: f64, max: f64 },
    #[error("a quote is opened and never closed")]
    OpenQuote,
    #[error("the row is longer than the limit of {MAX_ROW_BYTES} bytes, or a quote in it is never closed")]
    LongRow,
    #[error("the file has more than the limit of {0} rows")]
    TooManyRows(usize),
    #[error("there is no memory for more rows")]
    OutOfMemory,
}

impl Cause {
    pub fn at(self, line: u64) -> Fault {
        Fault::Content { line, cause: self }
    }
}

/// Why a cell is no coordinate.
#[derive(Debug, thiserror::Error)]
pub(super) enum Flaw {
    #[error("is not a number")]
    NotANumber,
    #[error("is not a finite number within the range of f32")]
    OutOfRange,
    #[error("has another decimal mark than line {0}; use one mark throughout, and no thousands separator")]
    MixedMarks(u64),
}

/// The start of some text from the file, printed in quotes with control characters escaped.
#[derive(Debug)]
pub(super) struct Excerpt(String);

impl Excerpt {
    pub fn new(text: &[u8]) -> Self {
        const LENGTH: usize = 48;
        let start = String::from_utf8_lossy(&text[..text.len().min(LENGTH)]);
        Self(format!("{start}{}", if text.len() > LENGTH { "..." } else { "" }))
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.0)
    }
}
