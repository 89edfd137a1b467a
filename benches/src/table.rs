//! Results as a Markdown table, printed a row at a time, with ratios and their summary.

use std::io::{self, Write};

/// What a column is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Quadrille, the base of every ratio.
    Ours,
    /// A rival. The best of these in a row gives its ratio.
    Peer,
    /// A yardstick that gets a ratio of its own.
    Reference,
    /// A figure that is only shown.
    Aside,
}

/// One figure, of which less is better.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    /// The column. Cells of one name are ways to drive one library, and the best of them is shown.
    pub name: &'static str,
    /// What it is compared with.
    pub role: Role,
    /// The figure, in the unit that the table's title names.
    pub value: f64,
}

/// A table being printed. One that gets no rows prints nothing.
pub struct Table<'a> {
    out: &'a mut (dyn Write + Send),
    title: &'a str,
    /// The heading of the column of ratios.
    pub ratio_heading: &'static str,
    /// How many of the worst ratios are listed at the end.
    pub ranked: usize,
    /// Each case so far, with its ratio to the best peer.
    ratios: Vec<(f64, String)>,
}

impl<'a> Table<'a> {
    /// Starts a table.
    pub fn new(out: &'a mut (dyn Write + Send), title: &'a str) -> Self {
        Self { out, title, ratio_heading: "best peer / ours", ranked: 0, ratios: Vec::new() }
    }

    /// Prints a row. Every row of a table must have the same columns.
    pub fn row(&mut self, case: &str, cells: &[Cell]) -> io::Result<()> {
        let best = |wanted: &dyn Fn(&Cell) -> bool| {
            cells.iter().filter(|cell| wanted(cell)).map(|cell| cell.value).fold(f64::NAN, f64::min)
        };
        let ours = best(&|cell| cell.role == Role::Ours);
        let ratio = best(&|cell| cell.role == Role::Peer) / ours;

        let mut columns: Vec<(String, String)> = Vec::new();
        for &Cell { name, .. } in cells {
            if columns.iter().all(|(heading, _)| heading != name) {
                columns.push((name.into(), format!("{:.1}", best(&|cell| cell.name == name))));
            }
        }
        columns.push((self.ratio_heading.into(), format!("{ratio:.2}")));
        for Cell { name, value, .. } in cells.iter().filter(|cell| cell.role == Role::Reference) {
            columns.push((format!("{name} / ours"), format!("{:.2}", value / ours)));
        }

        if self.ratios.is_empty() {
            writeln!(self.out, "### {}\n", self.title)?;
            self.line("case", &columns, |heading, _| heading.into())?;
            self.line("---", &columns, |_, _| "---:".into())?;
        }
        self.ratios.push((ratio, case.into()));
        self.line(case, &columns, |_, figure| figure.into())
    }

    /// Prints the geometric mean and the worst of the ratios to the best peer, and returns the number of rows.
    pub fn finish(mut self) -> io::Result<usize> {
        self.ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some((worst, case)) = self.ratios.first() else {
            return Ok(0);
        };
        let mean = self.ratios.iter().map(|(ratio, _)| ratio.ln()).sum::<f64>() / self.ratios.len() as f64;
        writeln!(self.out, "\nGeometric mean {:.2}x, worst {worst:.2}x ({case}).\n", mean.exp())?;
        for (rank, (ratio, case)) in (1..=self.ranked).zip(&self.ratios) {
            writeln!(self.out, "{rank}. {ratio:.2}x {case}")?;
        }
        if self.ranked > 0 {
            writeln!(self.out)?;
        }
        Ok(self.ratios.len())
    }

    fn line(
        &mut self,
        first: &str,
        columns: &[(String, String)],
        text: impl Fn(&str, &str) -> String,
    ) -> io::Result<()> {
        // Ranked cases have long names.
        let width = if self.ranked > 0 { 60 } else { 30 };
        write!(self.out, "| {first:width$} |")?;
        for (heading, figure) in columns {
            write!(self.out, " {:>1$} |", text(heading, figure), heading.len())?;
        }
        writeln!(self.out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ratios_are_taken_against_the_best_way_of_the_best_peer() {
        let mut out = Vec::new();
        let mut table = Table::new(&mut out, "Title");
        table.ranked = 2;
        for (case, ours) in [("near", 20.0), ("far", 5.0)] {
            let cells = [
                ("us", Role::Ours, ours),
                ("a", Role::Peer, 90.0),
                ("b", Role::Peer, 60.0),
                ("a", Role::Peer, 40.0),
                ("c", Role::Reference, 30.0),
            ];
            table.row(case, &cells.map(|(name, role, value)| Cell { name, role, value })).unwrap();
        }
        table.finish().unwrap();
        let text = String::from_utf8(out).unwrap().replace(' ', "");
        assert!(text.contains("|case|us|a|b|c|bestpeer/ours|c/ours|\n"), "{text}");
        assert!(text.contains("|near|20.0|40.0|60.0|30.0|2.00|1.50|\n"), "{text}");
        assert!(text.contains("mean4.00x,worst2.00x(near)"), "{text}");
        assert!(text.ends_with("1.2.00xnear\n2.8.00xfar\n\n"), "{text}");
    }
}
