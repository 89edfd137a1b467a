//! What a search asks a region about a row of boxes.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowTest {
    /// Which boxes may overlap it. These are the boxes around subtrees, so one too many only costs time.
    Reached,
    /// Which lie wholly in it.
    Contained,
    /// Which stored boxes are answers.
    Selected,
}
