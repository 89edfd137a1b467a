//! Steps and queries cost what the filters let through.

use quadrille_scenes::{Rng, Scene, oracle};

use super::common::*;
use super::face::{Aabb, BroadPhase, Changes, Filter, Handle, Nearest, Proxy, Side};

#[test]
fn a_crowd_that_ignores_itself_costs_in_proportion_to_its_size() {
    const COUNT: usize = 6000;
    for (kind, crowd) in CROWDS.into_iter().enumerate() {
        let (mut broad, mut changes) = (BroadPhase::new(), Changes::new());
        let members = Vec::from_iter((0..COUNT).map(crowd));
        let insert = |&(aabb, filter)| broad.insert(Proxy::moving(aabb).with_filter(filter), ()).unwrap();
        let handles: Vec<Handle> = members.iter().map(insert).collect();
        let meets =
            |a: usize, b: usize| may_pair(members[a].1, members[b].1) && members[a].0.overlaps(&members[b].0);
        let expected = (0..COUNT).map(|a| (0..a).filter(|&b| meets(a, b)).count()).sum::<usize>();
        for (frame, stride) in [1, 1, 2, 50, 1].into_iter().enumerate() {
            // They all still overlap as they did.
            let shift = xy(0.0, [0.0, 0.125][frame % 2]);
            let moves = handles
                .iter()
                .zip(&members)
                .step_by(stride)
                .map(|(&at, member)| (at, member.0.translated(shift)));
            broad
                .update_many(&Vec::from_iter(moves))
                .and(broad.step(&mut changes))
                .and(broad.validate())
                .unwrap();
            assert_eq!(broad.pair_count(), expected, "crowd {kind}");
            let work = changes.work();
            assert!(work.box_tests < 64 * (COUNT + expected) as u64, "crowd {kind}, frame {frame}: {work:?}");
        }
    }
}

#[test]
fn a_rare_layer_is_found_in_a_few_visits_wherever_it_has_been() {
    let (boxes, mut rng, mut broad) = (scene(Scene::Balls, 30_000), Rng::new(1), BroadPhase::new());
    for &aabb in &boxes {
        broad.insert(Proxy::moving(aabb).with_filter(Filter::new(1, rng.next_u64())), ()).unwrap();
    }
    let players =
        [(); 4].map(|()| broad.insert(Proxy::moving(boxes[0]).with_filter(Filter::new(2, 1)), ()).unwrap());
    for (&player, &aabb) in players.iter().cycle().zip(&boxes[..3000]) {
        broad.update(player, aabb).unwrap();
    }
    let mut visits = 0;
    let hit = broad.among(Side::Both, 2).traced(|_| visits += 1).closest(Nearest::new(boxes[9].min, 1));
    assert!(hit.is_some_and(|hit| players.contains(&hit.id)) && visits < 4 * 5, "{visits}");
    broad.validate().unwrap();
}

#[test]
fn fast_bullets_meet_their_targets_however_far_they_have_strayed() {
    let (mut broad, mut changes, mut rng) = (BroadPhase::new(), Changes::new(), Rng::new(1));
    let mut things = Vec::from_iter((0..1500).map(|number| {
        let aabb =
            Aabb::from_point(xy(rng.range(0.0, 60.0).into(), rng.range(0.0, 60.0).into())).expanded(0.5);
        let filter = if number < 100 { Filter::new(1, 2) } else { Filter::new(2, 1) };
        (broad.insert(Proxy::moving(aabb).with_filter(filter), ()).unwrap(), aabb)
    }));
    let velocities = Vec::from_iter(things.iter().map(|_| rng.vector(1.5)));
    for frame in 0..60 {
        for ((_, aabb), velocity) in things.iter_mut().zip(&velocities) {
            let [x, y] = velocity.map(|speed| if frame / 20 == 1 { -speed } else { speed });
            *aabb = aabb.translated(xy(x.into(), y.into()));
        }
        if frame % 5 == 4 {
            things.iter().for_each(|&(handle, aabb)| broad.update(handle, aabb).unwrap());
        } else {
            broad.update_many(&things).unwrap();
        }
        broad.step(&mut changes).unwrap();
        let boxes = Vec::from_iter(things.iter().map(|&(_, aabb)| aabb));
        let expected = oracle::pairs(rows(&boxes)).into_iter().filter(|&[a, b]| a < 100 && b >= 100);
        let found =
            std::collections::BTreeSet::from_iter(broad.pairs().map(|pair| [pair.a.index(), pair.b.index()]));
        assert!(!found.is_empty() && expected.eq(found), "frame {frame}");
    }
    broad.validate().unwrap();
}
