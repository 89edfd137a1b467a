//! Quadrille's two trees as contenders.
//!
//! A handle's index serves as the id: boxes are inserted in the order of their ids, and one that is removed and
//! put back gets its own slot again. If that failed, the answers would differ from the peers'.

use quadrille::generic::{Line, Point, Probe};
use quadrille::{Handle, d3};
use quadrille_lab::face::{EditableTree, Face, LinearTree};

use crate::index::{Answers, Editable, Index};
use crate::questions::{Cast, Near, View, point};

/// The heading of our own column.
pub const OURS: &str = "Quadrille";

const VALID: &str = "the boxes are valid";

#[derive(Default)]
pub struct Linear<B: Face> {
    pub tree: B::Linear,
}

#[derive(Default)]
pub struct Edited<B: Face> {
    pub tree: B::Editable,
}

impl<B: Face> Index<B> for Linear<B> {
    const NAME: &str = OURS;

    fn build(boxes: &[B]) -> Self {
        let mut tree = B::Linear::default();
        tree.rebuild(boxes).expect(VALID);
        Self { tree }
    }
}

impl<B: Face> Answers<B> for Linear<B> {
    type Scratch = Vec<u32>;

    fn answer(&self, window: &B, hits: &mut Vec<u32>) -> impl ExactSizeIterator<Item = u32> {
        window.find(&self.tree, hits);
        hits.iter().copied()
    }
}

pub fn id_of<B: Face>(hit: B::Hit<u32>) -> u32 {
    let (id, _) = hit.into();
    id
}

pub fn nearest<B: Face>(near: &Near) -> Probe<Point<B>> {
    Probe::<Point<B>>::new(point::<B>(near.point), near.k)
}

impl<B: Face> Answers<Cast> for Linear<B> {
    type Scratch = ();

    fn answer(&self, cast: &Cast, (): &mut ()) -> impl ExactSizeIterator<Item = u32> {
        let ray = Probe::<Line<B>>::new(point::<B>(cast.origin), point::<B>(cast.direction));
        self.tree.closest(ray.within(B::round(cast.reach.into()))).map(id_of::<B>).into_iter()
    }
}

impl<B: Face> Answers<Near> for Linear<B> {
    type Scratch = Vec<B::Hit<u32>>;

    fn answer(&self, near: &Near, hits: &mut Self::Scratch) -> impl ExactSizeIterator<Item = u32> {
        self.tree.query(nearest::<B>(near), hits);
        hits.iter().copied().map(id_of::<B>)
    }
}

impl Answers<View> for Linear<d3::Aabb> {
    type Scratch = Vec<u32>;

    fn answer(&self, view: &View, hits: &mut Vec<u32>) -> impl ExactSizeIterator<Item = u32> {
        self.tree.query(&d3::Frustum::from_view_projection(view.camera).expect("it is a camera"), hits);
        hits.iter().copied()
    }
}

impl<B: Face> Index<B> for Edited<B> {
    const NAME: &str = "editable";

    fn build(boxes: &[B]) -> Self {
        Self { tree: B::Editable::from_boxes(boxes).expect(VALID) }
    }
}

impl<B: Face> Answers<B> for Edited<B> {
    type Scratch = Vec<Handle>;

    fn answer(&self, window: &B, hits: &mut Vec<Handle>) -> impl ExactSizeIterator<Item = u32> {
        window.find(&self.tree, hits);
        hits.iter().copied().map(Handle::index)
    }
}

impl<B: Face> Editable<B> for Edited<B> {
    type Key = Handle;

    fn add(&mut self, _: u32, &aabb: &B) -> Handle {
        self.tree.insert(aabb).expect(VALID)
    }

    fn teleport(&mut self, handle: Handle, _: &B, &to: &B) {
        self.tree.update(handle, to).expect(VALID);
    }

    fn erase(&mut self, handle: Handle, _: &B) {
        self.tree.remove(handle);
    }
}
