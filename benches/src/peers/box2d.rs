//! Box2D's dynamic tree, through its C interface, with exact boxes in place of fattened ones.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};

use boxdd_sys::ffi::{self, b2AABB, b2DynamicTree, b2RayCastInput, b2Vec2};
use quadrille::Aabb;

use crate::index::{Answers, Editable, Index};
use crate::ours::Linear;
use crate::questions::{Cast, point};

/// Always a live tree, made by `default` and destroyed by `drop`.
pub struct Box2d(b2DynamicTree);

// SAFETY: queries only read the tree, and edits take `&mut self`.
unsafe impl Sync for Box2d {}

fn vector([x, y]: [f32; 2]) -> b2Vec2 {
    b2Vec2 { x, y }
}

fn aabb(rect: &Aabb) -> b2AABB {
    b2AABB { lowerBound: vector(rect.min), upperBound: vector(rect.max) }
}

/// The callback of a query whose context is a list of hits.
unsafe extern "C" fn push(_: c_int, id: u64, hits: *mut c_void) -> bool {
    // SAFETY: the context is `hits`, which nothing else uses during the query.
    unsafe { &mut *hits.cast::<Vec<u32>>() }.push(id as u32);
    true
}

impl Default for Box2d {
    fn default() -> Self {
        // SAFETY: any capacity is accepted.
        Self(unsafe { ffi::b2DynamicTree_Create(0) })
    }
}

impl Drop for Box2d {
    fn drop(&mut self) {
        // SAFETY: the tree is live, and is not used again.
        unsafe { ffi::b2DynamicTree_Destroy(&mut self.0) }
    }
}

impl Index<Aabb> for Box2d {
    const NAME: &str = "Box2D";

    fn build(boxes: &[Aabb]) -> Self {
        Self::with_proxies(boxes).0
    }
}

impl Answers<Aabb> for Box2d {
    type Scratch = Vec<u32>;

    fn answer(&self, window: &Aabb, hits: &mut Vec<u32>) -> impl ExactSizeIterator<Item = u32> {
        hits.clear();
        // SAFETY: the tree is live, and the context is what the callback takes it for.
        unsafe { ffi::b2DynamicTree_QueryAll(&self.0, aabb(window), Some(push), (&raw mut *hits).cast()) };
        hits.iter().copied()
    }
}

impl Answers<Cast> for Box2d {
    type Scratch = ();

    fn answer(&self, cast: &Cast, (): &mut ()) -> impl ExactSizeIterator<Item = u32> {
        let (test, mut closest) = (cast.slab_test(), None);
        self.cast(cast, |proxy, id, reach| {
            // SAFETY: the tree has just named this proxy.
            let b2AABB { lowerBound: min, upperBound: max } =
                unsafe { ffi::b2DynamicTree_GetAABB(&self.0, proxy) };
            let distance = test(Aabb::new([min.x, min.y], [max.x, max.y]));
            if distance < reach {
                closest = Some(id);
            }
            distance.min(reach)
        });
        closest.into_iter()
    }
}

impl Box2d {
    /// Inserts in Morton order, so that neighbours lie together in memory, then rebuilds from scratch.
    pub fn with_proxies(boxes: &[Aabb]) -> (Self, Vec<c_int>) {
        let (mut tree, mut proxies) = (Self::default(), vec![0; boxes.len()]);
        for id in Linear::build(boxes).answer(&Aabb::EVERYWHERE, &mut Vec::new()) {
            proxies[id as usize] = tree.add(id, &boxes[id as usize]);
        }
        tree.rebuild(true);
        (tree, proxies)
    }

    pub fn add_in(&mut self, category: u64, id: u32, rect: &Aabb) -> c_int {
        // SAFETY: the tree is live.
        unsafe { ffi::b2DynamicTree_CreateProxy(&mut self.0, aabb(rect), category, id.into()) }
    }

    pub fn query_among(&self, mask: u64, window: &Aabb, hits: &mut Vec<u32>) {
        hits.clear();
        // SAFETY: the tree is live, and the context is what the callback takes it for.
        unsafe { ffi::b2DynamicTree_Query(&self.0, aabb(window), mask, Some(push), (&raw mut *hits).cast()) };
    }

    /// Rebuilds the `whole` tree, or only the nodes above the proxies that were nudged.
    pub fn rebuild(&mut self, whole: bool) {
        // SAFETY: the tree is live.
        unsafe { ffi::b2DynamicTree_Rebuild(&mut self.0, whole) };
    }

    /// `visit` gets a proxy, its id and the ray's length so far, and may return a shorter length.
    fn cast<F: FnMut(c_int, u32, f32) -> f32>(&self, cast: &Cast, mut visit: F) {
        unsafe extern "C" fn call<F: FnMut(c_int, u32, f32) -> f32>(
            input: *const b2RayCastInput,
            proxy: c_int,
            id: u64,
            visit: *mut c_void,
        ) -> f32 {
            // SAFETY: the context is `visit`, and Box2D's input outlives the call.
            unsafe { (*visit.cast::<F>())(proxy, id as u32, (*input).maxFraction) }
        }
        let input = b2RayCastInput {
            origin: vector(point::<Aabb>(cast.origin)),
            translation: vector(point::<Aabb>(cast.direction)),
            maxFraction: cast.reach,
        };
        // SAFETY: the tree is live, and the context is what the callback takes it for.
        unsafe {
            ffi::b2DynamicTree_RayCast(&self.0, &input, u64::MAX, Some(call::<F>), (&raw mut visit).cast())
        };
    }
}

// SAFETY, in each call: the tree is live, and the suites pass only keys that it gave them and still holds.
impl Editable<Aabb> for Box2d {
    type Key = c_int;

    fn add(&mut self, id: u32, rect: &Aabb) -> c_int {
        self.add_in(1, id, rect)
    }

    fn teleport(&mut self, proxy: c_int, _: &Aabb, to: &Aabb) {
        unsafe { ffi::b2DynamicTree_MoveProxy(&mut self.0, proxy, aabb(to)) }
    }

    /// Rewrites the leaf and grows its ancestors. The rebuild that would tighten them again is not charged.
    fn nudge(&mut self, proxy: c_int, _: &Aabb, to: &Aabb) {
        unsafe { ffi::b2DynamicTree_EnlargeProxy(&mut self.0, proxy, aabb(to)) }
    }

    fn erase(&mut self, proxy: c_int, _: &Aabb) {
        unsafe { ffi::b2DynamicTree_DestroyProxy(&mut self.0, proxy) }
    }
}
