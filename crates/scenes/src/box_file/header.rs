//! Finds the header, which settles the separator and which cells of a row make its box.

use std::io;

use csv::ByteRecord;

use super::{
    MAX_HEADER_LINE,
    error::{Cause, Excerpt, Fault, Flaw},
    rows::{Text, csv_reader},
};

const SEPARATORS: [u8; 4] = *b",;\t|";
const BOX_COLUMNS: [&str; 4] = ["min_x", "min_y", "max_x", "max_y"];
const POINT_COLUMNS: [&str; 4] = ["x", "y", "x", "y"];

pub(super) struct Header {
    pub separator: u8,
    /// The name and position of the column that gives each of a box's four numbers.
    columns: [(&'static str, usize); 4],
    width: usize,
}

impl Header {
    /// Reads `text` down to the first line that, cut at one of the separators, names all the columns needed.
    pub fn find(text: &mut Text<'_>) -> Result<Self, Fault> {
        let (mut first_line, mut near_miss) = (None, None);
        for _ in 0..MAX_HEADER_LINE {
            let Some((line, content)) = text.next_line()? else { break };
            for separator in SEPARATORS {
                let mut cells = ByteRecord::new();
                csv_reader(&content[..], separator).read_byte_record(&mut cells).map_err(io::Error::from)?;
                match Self::from_cells(&cells, separator) {
                    Ok(Some(header)) => return Ok(header),
                    Ok(None) => {}
                    // It may yet prove to be a title that mentions a column.
                    Err(cause) => near_miss = near_miss.or(Some(cause.at(line))),
                }
            }
            if !content.trim_ascii().is_empty() {
                first_line.get_or_insert_with(|| Cause::NoHeader(Excerpt::new(&content)).at(line));
            }
        }
        Err(near_miss.or(first_line).unwrap_or(Cause::Empty.at(1)))
    }

    /// The header that `cells` are, or `None` if they name none of our columns.
    fn from_cells(cells: &ByteRecord, separator: u8) -> Result<Option<Self>, Cause> {
        let names: Vec<String> = cells.iter().map(standard_name).collect();
        let has = |wanted: &str| names.iter().any(|name| name == wanted);
        let wanted = if BOX_COLUMNS.into_iter().any(has) {
            BOX_COLUMNS
        } else if !POINT_COLUMNS.into_iter().any(has) {
            return Ok(None);
        } else if (has("width") && has("height")) || (has("w") && has("h")) {
            return Err(Cause::PositionAndSize);
        } else {
            POINT_COLUMNS
        };

        let mut columns = wanted.map(|name| (name, 0));
        for (name, position) in &mut columns {
            let mut matches = (0..names.len()).filter(|&at| names[at] == *name);
            *position = matches.next().ok_or(Cause::MissingColumn(name))?;
            if matches.next().is_some() {
                return Err(Cause::RepeatedColumn(name));
            }
        }
        Ok(Some(Self { separator, columns, width: names.len() }))
    }

    /// The box in a row, with its numbers read by `parse`.
    #[inline]
    pub fn read_box(
        &self,
        cells: &ByteRecord,
        mut parse: impl FnMut(&[u8]) -> Result<f64, Flaw>,
    ) -> Result<[f64; 4], Cause> {
        // A stray separator shifts the cells after it, which could then pass for the wrong columns.
        if (self.width..cells.len()).any(|at| !cells[at].trim_ascii().is_empty()) {
            return Err(Cause::ExtraCells { found: cells.len(), expected: self.width });
        }
        let mut number = |which: usize| {
            let (column, position) = self.columns[which];
            match cells.get(position).unwrap_or_default().trim_ascii() {
                [] => Err(Cause::MissingCell(column)),
                cell => {
                    parse(cell).map_err(|flaw| Cause::BadNumber { column, cell: Excerpt::new(cell), flaw })
                }
            }
        };
        let min = [number(0)?, number(1)?];
        let is_point = self.columns[0].1 == self.columns[2].1;
        let max = if is_point { min } else { [number(2)?, number(3)?] };
        match (0..2).find(|&axis| min[axis] > max[axis]) {
            Some(axis) => Err(Cause::Inverted { axis: ['x', 'y'][axis], min: min[axis], max: max[axis] }),
            None => Ok([min[0], min[1], max[0], max[1]]),
        }
    }
}

/// Spells `Min X`, `minX`, `x-min` and the like as `min_x`.
fn standard_name(cell: &[u8]) -> String {
    let is_filler = |letter: char| letter.is_whitespace() || matches!(letter, '_' | '-' | '.' | '"');
    let name = String::from_utf8_lossy(cell).to_lowercase().replace(is_filler, "");
    let is_spelling = |column: &&str| {
        let (bound, axis) = (&column[..3], &column[4..]);
        name.strip_prefix(bound).or(name.strip_suffix(bound)) == Some(axis)
    };
    BOX_COLUMNS.into_iter().find(is_spelling).map_or(name, str::to_owned)
}
