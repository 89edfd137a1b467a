//! A character on tiles, moved as games do it: it never sticks at a seam, and never passes through a wall.

use std::array::from_fn;

use proptest::prelude::*;
use quadrille_scenes::Rng;

use super::common::*;
use super::face::{AXES, Aabb, Float, LinearQuadtree, Ray};
use super::layouts::Trees;

#[derive(Clone, Copy, Debug)]
enum Stored {
    Box,
    LowCorner,
    HighCorner,
    Center,
}

#[derive(Debug)]
struct Character {
    stored: Stored,
    position: Point,
    size: Point,
    body: Aabb,
}

impl Character {
    fn new(stored: Stored, position: Point, size: Point) -> Self {
        let mut character = Self { stored, position, size, body: Aabb::from_position_size(position, size) };
        character.shift([0.0; AXES]);
        character
    }

    fn shift(&mut self, offset: Point) {
        self.position = from_fn(|axis| self.position[axis] + offset[axis]);
        self.body = match self.stored {
            Stored::Box => self.body.translated(offset),
            Stored::LowCorner => Aabb::from_position_size(self.position, self.size),
            Stored::HighCorner => Aabb::new(from_fn(|i| self.position[i] - self.size[i]), self.position),
            Stored::Center => Aabb::from_center_half_size(self.position, self.size.map(|side| side / 2.0)),
        };
    }

    /// Moves and slides, and gives the boxes that it met, with their normals.
    fn slide(&mut self, tree: &LinearQuadtree, boxes: &[Aabb], mut motion: Point) -> Vec<(u32, Point)> {
        let mut met = Vec::new();
        for _ in 0..=AXES {
            let sweep = Ray::sweep(self.body, motion).within(1.0).entering();
            let hit = tree.closest(sweep);
            let distance = hit.map_or(1.0, |hit| hit.distance);
            self.shift(motion.map(|along| along * distance));
            let Some(hit) = hit else { break };
            let normal = sweep.normal(boxes[hit.id as usize]).unwrap();
            motion = from_fn(|axis| if normal[axis] == 0.0 { motion[axis] * (1.0 - distance) } else { 0.0 });
            met.push((hit.id, normal));
        }
        met
    }
}

fn between(rng: &mut Rng, low: f32, high: f32) -> Float {
    // The product has as many digits as the float.
    Float::from(rng.range(low, high)) * 1.000_1
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn a_character_crosses_every_seam_and_stops_at_the_wall(seed: u64) {
        const TILES: usize = 12;
        let rng = &mut Rng::new(seed);
        // Any axis may be up, and either way along another may be ahead.
        let up = rng.below(AXES);
        let ahead = (up + 1 + rng.below(AXES - 1)) % AXES;
        let [rise, way]: [Float; 2] = from_fn(|_| [1.0, -1.0][rng.below(2)]);
        let tile: Float = [1.0, 0.1, 16.0, 0.37][rng.below(4)];
        let origin: Point = from_fn(|_| [0.0, 4.0, -6.0, 1000.3, -0.7][rng.below(5)] * tile);
        let vector = |forward: Float, height: Float, side: Float| -> Point {
            from_fn(|axis| tile * if axis == up { rise * height } else if axis == ahead { way * forward } else { side })
        };
        let place = |forward, height, side| Aabb::from_point(vector(forward, height, side)).translated(origin);

        let cell = |i: usize| [i % TILES, i / TILES].map(|number| number as Float);
        let floor = (0..TILES * (3 * AXES - 5)).map(cell).map(|[x, z]| place(x, -1.0, z - 2.0).union(&place(x + 1.0, 0.0, z - 1.0)));
        let mut boxes = Vec::from_iter(floor);
        rng.shuffle(&mut boxes);
        let thickness = [0.0, 1e-7, 1.0][rng.below(3)];
        let wall = place(10.0, 0.0, -9.0).union(&place(10.0 + thickness, 9000.0, 9.0));
        boxes.push(wall);
        let tree = built(&boxes);

        let stored = [Stored::Box, Stored::LowCorner, Stored::HighCorner, Stored::Center][rng.below(4)];
        let size: Point = from_fn(|_| between(rng, 0.3, 1.0) * tile);
        let drop = between(rng, 1.1, 3.0) * [1.0, 1.0, 40.0, 2000.0][rng.below(4)];
        let mut character = Character::new(stored, place(2.0, drop, 0.0).min, size);
        character.slide(&tree, &boxes, vector(0.0, -2.0 * drop, 0.0));

        let is_slanted = rng.below(2) == 0;
        for _ in 0..100 {
            // A quarter of a tile keeps a body that started on a seam landing on them.
            let pace = [0.25, between(rng, 0.1, 0.4)][rng.below(2)];
            let fall = [0.0, -1e-9, -0.01, -0.25, -3.0, 0.02][rng.below(6)];
            let moves = if is_slanted { vec![vector(pace, fall, 0.0)] } else { vec![vector(pace, 0.0, 0.0), vector(0.0, fall, 0.0)] };
            for (id, normal) in moves.into_iter().flat_map(|motion| character.slide(&tree, &boxes, motion)) {
                prop_assert!(boxes[id as usize] == wall || normal[up] == rise, "{character:?} stuck at {id}");
            }
        }
        let [front, face] = if way > 0.0 { [character.body.max, wall.min] } else { [character.body.min, wall.max] };
        let rounding = 8.0 * Float::EPSILON * face[ahead].abs().max(tile);
        prop_assert!((front[ahead] - face[ahead]).abs() <= rounding, "{character:?} is not at {wall:?}");
        let feet = if rise > 0.0 { character.body.min[up] } else { character.body.max[up] };
        prop_assert!(rise * (feet - origin[up]) >= -8.0 * Float::EPSILON * (origin[up].abs() + tile), "{character:?} sank");
    }

    #[test]
    fn a_character_never_leaves_a_room_whose_walls_have_no_thickness(seed: u64) {
        let rng = &mut Rng::new(seed);
        let corner: Point = from_fn(|_| [0.0, -2.0, 0.1, 5000.7][rng.below(4)]);
        let room = Aabb::from_position_size(corner, [4.0; AXES]);
        // Each wall is in two pieces.
        let piece = |number: usize| {
            let (axis, across, mut piece) = (number / 4, (number / 4 + 1) % AXES, room);
            if number & 1 == 0 { piece.max[axis] = room.min[axis] } else { piece.min[axis] = room.max[axis] }
            *if number & 2 == 0 { &mut piece.min[across] } else { &mut piece.max[across] } = room.center()[across];
            piece
        };
        let boxes = Vec::from_iter((0..4 * AXES).map(piece));
        let stored = [Stored::Box, Stored::LowCorner, Stored::HighCorner, Stored::Center][rng.below(4)];
        let (tree, mut character) = (built(&boxes), Character::new(stored, room.center(), from_fn(|_| between(rng, 0.1, 1.5))));
        let limit = room.expanded(8.0 * Float::EPSILON * corner.iter().fold(4.0, |most: Float, v| most.max(v.abs() + 4.0)));
        for _ in 0..10 {
            let motion: Point = from_fn(|_| between(rng, -1.0, 1.0) * [0.0, 1e-7, 1e-3, 1.0, 1e4][rng.below(5)]);
            for _ in 0..10 {
                character.slide(&tree, &boxes, motion);
                prop_assert!(limit.contains(&character.body), "{character:?} left {room:?}");
            }
        }
    }
}

#[test]
fn a_slanted_slide_over_a_seam_meets_the_floor() {
    let solid = |x: [Float; 2], y: [Float; 2]| {
        Aabb::from([0, 1].map(|end| from_fn(|axis| [x, y, [0.0, 1.0]][axis][end])))
    };
    for (symmetry, fall) in SYMMETRIES.into_iter().flat_map(|symmetry| [(symmetry, -0.1), (symmetry, -9.0)]) {
        let floor = [solid([0.0, 1.0], [-1.0, 0.0]), solid([1.0, 2.0], [-1.0, 0.0])].map(symmetry);
        let sweep =
            Ray::sweep(symmetry(solid([1.0, 1.5], [0.0, 1.0])), symmetry(point(-1.0, fall)).min).entering();
        let first = Trees::of(&floor).hits(sweep)[0];
        let upward =
            symmetry(point(0.0, 1.0)).min.map(|part: Float| if part == 0.0 { 0.0 } else { part.signum() });
        assert_eq!((first.id, first.distance, sweep.normal(floor[1])), (1, 0.0, Some(upward)));
    }
}

#[test]
fn a_ledge_that_is_higher_than_rounding_stops_a_character() {
    let ledge = Aabb::new([2.0; AXES], [9.0; AXES]).translated(xy(0.0, -5.0 + 64.0 * Float::EPSILON));
    let body = Aabb::from_position_size([3.0; AXES], [1.0; AXES]).translated(xy(-3.0, 1.0));
    assert_eq!(Ray::sweep(body, xy(1.0, 0.0)).entering().distance(&ledge), Some(1.0));
}
