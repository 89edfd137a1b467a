//! The force pass of the example `nbody`, on the tree's own parts and on a copy that is laid out for it.

#[path = "../../../crates/tree/examples/nbody/gravity.rs"]
mod gravity;

use std::array::from_fn;
use std::ops::Range;

use anyhow::{Context, Result};
use quadrille::d3::{Aabb, LinearOctree, Part};
use quadrille_scenes::Scene;

use self::gravity::{Mass, Vector, add_pull, add_pulls, square, total};
use super::Suite;
use crate::digest::Digest;
use crate::field::Field;
use crate::ours::OURS;
use crate::plan::{Case, Plan};
use crate::race::{Contender, race};
use crate::table::{Role, Table};

pub const SUITE: Suite<Aabb> = Suite {
    name: "sums",
    title: "The force pass of Barnes and Hut, one thread (ns a star)",
    threads: 1,
    rows,
};

/// The stars whose pull is worked out in a frame.
const PULLED: usize = 2000;

struct Galaxy {
    stars: Vec<Aabb>,
    masses: Vec<f32>,
    tree: LinearOctree,
    groups: Vec<Mass>,
    /// The copy: the children of a part lie side by side, and so do the stars of a leaf.
    parts: Vec<CopiedPart>,
    members: Vec<(Vector, f32)>,
}

struct CopiedPart {
    group: Mass,
    children: Range<u32>,
    members: Range<u32>,
}

impl Galaxy {
    fn new(boxes: &[Aabb]) -> Result<Self> {
        let stars = Vec::from_iter(boxes.iter().map(|aabb| Aabb::from_point(aabb.center())));
        let masses = Vec::from_iter(boxes.iter().map(|aabb| 0.5 + aabb.half_size()[0]));
        let tree = LinearOctree::from_boxes(&stars)?;
        let (mut groups, mut parts, mut members) = (Vec::new(), Vec::new(), Vec::new());
        tree.fold(&mut groups, |part, below| total(part, below, &masses));
        let mut queue: Vec<Part<'_, u32>> = Vec::from_iter(tree.root());
        while let Some(&part) = queue.get(parts.len()) {
            let (first_child, first_member) = (queue.len() as u32, members.len() as u32);
            queue.extend(part.children());
            members.extend(part.boxes().map(|(id, aabb)| (aabb.min, masses[id as usize])));
            let (children, members) = (first_child..queue.len() as u32, first_member..members.len() as u32);
            parts.push(CopiedPart { group: groups[part.index()], children, members });
        }
        Ok(Self { stars, masses, tree, groups, parts, members })
    }

    fn pull_by_parts(&self, sum: &mut Vector, at: Vector) {
        self.tree.root().inspect(|root| add_pulls(sum, at, root, &self.groups, &self.masses));
    }

    fn pull_by_copy(&self, sum: &mut Vector, at: Vector, part: &CopiedPart) {
        for &(center, mass) in &self.members[part.members.start as usize..part.members.end as usize] {
            add_pull(sum, at, center, mass);
        }
        for child @ CopiedPart { group, .. } in
            &self.parts[part.children.start as usize..part.children.end as usize]
        {
            if square(from_fn(|axis| group.center[axis] - at[axis])) > group.nearest_square {
                add_pull(sum, at, group.center, group.mass);
            } else {
                self.pull_by_copy(sum, at, child);
            }
        }
    }
}

fn pulling(name: &'static str, role: Role, pull: fn(&Galaxy, &mut Vector, Vector)) -> Contender<Galaxy> {
    let work = move |pulls: &mut Vec<Vector>, galaxy: &Galaxy| {
        pulls.clear();
        pulls.resize(PULLED.min(galaxy.stars.len()), [0.0; 3]);
        pulls.iter_mut().zip(&galaxy.stars).for_each(|(sum, star)| pull(galaxy, sum, star.min));
        Ok(())
    };
    Contender::new(name, role, Vec::new(), work, |pulls| {
        Digest::of(pulls.iter().map(|pull| pull.map(f32::to_bits)))
    })
}

fn rows(plan: &Plan, _: &Field<Aabb>, table: &mut Table) -> Result<()> {
    for Case { name, boxes, .. } in plan.scenes(&[Scene::Gas, Scene::Clusters3d], &[10_000, 100_000]) {
        let field = vec![
            pulling(OURS, Role::Ours, Galaxy::pull_by_parts),
            pulling("a copy", Role::Peer, |galaxy, sum, at| galaxy.pull_by_copy(sum, at, &galaxy.parts[0])),
        ];
        let cells = race(plan.schedule(16, PULLED.min(boxes.len())), Galaxy::new(&boxes)?, |_| Ok(()), field);
        table.row(&name, &cells.with_context(|| name.clone())?)?;
    }
    Ok(())
}
