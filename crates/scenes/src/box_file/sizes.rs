//! Tells from the words in a column's name whether it holds the size of the row's object.
//!
//! Beside a position, such a column means that the rows are no points. A radius is read. Any other size is refused,
//! since the position could be a corner or a centre.

use super::{error::Cause, name::Name, name::UNITS};

/// Sets of axes, with a bit for each. A height may be along y or z.
const X: u8 = 1;
const Y: u8 = 2;
const Z: u8 = 4;

#[derive(Clone, Copy, PartialEq)]
enum Word {
    Axis(u8),
    /// A size or an edge, along one of these axes.
    Along(u8),
    /// The same, along an axis that only another word can name.
    Length,
    /// A size along every axis, unless another word names one.
    Size,
    Radius,
    /// It names the row's object, or changes nothing.
    Own,
    /// It names something else that has a size.
    Foreign,
}

const WORDS: [(Word, &str); 12] = [
    (Word::Axis(X), "x"),
    (Word::Axis(Y), "y"),
    (Word::Axis(Z), "z"),
    (Word::Along(X), "w width wide hw sx left right"),
    (Word::Along(Y | Z), "h height hh sy top bottom ceiling d depth hd sz front back thickness"),
    (Word::Length, "l len length breadth scale delta start begin end stop to far upper lower hi lo high low"),
    (Word::Size, "size sizes extent extents ext dim dims dimension dimensions span diameter diam dia rad"),
    (Word::Radius, "r radius"),
    (
        Word::Own,
        "half full semi side edge of along bounding bounds bb box bbox aabb rect rectangle square cube",
    ),
    (
        Word::Own,
        "obj object item body shape collider hitbox sprite tile ball circle disc disk sphere particle",
    ),
    (Word::Foreign, "image img photo picture video frame page screen canvas window world map grid"),
    (Word::Foreign, "error err accuracy uncertainty search"),
];

/// What a size column measures.
struct Size<'a> {
    position: usize,
    kind: Word,
    /// The words of the name that are not in the table, such as `crown` in `crown_width`.
    owner: Vec<&'a str>,
}

/// The words of the table that a word of a name is made of, as `halfwidth` is of two.
fn look_up(text: &str) -> Option<Vec<Word>> {
    let known = WORDS.iter().flat_map(|&(word, texts)| texts.split(' ').map(move |text| (word, text)));
    let entries = known.chain(UNITS.map(|unit| (Word::Own, unit)));
    let (word, start) =
        entries.filter(|(_, start)| text.starts_with(start)).max_by_key(|(_, start)| start.len())?;
    let rest = if start == text { Vec::new() } else { look_up(&text[start.len()..])? };
    // Single letters join only as in `dx`. Otherwise they spell something else, such as `hr`.
    let is_chance = start.len() == 1 && text.len() == 2 && !matches!(rest[..], [Word::Axis(_)]);
    (!is_chance).then(|| [vec![word], rest].concat())
}

impl<'a> Size<'a> {
    fn of(position: usize, name: &'a Name) -> Option<Self> {
        let (mut words, mut owner) = (Vec::new(), Vec::new());
        for text in &name.words {
            look_up(text).map_or_else(|| owner.push(&text[..]), |found| words.extend(found));
        }
        let measure = *words.iter().rfind(|word| !matches!(word, Word::Axis(_) | Word::Own))?;
        let axis = words.iter().find_map(|&word| if let Word::Axis(axis) = word { Some(axis) } else { None });
        let kind = match (axis, measure) {
            _ if words.contains(&Word::Foreign) => return None,
            (Some(axis), _) => Word::Along(axis),
            (None, Word::Along(_)) => measure,
            (None, _) if owner.is_empty() => measure,
            // `crown_radius` may well be the object's. `sample_size`, `sepal_length` and `pearson_r` are not.
            (None, _) if name.words.iter().any(|text| text == "radius" || text == "diameter") => Word::Size,
            _ => return None,
        };
        Some(Self { position, kind, owner })
    }

    fn axes(&self) -> u8 {
        if let Word::Along(axes) = self.kind { axes } else { X | Y | Z }
    }
}

/// The position of the radius, if the rows are balls. `bare_axes` have a position and no second number, and
/// `is_point` says whether all axes do.
pub(super) fn find_radius(
    names: &[Name],
    bare_axes: &[usize],
    is_point: bool,
) -> Result<Option<usize>, Cause> {
    let has = |column: &str| names.iter().any(|name| name.is(column));
    let is_red = |size: &Size| names[size.position].is("r") && has("g") && has("b");
    let sizes = names.iter().enumerate().filter_map(|(position, name)| Size::of(position, name));
    let sizes = Vec::from_iter(sizes.filter(|size| !is_red(size)));
    let own = Vec::from_iter(sizes.iter().filter(|size| size.owner.is_empty() || size.kind == Word::Size));
    if let [Size { kind: Word::Radius, position, .. }] = own[..]
        && is_point
        && !(names[*position].is("r") && (has("theta") || has("phi")))
    {
        return Ok(Some(*position));
    }

    // One length beside a point, such as the height of a tree, makes no box. It takes two, on different axes.
    let wanted = bare_axes.iter().fold(0, |axes, axis| axes | 1 << axis);
    let needed = bare_axes.len().min(2);
    let owners = sizes.iter().map(|size| &size.owner).take(if needed == 0 { 0 } else { 64 });
    for owner in owners {
        let group =
            Vec::from_iter(sizes.iter().filter(|size| size.owner == *owner && size.axes() & wanted != 0));
        let axes = group.iter().fold(0, |axes, size| axes | size.axes() & wanted);
        let has_every_axis = group.iter().any(|size| matches!(size.kind, Word::Size | Word::Radius));
        if has_every_axis || group.len().min(axes.count_ones() as usize) >= needed {
            return Err(Cause::PositionAndSize(Name::list(group.iter().map(|size| &names[size.position]))));
        }
    }
    Ok(None)
}
