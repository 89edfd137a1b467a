//! One measurement, and many as tables or JSON.

use std::io::{self, Write};

use serde::Serialize;

use super::Phase;

/// What one phase cost one layout. Figures are totals over one run of the phase; what is unknown is `None`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Row {
    /// The layout's name.
    pub layout: &'static str,
    /// What it did.
    pub phase: Phase,
    /// The boxes stored.
    pub count: usize,
    /// Their axes: 2 or 3.
    pub axes: usize,
    /// Their coordinates: `f32` or `f64`.
    pub float: &'static str,
    /// The boxes built from or paired, or the windows queried.
    pub items: usize,
    /// The median time.
    pub seconds: Option<f64>,
    /// The same, divided by `items`.
    pub nanoseconds_each: Option<f64>,
    /// The size of the built layout.
    pub bytes: Option<u64>,
    /// The nodes, leaves or cells opened.
    pub nodes_visited: Option<u64>,
    /// The stored boxes tested.
    pub box_tests: Option<u64>,
    /// The hits or pairs found.
    pub found: Option<u64>,
    /// The misses of the L1 data cache.
    pub l1_misses: Option<u64>,
    /// The misses of the last level of cache.
    pub ll_misses: Option<u64>,
    /// Where the misses come from.
    pub misses: Option<Source>,
    /// Why the phase was not run.
    pub skipped: Option<String>,
    /// Why a phase that was run was not simulated.
    pub not_simulated: Option<String>,
}

/// Where a count of misses comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// The processor's counters.
    Hardware,
    /// Valgrind's model of a cache.
    Simulated,
}

/// Writes a JSON array, one row a line.
pub fn write_json(rows: &[Row], out: &mut impl Write) -> io::Result<()> {
    let lines: Vec<String> = rows.iter().map(serde_json::to_string).collect::<Result<_, _>>()?;
    writeln!(out, "[\n{}\n]", lines.join(",\n"))
}

/// Writes a table for each count and phase. Its figures are for one box or one window.
pub fn write_tables(rows: &[Row], out: &mut impl Write) -> io::Result<()> {
    let mut rows = Vec::from_iter(rows);
    rows.sort_by_key(|row| (row.count, row.phase));
    for table in rows.chunk_by(|a, b| (a.count, a.phase) == (b.count, b.phase)) {
        let Row { phase, count, items, .. } = *table[0];
        let found = table.iter().find_map(|row| row.found).map(|found| format!(", {found} found"));
        let windows = if phase == Phase::Query { format!("{items} windows on ") } else { String::new() };
        let (name, unit) = (phase.name(), phase.unit());
        writeln!(
            out,
            "\n{name}: {windows}{count} boxes{}; figures are for one {unit}",
            found.unwrap_or_default()
        )?;
        let simulated = table.iter().any(|row| row.misses == Some(Source::Simulated));
        let [l1, ll] = if simulated { ["simulated L1", "simulated LL"] } else { ["L1 misses", "LL misses"] };
        write_line(out, "layout", ["ns", "bytes a box", "nodes visited", "box tests", l1, ll])?;
        table.iter().try_for_each(|row| write_row(row, out))?;
    }
    Ok(())
}

fn write_row(row: &Row, out: &mut impl Write) -> io::Result<()> {
    if let Some(reason) = &row.skipped {
        return writeln!(out, "{:<12}skipped: {reason}", row.layout);
    }
    let share = |total: Option<u64>, parts: usize| total.map(|total| total as f64 / parts as f64);
    let [visits, tests, l1, ll] =
        [row.nodes_visited, row.box_tests, row.l1_misses, row.ll_misses].map(|total| share(total, row.items));
    let cells = [row.nanoseconds_each, share(row.bytes, row.count), visits, tests, l1, ll].map(cell);
    write_line(out, row.layout, cells.each_ref().map(String::as_str))?;
    row.not_simulated.iter().try_for_each(|reason| writeln!(out, "{:<12}not simulated: {reason}", ""))
}

fn write_line(out: &mut impl Write, name: &str, cells: [&str; 6]) -> io::Result<()> {
    let [time, rest @ ..] = cells;
    writeln!(out, "{name:<12}{time:>9}{}", rest.map(|cell| format!("{cell:>15}")).concat())
}

fn cell(value: Option<f64>) -> String {
    match value {
        None => "-".to_owned(),
        Some(value @ ..10.0) => format!("{value:.2}"),
        Some(value @ ..100.0) => format!("{value:.1}"),
        Some(value) => format!("{value:.0}"),
    }
}
