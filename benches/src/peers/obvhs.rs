//! obvhs's two trees, in 3D and `f32`: a binary one, and one with eight compressed boxes a node, made for rays.
//!
//! `QUALITY` picks how much work goes into a build. Searches get its best, and the race of builds its quickest.

use std::time::Duration;

use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::{Bvh2, builder::build_bvh2};
use obvhs::cwbvh::{CwBvh, builder::build_cwbvh};
use obvhs::ray::{Ray, RayHit};
use quadrille::d3::Aabb as Ours;

use crate::index::{Answers, Editable, Index};
use crate::questions::{Cast, View};

const NAME: &str = "obvhs";

fn aabb(aabb: &Ours) -> Aabb {
    Aabb::new(aabb.min.into(), aabb.max.into())
}

fn ray(cast: &Cast) -> Ray {
    Ray::new(cast.origin.into(), cast.direction.into(), 0.0, cast.reach)
}

/// Each leaf has one box, which is the leaf's own.
#[derive(Default)]
pub struct Binary<const QUALITY: bool>(Bvh2);

impl<const QUALITY: bool> Index<Ours> for Binary<QUALITY> {
    const NAME: &str = NAME;

    fn build(boxes: &[Ours]) -> Self {
        let effort = if QUALITY { BvhBuildParams::medium_build() } else { BvhBuildParams::fastest_build() };
        let effort = BvhBuildParams { max_prims_per_leaf: 1, ..effort };
        let mut bvh = build_bvh2(&Vec::from_iter(boxes.iter().map(aabb)), effort, &mut Duration::default());
        if QUALITY {
            bvh.reorder_in_stack_traversal_order();
        }
        Self(bvh)
    }
}

impl<const QUALITY: bool> Answers<Ours> for Binary<QUALITY> {
    type Scratch = Vec<u32>;

    fn answer(&self, window: &Ours, hits: &mut Vec<u32>) -> impl ExactSizeIterator<Item = u32> {
        hits.clear();
        self.0.aabb_traverse(aabb(window), |bvh, node| {
            hits.push(bvh.primitive_indices[bvh.nodes[node as usize].first_index as usize]);
            true
        });
        hits.iter().copied()
    }
}

/// It has no frustum, so this is the classic walk: a plane that a node is wholly inside is not tested below it.
impl Answers<View> for Binary<true> {
    type Scratch = (Vec<u32>, Vec<(u32, u32)>);

    fn answer(&self, view: &View, (hits, stack): &mut Self::Scratch) -> impl ExactSizeIterator<Item = u32> {
        let plane = |row: usize, sign: f32, w: f32| {
            let [x, y, z, offset] = view.camera.map(|column| sign * column[row] + w * column[3]);
            let normal = Aabb::from_point([x, y, z].into()).min;
            (normal, normal.abs(), offset + view.blur * normal.abs().element_sum())
        };
        let planes =
            [(0, 1.0, 1.0), (0, -1.0, 1.0), (1, 1.0, 1.0), (1, -1.0, 1.0), (2, 1.0, 0.0), (2, -1.0, 1.0)];
        let planes = planes.map(|(row, sign, w)| plane(row, sign, w));
        hits.clear();
        stack.push((0, 0b11_1111));
        'nodes: while let Some((node, mut crossed)) = stack.pop() {
            let node = &self.0.nodes[node as usize];
            let (center, half) = (node.aabb().center(), node.aabb().diagonal() * 0.5);
            let mut untested = crossed;
            while untested != 0 {
                let number = untested.trailing_zeros();
                let (normal, magnitudes, offset) = planes[number as usize];
                let (height, reach) = (normal.dot(center) + offset, magnitudes.dot(half));
                if height < -reach {
                    continue 'nodes;
                }
                crossed ^= u32::from(height > reach) << number;
                untested &= untested - 1;
            }
            if node.is_leaf() {
                hits.push(self.0.primitive_indices[node.first_index as usize]);
            } else {
                stack.extend([(node.first_index + 1, crossed), (node.first_index, crossed)]);
            }
        }
        hits.iter().copied()
    }
}

impl Answers<Cast> for Binary<true> {
    type Scratch = ();

    fn answer(&self, cast: &Cast, (): &mut ()) -> impl ExactSizeIterator<Item = u32> {
        let mut hit = RayHit::none();
        let mut stack = obvhs::faststack::StackStack::<u32, 192>::default();
        self.0.ray_traverse_dynamic(&mut stack, ray(cast), &mut hit, |leaf, ray, hit| {
            let distance = leaf.aabb().intersect_ray(ray).max(0.0);
            if distance < ray.tmax {
                (hit.primitive_id, ray.tmax) = (leaf.first_index, distance);
            }
            true
        });
        self.0.primitive_indices.get(hit.primitive_id as usize).copied().into_iter()
    }
}

impl Editable<Ours> for Binary<false> {
    type Key = u32;

    fn add(&mut self, id: u32, new: &Ours) -> u32 {
        self.0.insert_primitive(aabb(new), id);
        id
    }

    fn teleport(&mut self, id: u32, _: &Ours, to: &Ours) {
        self.0.move_primitive(aabb(to), id);
    }

    /// Rewrites the leaf and refits its ancestors.
    fn nudge(&mut self, id: u32, _: &Ours, to: &Ours) {
        self.0.resize_node(self.0.primitives_to_nodes[id as usize] as usize, aabb(to));
    }

    fn erase(&mut self, id: u32, _: &Ours) {
        self.0.remove_primitive(id);
    }
}

/// The boxes lie in the order of the leaves.
pub struct Wide {
    bvh: CwBvh,
    boxes: Vec<Aabb>,
}

impl Index<Ours> for Wide {
    const NAME: &str = NAME;

    fn build(boxes: &[Ours]) -> Self {
        let boxes = Vec::from_iter(boxes.iter().map(aabb));
        let bvh = build_cwbvh(&boxes, BvhBuildParams::medium_build(), &mut Duration::default());
        Self { boxes: bvh.primitive_indices.iter().map(|&id| boxes[id as usize]).collect(), bvh }
    }
}

impl Answers<Cast> for Wide {
    type Scratch = ();

    fn answer(&self, cast: &Cast, (): &mut ()) -> impl ExactSizeIterator<Item = u32> {
        let mut hit = RayHit::none();
        self.bvh.ray_traverse(ray(cast), &mut hit, |ray, at| self.boxes[at].intersect_ray(ray).max(0.0));
        self.bvh.primitive_indices.get(hit.primitive_id as usize).copied().into_iter()
    }
}
