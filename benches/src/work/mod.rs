//! The kinds of work that change an index, as contenders for any library to fill in.

pub mod edits;
pub mod pairs;
pub mod steps;

use crate::entrants::spot_check;
use crate::index::{Answers, Index};
use crate::race::Contender;
use crate::table::Role;

/// Builds a new index in each frame, its allocations included.
pub fn building<P: Index<B> + Answers<B>, B>(role: Role) -> Contender<Vec<B>> {
    let work = |index: &mut Option<P>, boxes: &Vec<B>| {
        *index = Some(P::build(boxes));
        Ok(())
    };
    Contender::checked(P::NAME, role, None, work, |index, boxes| {
        spot_check(&index.take().expect("it has just been built"), boxes.iter().take(256))
    })
}
