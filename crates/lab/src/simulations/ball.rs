//! One ball, in two or three axes: how it flies, and how it bounces off another.

use crate::face::Face;

/// The share of their overlap by which two balls are pushed apart in a frame. More makes a crowd tremble.
const SEPARATION: f32 = 0.4;

/// Aligned so that a ball never straddles two cache lines: pairs reach balls at random.
#[repr(align(32))]
pub(super) struct Ball<B: Face> {
    pub center: B::Point,
    pub velocity: B::Point,
    pub half_size: B::Point,
    pub radius: f32,
    pub mass: f32,
}

impl<B: Face<Float = f32>> Ball<B> {
    pub fn inside(aabb: &B) -> Self {
        let half_size = aabb.half_size();
        let radius = (0..B::AXES).map(|axis| half_size[axis]).fold(f32::MAX, f32::min);
        let mass = (0..B::AXES).map(|_| radius).product();
        Self { center: aabb.center(), velocity: B::point(|_| 0.0), half_size, radius, mass }
    }

    pub fn speed_squared(&self) -> f32 {
        dot::<B>(self.velocity, self.velocity)
    }

    /// Moves on by a frame, and turns back at a wall.
    pub fn fly(&mut self, walls: &B) {
        let [min, max] = walls.corners();
        for axis in 0..B::AXES {
            let ahead = self.center[axis] + self.velocity[axis];
            let stop = ahead.max(min[axis] + self.radius).min(max[axis] - self.radius);
            if stop != ahead {
                self.velocity[axis] = self.velocity[axis].copysign(stop - ahead);
            }
            self.center[axis] = stop;
        }
    }

    /// If the balls touch, bounces them and eases them apart. Returns whether they touched.
    pub fn collide(&mut self, other: &mut Self) -> bool {
        let apart = B::point(|axis| other.center[axis] - self.center[axis]);
        let (distance_squared, reach) = (dot::<B>(apart, apart), self.radius + other.radius);
        if distance_squared >= reach * reach {
            return false;
        }
        let distance = distance_squared.sqrt();
        let normal =
            B::point(|axis| if distance > 0.0 { apart[axis] / distance } else { f32::from(axis == 0) });
        // Balls that are already parting get no impulse.
        let bounce = 2.0 * (dot::<B>(self.velocity, normal) - dot::<B>(other.velocity, normal)).max(0.0);
        let push = SEPARATION * (reach - distance);

        let share = self.mass / (self.mass + other.mass).max(f32::MIN_POSITIVE);
        for (ball, share) in [(self, share - 1.0), (other, share)] {
            ball.velocity = B::point(|axis| ball.velocity[axis] + share * bounce * normal[axis]);
            ball.center = B::point(|axis| ball.center[axis] + share * push * normal[axis]);
        }
        true
    }
}

fn dot<B: Face<Float = f32>>(a: B::Point, b: B::Point) -> f32 {
    (0..B::AXES).map(|axis| a[axis] * b[axis]).sum()
}

#[cfg(test)]
mod tests {
    use quadrille::Aabb;

    use super::*;

    fn ball(x: f32, radius: f32, speed: f32) -> Ball<Aabb> {
        Ball { velocity: [speed, 0.0], ..Ball::inside(&Aabb::from_center_half_size([x, 0.0], [radius; 2])) }
    }

    #[test]
    fn a_light_ball_rebounds_from_a_heavy_one_once() {
        let (mut light, mut heavy) = (ball(0.0, 1.0, 5.0), ball(3.5, 3.0, 0.0));
        for _ in 0..2 {
            assert!(light.collide(&mut heavy));
            assert!((light.velocity[0] + 4.0).abs() < 1e-5 && (heavy.velocity[0] - 1.0).abs() < 1e-5);
        }
    }

    #[test]
    fn balls_whose_boxes_meet_only_at_a_corner_pass() {
        assert!(!ball(0.0, 1.0, 1.0).collide(&mut Ball { center: [1.9, 1.9], ..ball(0.0, 1.0, 0.0) }));
    }

    #[test]
    fn balls_at_one_spot_part() {
        let (mut a, mut b) = (ball(0.0, 1.0, 0.0), ball(0.0, 1.0, 0.0));
        assert!(a.collide(&mut b) && a.center[0] < b.center[0]);
    }
}
