//! Which inputs are raced, and for how many frames.

use quadrille_lab::face::Face;
use quadrille_scenes::{Motion, Rng, Scene};

use crate::Solid;
use crate::race::Schedule;

/// The usual numbers of boxes.
pub const SIZES: [usize; 3] = [10_000, 100_000, 1_000_000];

const SEED: u64 = 1;

/// A race lasts a multiple of this many frames, so that the occasional rebuild of an index counts in its mean.
const FRAMES: usize = 32;

/// A face, and what it is raced against.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Lineup {
    /// 2D and f32, against the peers
    #[default]
    #[value(name = "2d")]
    D2,
    /// 3D and f32, against the peers
    #[value(name = "3d")]
    D3,
    /// 2D and f64, against the peers
    #[value(name = "2d-f64")]
    D2F64,
    /// 3D and f64, against the peers
    #[value(name = "3d-f64")]
    D3F64,
    /// Flat worlds in 3D, against the same in 2D
    Flat,
    /// 2D, f64 against f32
    #[value(name = "2d-floats")]
    D2Floats,
    /// 3D, f64 against f32
    #[value(name = "3d-floats")]
    D3Floats,
}

impl Lineup {
    /// Whether its worlds fill three axes.
    pub fn is_solid(self) -> bool {
        matches!(self, Self::D3 | Self::D3F64 | Self::D3Floats)
    }

    /// Its ordinary scenes. The first is an even gas, and the second a pile.
    pub fn scenes(self) -> &'static [Scene] {
        if self.is_solid() { &Scene::SOLID } else { &Scene::ORDINARY }
    }

    /// The scene for work that is raced on only one large world.
    pub fn large_world(self) -> &'static [Scene] {
        if self.is_solid() { &[Scene::Gas] } else { &[Scene::Viewport] }
    }
}

/// What the user asked for.
#[derive(Default)]
pub struct Plan {
    /// Who is raced.
    pub lineup: Lineup,
    /// The names of the suites to run. With none, all are.
    pub suites: Vec<String>,
    /// Only cases whose name contains this are run.
    pub filter: String,
    /// Fewer frames, and no case of a million boxes unless the filter asks for `1M`.
    pub quick: bool,
    /// Shrinks every scene to at most this many boxes, and every frame to as many questions.
    pub max_boxes: Option<usize>,
    /// Cuts every race to at most this many frames.
    pub max_frames: Option<usize>,
    /// The user's own boxes, by name.
    pub files: Vec<(String, Vec<Solid>)>,
}

/// One row of a table: some boxes, and how they move.
pub struct Case<B = quadrille::Aabb> {
    /// Such as `balls 10k`.
    pub name: String,
    /// Where the boxes start.
    pub boxes: Vec<B>,
    /// How they go on.
    pub motion: Motion,
    /// How long to race on them, with a box as the unit of work.
    pub schedule: Schedule,
}

impl Plan {
    /// Each of `scenes` at each of `counts`, made only when its turn comes.
    pub fn scenes<B: Face>(&self, scenes: &[Scene], counts: &[usize]) -> impl Iterator<Item = Case<B>> {
        let counts = counts.iter().filter(move |&&count| self.has_time_for(count));
        counts.flat_map(move |&count| scenes.iter().filter_map(move |&scene| self.scene(scene, count)))
    }

    /// One scene, in a quick run too, if the filter allows it.
    pub fn scene<B: Face>(&self, scene: Scene, count: usize) -> Option<Case<B>> {
        let name = self.wanted(format!("{} {}", scene.name(), abbreviate(count)))?;
        Some(self.named_scene(name, scene, count))
    }

    /// One scene under any name, whatever the filter says.
    pub fn named_scene<B: Face>(&self, name: String, scene: Scene, count: usize) -> Case<B> {
        let boxes = scene.solids(self.limit(count), SEED);
        self.case(name, scene.motion(&boxes, SEED), boxes)
    }

    /// Whether scenes of `count` boxes are run.
    pub fn has_time_for(&self, count: usize) -> bool {
        count < 1_000_000 || !self.quick || self.filter.contains("1M")
    }

    /// For slow work: the ordinary cases at 10k, then two scenes at 100k unless a quick run's filter omits `100k`.
    pub fn small<B: Face>(&self) -> impl Iterator<Item = Case<B>> {
        let counts: &[usize] = if self.has_time_for_100k() { &[100_000] } else { &[] };
        let scenes = if self.lineup.is_solid() {
            &[Scene::Gas, Scene::Town]
        } else {
            &[Scene::Balls, Scene::Clusters]
        };
        self.ordinary(&[10_000]).chain(self.scenes(scenes, counts))
    }

    /// Whether slow work is also done on 100k boxes.
    pub fn has_time_for_100k(&self) -> bool {
        !self.quick || self.filter.contains("100k")
    }

    /// `count` boxes or questions, or fewer if the plan shrinks its scenes.
    pub fn limit(&self, count: usize) -> usize {
        count.min(self.max_boxes.unwrap_or(count))
    }

    /// `frames` frames of `units` each, in one of which the stateless contenders run.
    pub fn schedule(&self, frames: usize, units: usize) -> Schedule {
        let frames = frames.min(self.max_frames.unwrap_or(frames));
        Schedule { frames, stride: frames, units }
    }

    /// The ordinary scenes at each of `counts`, then each file in its own order and shuffled.
    pub fn ordinary<B: Face>(&self, counts: &[usize]) -> impl Iterator<Item = Case<B>> {
        let files = self.files.iter().flat_map(move |(name, boxes)| {
            [false, true].into_iter().filter_map(move |shuffled| {
                let name = self.wanted(if shuffled { format!("{name}, shuffled") } else { name.clone() })?;
                let mut boxes = boxes.clone();
                if shuffled {
                    Rng::new(SEED).shuffle(&mut boxes);
                }
                Some(self.case(name, Motion::new(&boxes, SEED), boxes))
            })
        });
        self.scenes(self.lineup.scenes(), counts).chain(files)
    }

    /// `name`, if the filter allows it.
    pub fn wanted(&self, name: String) -> Option<String> {
        name.contains(&self.filter).then_some(name)
    }

    /// Small cases get more frames, and in large ones the stateless contenders are sampled.
    fn case<B: Face>(&self, name: String, motion: Motion, boxes: Vec<Solid>) -> Case<B> {
        let units = boxes.len();
        let (boxes_to_time, sample_above) = if self.quick { (100_000, 20_000) } else { (1_000_000, 500_000) };
        let frames = FRAMES * (boxes_to_time / (FRAMES * units).max(1)).clamp(1, 64);
        let frames = frames.min(self.max_frames.unwrap_or(frames));
        let stride = if units > sample_above { 8 } else { 1 };
        let boxes = boxes.iter().map(|solid| B::from_row(solid)).collect();
        Case { name, boxes, motion, schedule: Schedule { frames, stride, units } }
    }
}

/// Moves the boxes of any face on by a frame.
pub fn advance<B: Face>(motion: &mut Motion, boxes: &mut [B]) {
    boxes.iter_mut().zip(motion.next_frame()).for_each(|(aabb, moved)| *aabb = B::from_row(&moved));
}

/// A count as a case's name gives it, such as `10k`.
pub fn abbreviate(count: usize) -> String {
    match count {
        1_000_000.. => format!("{}M", count / 1_000_000),
        1_000.. => format!("{}k", count / 1_000),
        _ => count.to_string(),
    }
}
