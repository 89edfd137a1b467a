//! Finds the header, which settles the separator and the columns. A title may name columns too, as
//! `Survey points, x, y` does, so the header is the last row that names two coordinates before the numbers begin.

use super::axes::Axes;
use super::columns::{Columns, is_coordinate};
use super::error::{Cause, Fault, excerpt};
use super::{MAX_HEADER_LINE, name::Name, number::is_number, row::Row, split::Splitter};

/// A row that names coordinates.
pub(super) struct Header {
    pub separator: u8,
    /// The offset and the line at which the next row begins.
    pub end: usize,
    pub next_line: u64,
    line: u64,
    /// The positions of the cells that name a coordinate.
    coordinates: Vec<usize>,
}

/// The header in `text`, which is the start of a file.
pub(super) fn find(text: &[u8], axes: Option<Axes>) -> Result<(Header, Columns), Fault> {
    // Of equals, the last separator wins. Spaces are also in titles and names, so they are tried only after the rest.
    find_between(b"|\t;,", text, axes).or_else(|fault| find_between(b" ", text, axes).map_err(|_| fault))?
}

/// The outer error means that no row is a header with one of these separators.
fn find_between(
    separators: &[u8],
    text: &[u8],
    axes: Option<Axes>,
) -> Result<Result<(Header, Columns), Fault>, Fault> {
    let mut splitters = Vec::from_iter(separators.iter().copied().map(Splitter::new));
    let mut has_numbers = false;
    let starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', text).map(|end| end + 1));
    let lines = (1..=MAX_HEADER_LINE).zip(starts).zip(text.split(|&byte| byte == b'\n'));
    let mut latest: Option<(Header, Result<Columns, Cause>, Splitter)> = None;
    let mut near_miss = None;
    for ((line, start), content) in lines.clone() {
        if let Some((header, columns, splitter)) = &mut latest {
            // A stray quote in a title may take in the header, which then has its own quotes in pairs.
            let has_odd_quote = memchr::memchr_iter(b'"', content).count() % 2 == 1;
            if start < header.end && (has_odd_quote || !matches!(columns, Err(Cause::StrayQuote))) {
                continue;
            }
            let numbers = |row: Row| header.coordinates.iter().filter(|&&at| is_number(row.cell(at))).count();
            has_numbers = splitter.split(&text[start..]).map_or(0, numbers) >= 2;
            if has_numbers {
                break;
            }
        }
        let candidates = splitters.iter_mut().filter_map(|splitter| {
            let note_miss = |cause: Cause| _ = near_miss.get_or_insert(cause.at(line));
            let row = splitter.split(&text[start..]).map_err(note_miss).ok()?;
            let names = Vec::from_iter(row.cells().map(Name::new));
            let coordinates = Vec::from_iter((0..names.len()).filter(|&at| is_coordinate(&names[at])));
            let end = start + row.text.len();
            let next_line = line + row.lines;
            let header = Header { separator: row.separator, end, next_line, line, coordinates };
            let choose = || {
                if has_open_bracket(&row) {
                    Err(Cause::OpenBracket)
                } else {
                    Columns::choose(&row, &names, axes)
                }
            };
            (!header.coordinates.is_empty()).then(|| (choose(), header))
        });
        match candidates.max_by_key(|(_, header)| header.coordinates.len()) {
            Some((columns, header @ Header { separator, .. })) if header.coordinates.len() >= 2 => {
                latest = Some((header, columns, Splitter::new(separator)));
            }
            Some((Err(cause), _)) => near_miss = near_miss.or(Some(cause.at(line))),
            _ => {}
        }
    }

    // Prose may name x and y too, so between spaces it takes numbers below them to make a header.
    let Some((header, columns, mut splitter)) = latest.filter(|_| has_numbers || separators != b" ") else {
        let first = lines.clone().find(|(_, content)| !content.trim_ascii().is_empty());
        let no_header = first.map(|((line, _), content)| Cause::NoHeader(excerpt(content)).at(line));
        return Err(near_miss.or(no_header).unwrap_or(Cause::Empty.at(1)));
    };
    let columns = match columns {
        Ok(columns) => columns,
        Err(cause) => return Ok(Err(cause.at(header.line))),
    };
    for ((line, start), content) in lines.take_while(|((line, _), _)| *line < header.line) {
        if splitter.split(&text[start..=start + content.len()]).is_ok_and(|row| columns.is_data(&row)) {
            return Ok(Err(Cause::NumbersAboveHeader(excerpt(content), header.line).at(line)));
        }
    }
    Ok(Ok((header, columns)))
}

/// Whether a cell that is not quoted opens a list that it does not close.
fn has_open_bracket(row: &Row) -> bool {
    (0..row.ends.len()).map(|position| row.cell_with_quotes(position)).any(|cell| {
        let count = |brackets: &[u8]| cell.iter().filter(|byte| brackets.contains(byte)).count();
        !cell.starts_with(b"\"") && count(b"[{") > count(b"]}")
    })
}
