//! Quadrille's two trees as contenders.
//!
//! A handle's index serves as the id: boxes are inserted in the order of their ids, and one that is removed and
//! put back gets its own slot again. If that failed, the answers would differ from the peers'.

use bytemuck::{cast, cast_slice};
use quadrille::{Aabb, Handle, Hit, LinearQuadtree, Nearest, Quadtree, Ray};

use crate::Rect;
use crate::index::{Answers, Editable, Index};
use crate::questions::{Cast, Near};

/// The heading of our own column.
pub const OURS: &str = "Quadrille";

const VALID: &str = "the boxes are valid";

pub type EditableTree = Quadtree<()>;

impl Index for LinearQuadtree {
    const NAME: &str = OURS;

    fn build(boxes: &[Rect]) -> Self {
        let mut tree = Self::new();
        tree.rebuild(cast_slice(boxes)).expect(VALID);
        tree
    }
}

impl Answers<Rect> for LinearQuadtree {
    type Scratch = Vec<u32>;

    fn answer(&self, &window: &Rect, hits: &mut Vec<u32>) -> impl ExactSizeIterator<Item = u32> {
        self.query(Aabb::from(window), hits);
        hits.iter().copied()
    }
}

impl Answers<Cast> for LinearQuadtree {
    type Scratch = ();

    fn answer(&self, cast: &Cast, (): &mut ()) -> impl ExactSizeIterator<Item = u32> {
        self.closest(Ray::new(cast.origin, cast.direction).within(cast.reach)).map(|hit| hit.id).into_iter()
    }
}

impl Answers<Near> for LinearQuadtree {
    type Scratch = Vec<Hit<u32>>;

    fn answer(
        &self,
        &Near { point, k }: &Near,
        hits: &mut Self::Scratch,
    ) -> impl ExactSizeIterator<Item = u32> {
        if k == 1 {
            hits.clear();
            hits.extend(self.closest(Nearest::new(point, 1)));
        } else {
            self.query(Nearest::new(point, k), hits);
        }
        hits.iter().map(|hit| hit.id)
    }
}

impl Index for EditableTree {
    const NAME: &str = "editable";

    fn build(boxes: &[Rect]) -> Self {
        Self::try_from_iter(boxes.iter().map(|&rect| (Aabb::from(rect), ()))).expect(VALID)
    }
}

impl Answers<Rect> for EditableTree {
    type Scratch = Vec<Handle>;

    fn answer(&self, &window: &Rect, hits: &mut Vec<Handle>) -> impl ExactSizeIterator<Item = u32> {
        self.query(Aabb::from(window), hits);
        hits.iter().copied().map(Handle::index)
    }
}

impl Editable for EditableTree {
    type Key = Handle;

    fn add(&mut self, _: u32, &rect: &Rect) -> Handle {
        self.insert(cast(rect), ()).expect(VALID)
    }

    fn teleport(&mut self, handle: Handle, _: &Rect, &to: &Rect) {
        self.update(handle, cast(to)).expect(VALID);
    }

    fn erase(&mut self, handle: Handle, _: &Rect) {
        self.remove(handle);
    }
}
