//! The public types of one face: one number of axes, and one float.
//!
//! The core is generic, but what users name is concrete, so that `[0.0, 1.0]` always infers its float and each type
//! has a page with all its calls. So each face compiles the files of this folder for itself. They only pass calls
//! on to the core, and the macro only declares the types whose names differ between the faces.

pub mod generic;
pub(crate) mod shared;

/// Declares the contents of a face's module. `space` names its module in `geometry`.
macro_rules! face {
    (
        space: $space:ident = [$float:ty; $axes:literal],
        trees: [$Linear:ident, $Editable:ident, $Saved:ident],
        ball: $Ball:ident,
        glam: [$($glam:ident),*],
        mint: $mint:ident,
    ) => {
        mod ball;
        mod broad;
        mod broad_traits;
        mod editable;
        mod editable_traits;
        mod linear;
        mod probes;
        mod proxy;
        mod region;
        #[cfg(target_endian = "little")]
        mod saved;
        mod snapshot;

        pub use self::broad::BroadPhase;
        pub use self::probes::{Nearest, Ray};
        pub use self::proxy::Proxy;
        pub use self::region::Region;
        pub use self::snapshot::Snapshot;
        pub use $crate::geometry::$space::aabb::Aabb;
        pub use $crate::geometry::$space::hit::Hit;

        // What the files call the types that differ.
        type Float = $float;
        type Point = [$float; $axes];
        type Ball = $Ball;
        type LinearTree = $Linear;
        type EditableTree<T> = $Editable<T>;
        #[cfg(target_endian = "little")]
        type SavedTree<'a> = $Saved<'a>;

        /// A tree over a slice of boxes, packed in Morton order. Ids are positions in the slice.
        ///
        /// Give it the slice every frame with [`refresh`](Self::refresh). It keeps its memory, so a warm frame
        /// allocates nothing. A `par_` call gives the same tree and the same order as its serial twin. It derefs to
        /// [`Search`](crate::Search), which has the queries and the search for pairs.
        ///
        /// ```
        /// use quadrille::{Aabb, LinearQuadtree};
        ///
        /// let tiles: Vec<Aabb> = (0..100).map(|i| Aabb::from_position_size([i as f32, 0.0], [1.0, 1.0])).collect();
        /// let mut tree = LinearQuadtree::new();
        /// tree.rebuild(&tiles)?;
        ///
        /// let mut hits = Vec::new();
        /// tree.query(Aabb::new([10.5, 0.0], [11.5, 1.0]), &mut hits);
        /// hits.sort();
        /// assert_eq!(hits, [10, 11]);
        /// # Ok::<(), quadrille::Error>(())
        /// ```
        pub struct $Linear {
            core: $crate::trees::linear::Linear<Aabb>,
        }

        impl $Linear {
            const NAME: &str = stringify!($Linear);
        }

        /// A tree that owns its objects, and is edited one object at a time. Ids are [`Handle`](crate::Handle)s.
        ///
        /// It grows to wherever the boxes go, and stays as good as a fresh tree however long it is edited. It derefs
        /// to [`Search`](crate::Search), which has the queries and the search for pairs.
        ///
        /// ```
        /// use quadrille::{Aabb, Quadtree};
        ///
        /// let mut world = Quadtree::new();
        /// let ship = world.insert(Aabb::new([0.0, 0.0], [2.0, 2.0]), "ship")?;
        /// world.update(ship, Aabb::new([5.0, 0.0], [7.0, 2.0]))?;
        ///
        /// let under_cursor = world.any([6.0, 1.0]);
        /// assert_eq!(under_cursor.map(|handle| world[handle]), Some("ship"));
        /// assert_eq!(world.remove(ship), Some("ship"));
        /// # Ok::<(), quadrille::Error>(())
        /// ```
        pub struct $Editable<T> {
            core: $crate::trees::editable::Editable<Aabb, T>,
        }

        /// A linear tree that is queried straight from saved bytes, such as a memory map, without a copy.
        ///
        /// It derefs to [`Search`](crate::Search), which has the queries.
        ///
        /// ```no_run
        /// # let map: &[u8] = &[];
        /// let level = quadrille::SavedQuadtree::open(map)?;
        /// let underfoot = level.any([3.0, 0.5]);
        /// # Ok::<(), quadrille::Error>(())
        /// ```
        #[cfg(target_endian = "little")]
        #[derive(Clone)]
        pub struct $Saved<'a> {
            search: $crate::query::search::Search<$crate::trees::saved::Saved<'a, Aabb>, Aabb>,
        }

        #[cfg(target_endian = "little")]
        impl $Saved<'_> {
            const NAME: &'static str = stringify!($Saved);
        }

        /// The points within a radius of a centre. One with a NaN or a negative radius finds nothing.
        ///
        /// It loses no box to rounding. It may add one that it misses by less than 1e-15 of its radius.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $Ball {
            /// The middle.
            pub center: [$float; $axes],
            /// The distance from the middle to the edge.
            pub radius: $float,
        }

        $(#[cfg(feature = "glam")]
        region::box_region!(glam::$glam);)*
        #[cfg(feature = "mint")]
        region::box_region!(mint::$mint<$float>);
    };
}
pub(crate) use face;
