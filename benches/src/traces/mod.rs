//! The moves that real engines make. Box2D and rapier3d each run a scenario, and a trace records their bodies' boxes.

pub mod box2d;
pub mod rapier;
pub mod scenario;

use crate::Solid;

/// What an engine's broad phase was given. A slot is the position of a shape in its scenario.
pub struct Trace {
    /// The first box of each slot.
    pub boxes: Vec<Solid>,
    /// For each step, the slots of the bodies that were awake, with their new boxes.
    pub steps: Vec<Vec<(u32, Solid)>>,
}

impl Trace {
    /// Calls `step` so many times. It is to advance the engine, and to give what moved.
    fn record(boxes: Vec<Solid>, steps: usize, step: impl FnMut() -> Vec<(u32, Solid)>) -> Self {
        Self { boxes, steps: std::iter::repeat_with(step).take(steps).collect() }
    }
}

#[test]
fn things_fall_and_are_knocked_about_in_every_trace() {
    for scenario in scenario::Scenario::ALL {
        for trace in [box2d::record(scenario, 60, 120), rapier::record(scenario, 60, 120)] {
            let moves = trace.steps.iter().flatten();
            let far = moves.filter(|(slot, aabb)| (aabb[0] - trace.boxes[*slot as usize][0]).abs() > 1.0);
            let slots = std::collections::BTreeSet::from_iter(far.map(|(slot, _)| slot));
            assert!(slots.len() > 5, "{}: {slots:?}", scenario.name());
        }
    }
}
