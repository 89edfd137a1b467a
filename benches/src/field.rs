//! Who is raced against in each face, and at which work.

use anyhow::Result;
use quadrille::{Aabb, d2_f64, d3, d3_f64};
use quadrille_lab::face::Face;
use quadrille_scenes::Scene;

use crate::Solid;
use crate::engine::Stepped;
use crate::entrants::{Entrant, Quiz, peer};
use crate::index::{Answers, Index};
use crate::ours::{Edited, Linear};
use crate::peers::box2d::Box2d;
use crate::peers::kiddo::Kiddo;
use crate::peers::rstar::Rstar;
use crate::peers::static_aabb::StaticAabb;
use crate::peers::{broccoli, obvhs, packed, parry, rapier};
use crate::questions::{Cast, Near, Question};
use crate::race::{Contender, Schedule};
use crate::table::{Cell, Role};
use crate::work::edits::{Pass, editing};
use crate::work::{building, pairs, steps};

/// Makes contenders for frames of type `I`.
type Contenders<I> = fn() -> Vec<Contender<I>>;

/// Builds indexes of some boxes that answer questions of type `Q`.
type Entrants<B, Q> = fn(&[B]) -> Vec<Entrant<Q>>;

/// Races the steps of some bodies, of which one in so many moves.
pub type Steps = fn(Scene, &[Solid], usize, Schedule) -> Result<Vec<Cell>>;

/// The peers of the face whose box is `B`.
pub struct Field<B> {
    pub pairs: Contenders<Vec<B>>,
    pub parallel_pairs: Contenders<Vec<B>>,
    pub builds: Contenders<Vec<B>>,
    pub edits: Contenders<Pass<B>>,
    pub windows: Entrants<B, B>,
    pub rays: Entrants<B, Cast>,
    pub nearest: Entrants<B, Near>,
    pub nearest_points: Entrants<B, Near>,
    pub steps: Option<Steps>,
    /// For races that have no time to build every peer.
    pub leaders: Option<Leaders<B>>,
    /// The bytes that each peer takes for some boxes.
    pub bytes: fn(&[B]) -> Vec<(&'static str, usize)>,
}

/// The peers that are fastest at each query on a large world.
#[derive(Clone, Copy)]
pub struct Leaders<B> {
    pub windows: Entrants<B, B>,
    pub rays: Entrants<B, Cast>,
    pub nearest: Entrants<B, Near>,
}

/// A list of entrants, one for each type of index.
macro_rules! peers {
    ($($index:ty),*) => {
        |boxes| vec![$(peer::<$index, _, _>(boxes)),*]
    };
}

/// The peers that serve every face.
macro_rules! common {
    ($parry:ident, $packed:ident, $Aabb:ty, $Kiddo:ty) => {{
        use packed::$packed::{Confirmed, Narrow, Scalar, Wide, pairing};
        use parry::$parry::Parry;
        Field::<$Aabb> {
            pairs: || vec![Parry::pairing(false), pairing(false)],
            parallel_pairs: || vec![Parry::pairing(true), pairing(true)],
            builds: || vec![building::<Scalar, _>(Role::Peer), building::<Narrow, _>(Role::Peer)],
            edits: || {
                vec![editing::<Parry, _>(Role::Peer), editing::<Rstar<$Aabb>, _>(Role::Peer).stateless()]
            },
            windows: peers![Wide, Confirmed<$Aabb>, Parry, Rstar<$Aabb>],
            rays: peers![Parry, Scalar, Wide],
            nearest: peers![Scalar, Wide, Rstar<$Aabb>],
            nearest_points: peers![$Kiddo],
            steps: None,
            leaders: Some(Leaders {
                windows: peers![Wide, Confirmed<$Aabb>, Parry],
                rays: peers![Parry, Wide],
                nearest: peers![Scalar, Wide],
            }),
            // packed_spatial_index reports no size. Its saved form holds its boxes and its indices.
            bytes: |boxes| {
                let packed = match <$Aabb>::FLOAT {
                    "f32" => Narrow::build(boxes).to_bytes(),
                    _ => Scalar::build(boxes).to_bytes(),
                };
                vec![(<Parry as Index<_>>::NAME, Parry::build(boxes).bytes()), (packed::NAME, packed.len())]
            },
        }
    }};
}

pub const D2_F64: Field<d2_f64::Aabb> = common!(d2_f64, d2, d2_f64::Aabb, Kiddo<f64, 2>);
pub const D3_F64: Field<d3_f64::Aabb> = common!(d3_f64, d3, d3_f64::Aabb, Kiddo<f64, 3>);

pub const D2: Field<Aabb> = {
    const COMMON: Field<Aabb> = common!(d2, d2, Aabb, Kiddo<f32, 2>);
    Field {
        pairs: || and((COMMON.pairs)(), broccoli::pairing(false)),
        parallel_pairs: || and((COMMON.parallel_pairs)(), broccoli::pairing(true)),
        builds: || and((COMMON.builds)(), building::<StaticAabb, _>(Role::Peer)),
        edits: || and((COMMON.edits)(), editing::<Box2d, _>(Role::Peer).stateless()),
        windows: peers![packed::d2::Narrow, StaticAabb, parry::d2::Parry, Box2d, Rstar<Aabb>],
        rays: |boxes| and((COMMON.rays)(boxes), peer::<Box2d, _, _>(boxes)),
        steps: Some(rapier::d2::race_steps),
        leaders: Some(Leaders {
            windows: peers![packed::d2::Narrow, parry::d2::Parry],
            ..COMMON.leaders.unwrap()
        }),
        bytes: |boxes| and((COMMON.bytes)(boxes), (broccoli::NAME, broccoli::bytes(boxes))),
        ..COMMON
    }
};

pub const D3: Field<d3::Aabb> = {
    const COMMON: Field<d3::Aabb> = common!(d3, d3, d3::Aabb, Kiddo<f32, 3>);
    Field {
        builds: || and((COMMON.builds)(), building::<obvhs::Binary<false>, _>(Role::Peer)),
        edits: || and((COMMON.edits)(), editing::<obvhs::Binary<false>, _>(Role::Peer)),
        windows: peers![packed::d3::Narrow, parry::d3::Parry, obvhs::Binary<true>],
        rays: |boxes| {
            let mut field = (COMMON.rays)(boxes);
            field.extend([peer::<obvhs::Binary<true>, _, _>(boxes), peer::<obvhs::Wide, _, _>(boxes)]);
            #[cfg(feature = "embree")]
            field.push(peer::<crate::peers::embree::Embree, _, _>(boxes));
            field
        },
        steps: Some(rapier::d3::race_steps),
        // Here the leaders differ from scene to scene.
        leaders: None,
        ..COMMON
    }
};

fn and<T>(mut list: Vec<T>, last: T) -> Vec<T> {
    list.push(last);
    list
}

/// The heading for our own trees in another face.
pub const TWIN: &str = "the other face";

/// Our own trees in the face `C`, as the only peers of those in `B`. Boxes are converted before the clock starts.
pub const fn twin<B: Stepped, C: Stepped>() -> Field<B> {
    Field {
        pairs: || {
            vec![pairs::refreshing(TWIN, Role::Peer, false).given(|boxes: &Vec<B>| convert::<B, C>(boxes))]
        },
        parallel_pairs: || {
            vec![pairs::refreshing(TWIN, Role::Peer, true).given(|boxes: &Vec<B>| convert::<B, C>(boxes))]
        },
        builds: || {
            vec![building::<Linear<C>, C>(Role::Peer).named(TWIN).given(|boxes: &Vec<B>| convert(boxes))]
        },
        edits: || vec![editing::<Edited<C>, C>(Role::Peer).named(TWIN).given(Pass::convert)],
        windows: |boxes| {
            let entrant = twin_entrant::<B, C, C>(boxes).remove(0);
            let convert =
                |quiz: &Quiz<B>| Quiz { questions: convert(&quiz.questions), boxes: quiz.boxes.clone() };
            vec![Box::new(move |style| entrant(style).given(convert))]
        },
        rays: twin_entrant::<B, C, Cast>,
        nearest: twin_entrant::<B, C, Near>,
        nearest_points: twin_entrant::<B, C, Near>,
        steps: Some(steps::race_twins::<B, C>),
        leaders: None,
        bytes: |boxes| {
            vec![(
                TWIN,
                quadrille_lab::face::LinearTree::stats(&Linear::<C>::build(&convert(boxes)).tree).bytes,
            )]
        },
    }
}

fn twin_entrant<B: Face, C: Face, Q: Question>(boxes: &[B]) -> Vec<Entrant<Q>>
where
    Linear<C>: Answers<Q>,
{
    let entrant = peer::<Linear<C>, C, Q>(&convert(boxes));
    vec![Box::new(move |style| entrant(style).named(TWIN))]
}

fn convert<B: Face, C: Face>(boxes: &[B]) -> Vec<C> {
    boxes.iter().map(|aabb| C::from_row(aabb.row())).collect()
}
