//! The bodies of an engine, and what happens to them in each step.

use quadrille::Aabb;
use quadrille_lab::face::Face;
use quadrille_scenes::{Motion, Scene};

use crate::Solid;
use crate::digest::Digest;
use crate::traces::Trace;

/// With churn, one body in this many is away in each step. It is prime, so they are movers in due proportion.
const TURNS: usize = 101;

/// Bodies in numbered slots, with the edits of the current step. In the first step they are all spawned.
pub struct Crowd<B: Face = Aabb> {
    /// The centre and half size of each.
    pub bodies: Vec<(B::Point, B::Point)>,
    /// The bodies that have moved, without those in the next two lists.
    pub moved: Vec<u32>,
    pub spawned: Vec<u32>,
    pub removed: Vec<u32>,
    /// Whether about 1% of the bodies are removed in each step, to be spawned again in the next.
    pub churn: bool,
    /// Whether the bodies that never move are static. Otherwise they only rest.
    pub fixed: bool,
    stride: usize,
    script: Script,
    steps: usize,
}

/// What makes the bodies move.
enum Script {
    Motion(Motion),
    Trace(Trace),
}

impl<B: Face> Crowd<B> {
    /// One in every `stride` of the boxes moves as in `scene`.
    pub fn new(scene: Scene, boxes: &[Solid], stride: usize) -> Self {
        let movers: Vec<Solid> = boxes.iter().step_by(stride).copied().collect();
        Self::with_script(boxes, stride, Script::Motion(scene.motion(&movers, 1)))
    }

    /// The bodies move as they did in an engine, and rest once the trace is over.
    pub fn traced(trace: Trace) -> Self {
        Self::with_script(&trace.boxes.clone(), 1, Script::Trace(trace))
    }

    fn with_script(boxes: &[Solid], stride: usize, script: Script) -> Self {
        let (moved, spawned, removed) = Default::default();
        let bodies = boxes.iter().map(Self::body).collect();
        Self { bodies, moved, spawned, removed, churn: false, fixed: false, stride, script, steps: 0 }
    }

    fn body(solid: &Solid) -> (B::Point, B::Point) {
        let aabb = B::from_row(solid);
        (aabb.center(), aabb.half_size())
    }

    pub fn is_traced(&self) -> bool {
        matches!(self.script, Script::Trace(_))
    }

    /// How many bodies move in a step, on average.
    pub fn mover_count(&self) -> usize {
        match &self.script {
            Script::Motion(_) => self.bodies.len().div_ceil(self.stride),
            Script::Trace(Trace { steps, .. }) => {
                steps.iter().map(Vec::len).sum::<usize>().div_ceil(steps.len())
            }
        }
    }

    pub fn is_first_step(&self) -> bool {
        self.steps == 1
    }

    pub fn is_fixed(&self, slot: u32) -> bool {
        self.fixed && !(slot as usize).is_multiple_of(self.stride)
    }

    #[inline]
    pub fn aabb(&self, slot: u32) -> B {
        let (center, half_size) = self.bodies[slot as usize];
        B::from_center_half_size(center, half_size)
    }

    /// Goes on to the next step.
    pub fn advance(&mut self) {
        let slots = 0..self.bodies.len() as u32;
        self.steps += 1;
        if self.is_first_step() {
            return self.spawned.extend(slots);
        }
        self.spawned = std::mem::take(&mut self.removed);
        if self.churn {
            self.removed.extend(slots.clone().skip(self.steps % TURNS).step_by(TURNS));
        }
        let away = [&self.spawned, &self.removed].map(|list| list.first().map(|&slot| slot as usize));
        self.moved.clear();
        match &mut self.script {
            Script::Motion(motion) => {
                for (slot, solid) in slots.step_by(self.stride).zip(motion.next_frame()) {
                    self.bodies[slot as usize].0 = B::from_row(&solid).center();
                    if !away.contains(&Some(slot as usize % TURNS)) {
                        self.moved.push(slot);
                    }
                }
            }
            Script::Trace(trace) => {
                for (slot, solid) in trace.steps.get(self.steps - 2).into_iter().flatten() {
                    self.bodies[*slot as usize] = Self::body(solid);
                    self.moved.push(*slot);
                }
            }
        }
    }
}

/// The pairs of slots that began and ended in a step.
#[derive(Default)]
pub struct Events {
    pub began: Vec<[u32; 2]>,
    pub ended: Vec<[u32; 2]>,
}

impl Events {
    pub fn clear(&mut self) {
        self.began.clear();
        self.ended.clear();
    }

    pub fn digest(&self) -> Digest {
        Digest::of([[&self.began, &self.ended].map(|pairs| Digest::of_pairs(pairs))])
    }
}

#[test]
fn churn_takes_away_a_hundredth_and_brings_it_back() {
    let mut crowd: Crowd = Crowd::new(Scene::Balls, &Scene::Balls.solids(1010, 1), 10);
    crowd.churn = true;
    crowd.advance();
    assert_eq!((crowd.spawned.len(), crowd.moved.len()), (1010, 0));
    crowd.advance();
    for _ in 0..2 * TURNS {
        let (away, before) = (crowd.removed.clone(), crowd.bodies.clone());
        crowd.advance();
        assert_eq!((&crowd.spawned, crowd.removed.len(), crowd.moved.len()), (&away, 10, 99));
        for slot in &crowd.moved {
            assert!(!away.contains(slot) && !crowd.removed.contains(slot));
            assert_ne!(crowd.bodies[*slot as usize], before[*slot as usize]);
        }
    }
}
