//! Looks at boxes along one axis, which leaves rectangles to draw.

use quadrille::d2_f64::Aabb;

use crate::face::Face;
use crate::layouts::{self, Query};

pub type Cell = layouts::Cell<Aabb>;

#[derive(Clone, Copy)]
pub struct Projection {
    /// The axes that run across the picture and up it.
    pub axes: [usize; 2],
}

impl Projection {
    /// Two axes are seen as they are.
    pub fn along<B: Face>(axis: usize) -> Self {
        Self { axes: if B::AXES == 2 { [0, 1] } else { [[1, 2], [0, 2], [0, 1]][axis.min(2)] } }
    }

    fn point<B: Face>(self, point: B::Point) -> [f64; 2] {
        self.axes.map(|axis| point[axis].into())
    }

    pub fn aabb<B: Face>(self, aabb: &B) -> Aabb {
        aabb.corners().map(|corner| self.point::<B>(corner)).into()
    }

    pub fn cell<B: Face>(self, cell: layouts::Cell<B>) -> Cell {
        let layouts::Cell { square, bounds, depth, count, own, is_leaf } = cell;
        let square = square.map(|square| self.aabb(&square));
        Cell { square, bounds: self.aabb(&bounds), depth, count, own, is_leaf }
    }

    pub fn query<B: Face>(self, query: Query<B>) -> Query<Aabb> {
        match query {
            Query::Window(window) => Query::Window(self.aabb(&window)),
            Query::Circle(center, radius) => Query::Circle(self.point::<B>(center), radius.into()),
            Query::Ray(origin, direction) => Query::Ray(self.point::<B>(origin), self.point::<B>(direction)),
            Query::Nearest(point, count) => Query::Nearest(self.point::<B>(point), count),
        }
    }
}
