//! Which of a file's axes are read, and the boxes that result.

/// The axes to read. A box has them in the order of their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axes {
    /// x and y.
    Xy,
    /// x and z: the ground of a world whose y is up.
    Xz,
    /// y and z.
    Yz,
    /// All three.
    Xyz,
}

impl Axes {
    /// Every choice.
    pub const ALL: [Self; 4] = [Self::Xy, Self::Xz, Self::Yz, Self::Xyz];

    /// Their letters, such as `xz`.
    pub fn name(self) -> &'static str {
        ["xy", "xz", "yz", "xyz"][self as usize]
    }

    /// Their numbers, where x is 0.
    pub fn numbers(self) -> &'static [usize] {
        [&[0, 1][..], &[0, 2], &[1, 2], &[0, 1, 2]][self as usize]
    }
}

/// Boxes as rows of their minima and then their maxima. An id is a position in the list.
#[derive(Clone, Debug, PartialEq)]
pub enum Boxes {
    /// In two axes.
    Flat(Vec<[f64; 4]>),
    /// In three.
    Solid(Vec<[f64; 6]>),
}
