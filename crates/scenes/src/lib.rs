//! Inputs and right answers for a broad phase: seeded scenes, their motion, box files and a brute-force oracle.
//!
//! A box is a plain array of its minima and then its maxima, so nothing here depends on the code that it checks.
//! A seed gives the same boxes on every platform.
//!
//! ```
//! use quadrille_scenes::{Scene, oracle};
//!
//! let mut boxes = Scene::Balls.boxes(500, 1);
//! let before = oracle::pairs(&boxes);
//! Scene::Balls.motion(&boxes, 1).advance(&mut boxes);
//! assert_ne!(oracle::pairs(&boxes), before);
//! ```

#![forbid(unsafe_code)]

mod assorted;
pub mod box_file;
mod flat;
mod motion;
pub mod oracle;
mod rng;
mod scene;
mod solid;

pub use motion::Motion;
pub use rng::Rng;
pub use scene::{Scene, UnknownScene};
