//! A row's cells, and the check that no stray quote has joined cells or rows.

use super::{error::Cause, number::is_number};

pub(super) struct Row<'a> {
    /// The row as it is in the file, with its line end.
    pub text: &'a [u8],
    pub lines: u64,
    pub separator: u8,
    /// The offset in `text` at which each cell ends.
    pub ends: &'a [usize],
}

impl<'a> Row<'a> {
    /// What a cell holds, without the spaces and quotes around it. A cell beyond the row's end is empty.
    #[inline(always)]
    pub fn cell(&self, position: usize) -> &'a [u8] {
        let cell = self.cell_with_quotes(position);
        if let [b'"', inside @ .., b'"'] = cell { inside.trim_ascii() } else { cell }
    }

    pub fn cells(&self) -> impl Iterator<Item = &'a [u8]> {
        (0..self.ends.len()).map(|position| self.cell(position))
    }

    #[inline(always)]
    pub fn cell_with_quotes(&self, position: usize) -> &'a [u8] {
        let Some(&end) = self.ends.get(position) else { return &[] };
        let start = if position == 0 { 0 } else { self.ends[position - 1] + 1 };
        self.text[start..end].trim_ascii()
    }

    /// Refuses a row whose cells may have shifted, or that may have swallowed other rows.
    #[inline(always)]
    pub fn check_shape(&self, header_width: usize) -> Result<(), Cause> {
        // Between spaces, an empty cell leaves no trace, and moves the later ones along.
        let has_gap = self.separator == b' ' && self.ends.len() < header_width;
        if has_gap || (header_width..self.ends.len()).any(|position| !self.cell(position).is_empty()) {
            return Err(Cause::CellCount { found: self.ends.len(), expected: header_width });
        }
        let is_unusual = self.lines > 1 || self.ends.len() < header_width;
        let has_stray = is_unusual && (0..self.ends.len()).any(|at| self.has_stray_quotes(at, header_width));
        if has_stray { Err(Cause::StrayQuote) } else { Ok(()) }
    }

    /// Two stray quotes, such as ditto marks, are valid CSV: all between them is one cell. So this goes by what the
    /// cell holds.
    #[inline(never)]
    fn has_stray_quotes(&self, position: usize, header_width: usize) -> bool {
        let cell = self.cell_with_quotes(position);
        let [b'"', inside @ .., b'"'] = cell else { return cell.contains(&b'\n') };
        let pieces = || inside.split(|&byte| byte == self.separator || byte == b'\n').map(<[u8]>::trim_ascii);
        let count = |wanted: u8, text: &[u8]| memchr::memchr_iter(wanted, text).count();
        // Either quote would be a cell by itself, as a ditto mark is.
        let has_lone_quote = pieces().next() == Some(b"") || pieces().next_back() == Some(b"");
        let Some(last_break) = memchr::memrchr(b'\n', inside) else {
            return has_lone_quote && inside.contains(&self.separator) && self.ends.len() < header_width;
        };
        // Taken as text, the quotes would leave whole rows, and both would stand in the same column.
        let fits_columns = count(self.separator, inside) == count(b'\n', inside) * (header_width - 1)
            && count(self.separator, &inside[last_break..]) == position;
        let holds_point = pieces().filter(|piece| is_number(piece)).count() >= 2;
        count(b'"', inside) % 2 == 1 || (holds_point && (has_lone_quote || fits_columns))
    }
}
