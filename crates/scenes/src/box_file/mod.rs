//! Reads box files: CSV with the columns `min_x,min_y,max_x,max_y`, `x1,y1,x2,y2` for corners, `x,y,radius` for balls,
//! or `x,y` for points. Columns for z, named in the same way, give a third axis.
//!
//! Files are taken as spreadsheets save them: any usual separator and line end, decimal commas, columns in any
//! order and letter case, units, extra columns, blank rows, and a title above the header. What could mean two things
//! is refused. Every box that is returned is within [`MAX_COORDINATE`], and has no min above its max.
//!
//! ```
//! use quadrille_scenes::box_file;
//!
//! let boxes = box_file::read("Name;Y;X\nwell;2;1,5\n".as_bytes(), "wells.csv")?;
//! assert_eq!(boxes, [[1.5, 2.0, 1.5, 2.0]]);
//!
//! let error = box_file::read("x,y\n\n1,two\n".as_bytes(), "wells.csv").unwrap_err();
//! assert_eq!(error.to_string(), r#"wells.csv: line 3: y is "two", which is not a number"#);
//! # Ok::<(), box_file::Error>(())
//! ```

mod axes;
mod columns;
mod error;
mod header;
mod name;
mod number;
mod row;
mod sizes;
mod split;
mod text;
mod totals;

use std::{fs::File, io, path::Path};

pub use axes::{Axes, Boxes};
use columns::Columns;
pub use error::Error;
use error::{Cause, Fault, printable};
use header::Header;
use number::Numbers;
use split::Splitter;
use text::Text;

/// The greatest magnitude of a number, which is that of a tree in `f64`.
pub const MAX_COORDINATE: f64 = 1e150;

/// The most data rows that a file may have.
pub const MAX_ROWS: usize = 100_000_000;

/// The most bytes that a row may have, counting its line end as one.
pub const MAX_ROW_BYTES: u64 = 1 << 20;

/// The last line on which the header may begin. It must end within the first [`MAX_ROW_BYTES`] of the text.
pub const MAX_HEADER_LINE: u64 = 100;

/// Reads x and y from the file at `path`, or from standard input if `path` is `-`.
pub fn open(path: impl AsRef<Path>) -> Result<Vec<[f64; 4]>, Error> {
    open_axes(path, Some(Axes::Xy)).map(flat)
}

/// Reads x and y from `input`, which errors call `name`. A box's id is its position in the result.
pub fn read(input: impl io::Read, name: &str) -> Result<Vec<[f64; 4]>, Error> {
    read_axes(input, name, Some(Axes::Xy)).map(flat)
}

/// [`open`] on any axes. With `None` they are x and y, and z too if the file has columns for it.
pub fn open_axes(path: impl AsRef<Path>, axes: Option<Axes>) -> Result<Boxes, Error> {
    open_with_note(path.as_ref(), axes).map(|(boxes, _)| boxes)
}

/// [`open_axes`], with a line for the user that says what was read, and which columns were ignored.
pub fn open_with_note(path: &Path, axes: Option<Axes>) -> Result<(Boxes, String), Error> {
    let is_piped = path == Path::new("-");
    let name = if is_piped { "standard input".into() } else { path.to_string_lossy() };
    let read = |input: &mut dyn io::Read| read_at_most(input, axes, MAX_ROWS);
    let outcome = if is_piped {
        read(&mut io::stdin().lock())
    } else {
        File::open(path).map_err(Fault::from).and_then(|mut file| read(&mut file))
    };
    let (boxes, note) = outcome.map_err(|fault| Error::new(&name, fault))?;
    Ok((boxes, format!("{}: {note}", printable(&name))))
}

/// [`read`] on any axes, as for [`open_axes`].
pub fn read_axes(mut input: impl io::Read, name: &str, axes: Option<Axes>) -> Result<Boxes, Error> {
    read_at_most(&mut input, axes, MAX_ROWS).map(|(boxes, _)| boxes).map_err(|fault| Error::new(name, fault))
}

fn flat(boxes: Boxes) -> Vec<[f64; 4]> {
    let Boxes::Flat(rows) = boxes else { unreachable!("two axes were asked for") };
    rows
}

fn read_at_most(
    input: &mut dyn io::Read,
    axes: Option<Axes>,
    max_rows: usize,
) -> Result<(Boxes, String), Fault> {
    let mut text = Text::new(input);
    let (header, columns) = header::find(text.advance(0)?, axes)?;
    let (count, boxes) = match columns.axes() {
        2 => read_rows(text, &header, &columns, max_rows).map(|rows| (rows.len(), Boxes::Flat(rows))),
        _ => read_rows(text, &header, &columns, max_rows).map(|rows| (rows.len(), Boxes::Solid(rows))),
    }?;
    Ok((boxes, format!("read {count} row{} as {}", if count == 1 { "" } else { "s" }, columns.description)))
}

fn read_rows<const N: usize>(
    mut text: Text<'_>,
    header: &Header,
    columns: &Columns,
    max_rows: usize,
) -> Result<Vec<[f64; N]>, Fault> {
    let mut splitter = Splitter::new(header.separator);
    let mut numbers = Numbers::new(header.separator);
    let mut boxes = Vec::new();
    let mut length = header.end;
    let mut next_line = header.next_line;
    let mut labelled_total = None;
    while let rest @ [_, ..] = text.advance(length)? {
        let line = next_line;
        let row = splitter.split(rest).map_err(|cause| cause.at(line))?;
        length = row.text.len();
        next_line += row.lines;
        let aabb = match columns.read_box(&row, &mut numbers, line) {
            Err(_) if row.cells().all(<[u8]>::is_empty) => continue,
            result => result.map_err(|cause| cause.at(line))?,
        };
        if boxes.len() == max_rows {
            return Err(Cause::TooManyRows(max_rows).at(line));
        }
        boxes.try_reserve(1).map_err(|_| Cause::OutOfMemory.at(line))?;
        boxes.push(aabb);
        labelled_total = totals::has_label(&row).then_some(line);
    }
    if let Some(line) = labelled_total.filter(|_| totals::add_up(&boxes)) {
        return Err(Cause::Totals.at(line));
    }
    numbers.finish()?;
    Ok(boxes)
}

#[test]
fn the_first_row_past_the_limit_is_refused() {
    let read = |max_rows| read_at_most(&mut "x,y\n1,1\n2,2\n3,3\n".as_bytes(), None, max_rows);
    assert_eq!(flat(read(3).unwrap().0).len(), 3);
    assert_eq!(read(2).unwrap_err().to_string(), "line 4: the file has more than the limit of 2 rows");
}
