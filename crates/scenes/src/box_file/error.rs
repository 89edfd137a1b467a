//! What can be wrong with a box file, and the words for it.

use std::io;

use super::{MAX_COORDINATE, MAX_HEADER_LINE, MAX_ROW_BYTES};

/// Why a box file was refused. It prints as one line: the file, the line number and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{name}: {fault}")]
pub struct Error {
    name: String,
    fault: Fault,
}

impl Error {
    pub(super) fn new(name: &str, fault: Fault) -> Self {
        Self { name: printable(name), fault }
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
    NoHeader(String),
    #[error("the header has no column {0}")]
    MissingColumn(&'static str),
    #[error("the header has the column {0} twice")]
    RepeatedColumn(&'static str),
    #[error(
        "beside the size or edge in {0}, the position could be a corner or a centre; \
         give min_x,min_y,max_x,max_y or x,y,radius, or rename what is no size of a box"
    )]
    PositionAndSize(String),
    #[error("a bracket is opened in one cell and not closed there, as in JSON; a box file is CSV")]
    OpenBracket,
    #[error("the radius ({0:?}) is negative, or reaches beyond ±{MAX_COORDINATE:e}")]
    BadRadius(f64),
    #[error("it is unclear which of {0} are a box's corners; give x1,y1,x2,y2 or x,y, and rename the others")]
    UnclearCorners(String),
    #[error("it is unclear how {0} gives a box's z; give min_z,max_z or z, or read only x and y")]
    UnclearDepth(String),
    #[error("two columns of one axis have different units")]
    MixedUnits,
    #[error("{0} is a row of numbers above the header on line {1}; move it below the header, or remove it")]
    NumbersAboveHeader(String, u64),
    #[error("the row has {found} cells and the header {expected}; quote any cell that holds the separator")]
    CellCount { found: usize, expected: usize },
    #[error("the last row is the total of the others, and no box; remove it")]
    Totals,
    #[error("{0} is missing")]
    MissingCell(&'static str),
    #[error("{column} is {cell}, which {flaw}")]
    BadNumber { column: &'static str, cell: String, flaw: Flaw },
    #[error(
        "{0} could have decimals or thousands; save with commas between cells and no thousands separator"
    )]
    AmbiguousMark(String),
    #[error("{} ({min:?}) is above {} ({max:?})", .columns[0], .columns[1])]
    Inverted { columns: [&'static str; 2], min: f64, max: f64 },
    #[error("a quote is opened and never closed")]
    OpenQuote,
    #[error(
        "a stray quote, such as a ditto mark, joins cells or rows; remove it, or double it within quotes"
    )]
    StrayQuote,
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
    #[error("has a thousands separator; save the file without them")]
    Thousands,
    #[error("is not a finite number within ±{MAX_COORDINATE:e}")]
    OutOfRange,
    #[error("has another decimal mark than line {0}; use one mark throughout, and no thousands separator")]
    MixedMarks(u64),
}

/// A file's name without the characters that would steer a terminal.
pub(super) fn printable(name: &str) -> String {
    name.replace(char::is_control, "\u{fffd}")
}

/// The start of some text from the file, in quotes and with control characters escaped.
pub(super) fn excerpt(text: &[u8]) -> String {
    const LENGTH: usize = 48;
    let start = String::from_utf8_lossy(&text[..text.len().min(LENGTH)]);
    format!("{:?}", start + if text.len() > LENGTH { "..." } else { "" })
}
