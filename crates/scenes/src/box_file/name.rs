//! Works out what a column's name means, however it is spelled.

use super::error::excerpt;

/// Longer names are prose, and are not split into words.
const LONGEST_NAME: usize = 64;

/// Units that may end a name without brackets, as in `x_px` or `x / m`.
pub(super) const UNITS: [&str; 14] =
    ["px", "pixel", "pixels", "pt", "nm", "um", "µm", "mm", "cm", "m", "km", "in", "ft", "deg"];

pub(super) struct Name {
    /// The name in lower case, without its unit, spaces and punctuation: `minx` for `# Min_X (m)`.
    stem: String,
    /// The words before any bracket, in lower case: `half` and `width` for `halfWidth (m)`.
    pub words: Vec<String>,
    /// The name as the file has it, in quotes.
    quoted: String,
    pub unit: String,
    /// Whether there was neither a unit nor a comment mark to take off.
    pub is_bare: bool,
}

impl Name {
    pub fn new(cell: &[u8]) -> Self {
        let is_filler = |letter: char| letter.is_whitespace() || matches!(letter, '_' | '-' | '.' | '"');
        let is_gap = |letter: char| is_filler(letter) || letter == '/';
        let whole = String::from_utf8_lossy(cell).to_lowercase();
        let name = whole.trim_start_matches(['#', '%', '/']);
        let in_brackets = name.strip_suffix([')', ']']).and_then(|name| name.split_once(['(', '[']));
        let last_word = name.rsplit_once(is_gap).filter(|(_, word)| UNITS.contains(word));
        let (stem, unit) = in_brackets.or(last_word).unwrap_or((name, ""));
        let stem = stem.trim_end_matches(is_gap).replace(is_filler, "");
        let is_bare = stem == whole.replace(is_filler, "");
        Self { is_bare, stem, words: words_of(cell), quoted: excerpt(cell), unit: unit.trim().to_owned() }
    }

    /// Whether this names `column`. The two words of `min_x` may come in either order.
    pub fn is(&self, column: &str) -> bool {
        let (first, second) = column.split_once('_').unwrap_or((column, ""));
        self.stem.strip_prefix(first) == Some(second) || self.stem.strip_prefix(second) == Some(first)
    }

    /// Some names for a message of one line. Past a dozen they are only counted.
    pub fn list<'a>(names: impl Iterator<Item = &'a Self>) -> String {
        const MOST: usize = 12;
        let quoted = Vec::from_iter(names.map(|name| &name.quoted[..]));
        match quoted.split_at_checked(MOST) {
            Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
            _ => quoted.join(", "),
        }
    }
}

fn words_of(cell: &[u8]) -> Vec<String> {
    let end = cell.iter().position(|byte| b"([".contains(byte)).unwrap_or(cell.len());
    let name = if end > LONGEST_NAME { &[] } else { &cell[..end] };
    let words = name.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
    let words =
        words.flat_map(|word| word.chunk_by(|a, b| !(a.is_ascii_lowercase() && b.is_ascii_uppercase())));
    words.map(|word| String::from_utf8_lossy(word).to_lowercase()).collect()
}
