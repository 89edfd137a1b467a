//! A frame of a million sprites: one in a hundred moves, a viewport is culled, and its sprites are sorted by layer.

use anyhow::{Context, Result};
use quadrille::{Aabb, Handle};
use quadrille_scenes::{Rng, Scene};

use super::{OURS, Suite};
use crate::asker::Asker;
use crate::digest::Digest;
use crate::field::Field;
use crate::index::{Answers, Editable, Index};
use crate::ours::Edited;
use crate::peers::parry::d2::Parry;
use crate::peers::scan::VectorScan;
use crate::plan::{Case, Plan};
use crate::race::{Contender, race};
use crate::table::{Role, Table};

pub const SUITE: Suite = Suite {
    name: "sprites",
    title: "A frame of sprites, 1% moving and about 3,000 shown, one thread (ns a frame)",
    threads: 1,
    rows,
};

/// How far a sprite moves in a frame: a tenth of the usual side.
const STEP: f32 = 5.0;

/// How far the camera pans in a frame.
const PAN: f32 = 20.0;

struct Frame {
    /// In the order of their ids, as a game's loop would find them.
    moves: Vec<(u32, Aabb)>,
    viewport: Aabb,
    layers: Vec<u8>,
}

fn rows(plan: &Plan, _: &Field<Aabb>, table: &mut Table) -> Result<()> {
    for (movers, same) in [("the same movers", true), ("other movers each frame", false)] {
        let Some(Case { name, mut boxes, .. }) = plan.scene::<Aabb>(Scene::Viewport, 1_000_000) else {
            break;
        };
        let field = field(&boxes);
        let mut rng = Rng::new(7);
        let frame = Frame {
            moves: Vec::new(),
            viewport: Asker::new(&boxes).windows(3_000).next().expect("windows never end"),
            layers: boxes.iter().map(|_| rng.below(16) as u8).collect(),
        };
        let advance = |frame: &mut Frame| {
            let mut choice = Rng::new(if same { 0 } else { rng.next_u64() });
            frame.viewport = frame.viewport.translated([PAN, 0.0]);
            frame.moves.clear();
            for (first, hundred) in (0..).step_by(100).zip(boxes.chunks_mut(100)) {
                let mover = choice.below(hundred.len());
                hundred[mover] = hundred[mover].translated(choice.vector(STEP));
                frame.moves.push((first + mover as u32, hundred[mover]));
            }
            Ok(())
        };
        let name = format!("{name}, {movers}");
        table
            .row(&name, &race(plan.schedule(64, 1), frame, advance, field).with_context(|| name.clone())?)?;
    }
    Ok(())
}

fn field(boxes: &[Aabb]) -> Vec<Contender<Frame>> {
    let (edited, handles) = world(boxes);
    let singly = drawing(Role::Ours, edited, move |edited, moves| {
        moves.iter().try_for_each(|&(id, rect)| Ok(edited.tree.update(handles[id as usize], rect)?))
    });
    let ((edited, handles), mut updates) = (world(boxes), Vec::new());
    let together = drawing(Role::Ours, edited, move |edited, moves| {
        updates.clear();
        updates.extend(moves.iter().map(|&(id, rect)| (handles[id as usize], rect)));
        Ok(edited.tree.update_many(&updates)?)
    });
    let scan = drawing(Role::Peer, VectorScan::build(boxes), |scan, moves| {
        moves.iter().for_each(|(id, rect)| scan.set(*id as usize, rect));
        Ok(())
    });
    let parry = drawing(Role::Peer, Parry::build(boxes), |parry, moves| {
        moves.iter().for_each(|(id, rect)| parry.nudge(*id, rect, rect));
        Ok(())
    });
    vec![together.named(OURS), singly.named("ours by single updates"), scan, parry]
}

/// A tree, and its handles by id.
fn world(boxes: &[Aabb]) -> (Edited<Aabb>, Vec<Handle>) {
    let (edited, mut handles) = (Edited::build(boxes), Vec::new());
    edited.tree.query(Aabb::EVERYWHERE, &mut handles);
    handles.sort_unstable_by_key(|handle| handle.index());
    (edited, handles)
}

fn drawing<P: Index<Aabb> + Answers<Aabb>>(
    role: Role,
    mut index: P,
    mut update: impl FnMut(&mut P, &[(u32, Aabb)]) -> Result<()> + 'static,
) -> Contender<Frame> {
    let mut scratch = P::Scratch::default();
    let work = move |order: &mut Vec<u32>, frame: &Frame| {
        update(&mut index, &frame.moves)?;
        order.clear();
        // An id fits below the layer, since there are fewer than 2^24 sprites.
        let key = |id: u32| u32::from(frame.layers[id as usize]) << 24 | id;
        order.extend(index.answer(&frame.viewport, &mut scratch).map(key));
        order.sort_unstable();
        Ok(())
    };
    Contender::new(P::NAME, role, Vec::new(), work, |order| Digest::of(order.iter().enumerate()))
}
