//! What holds for any mix of bodies on any map.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const SIDE: usize = 12;

fn config() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

fn vector(length: impl Strategy<Value = f32>) -> impl Strategy<Value = Vec2> {
    (length, -1f32..1.0, -1f32..1.0).prop_map(|(length, x, y)| vec2(x, y) * length)
}

fn any_body(power: impl Strategy<Value = f32>) -> impl Strategy<Value = Disc> {
    let radius = prop_oneof![Just(0.001), Just(0.5), 0.05f32..1.5];
    let mass = prop_oneof![Just(1.0), 0.001f32..1000.0];
    let bounce = prop_oneof![Just(0.0), 0f32..=1.0];
    (0..SIDE * SIDE, radius, mass, bounce, vector(power), 0..5).prop_map(
        |(cell, radius, mass, bounce, Vec2 { x, y }, kind)| {
            let at = ((cell % SIDE) as f32, (cell / SIDE) as f32);
            let disc = match kind {
                0 => upright(at.0, at.1),
                1 => upright(at.0, at.1).walking(x, y),
                2 => upright(at.0, at.1).forced(x, y),
                3 => ball(at.0, at.1).rolling(x, y),
                _ => ball(at.0, at.1).forced(x, y),
            };
            disc.sized(radius).weighing(mass).bouncy(bounce)
        },
    )
}

/// Bodies clear of the walls, on a map that a wall cuts in two.
fn any_scene() -> impl Strategy<Value = (String, Vec<Disc>)> {
    let glyph = prop_oneof![12 => Just('.'), 1 => Just('#'), 1 => Just('2')];
    let power = prop_oneof![12 => 0f32..10.0, 3 => 0f32..300.0, 1 => Just(9e9)];
    let bodies = prop::collection::vec(any_body(power), 1..40);
    (prop::collection::vec(glyph, SIDE * SIDE), bodies).prop_map(|(mut glyphs, mut discs)| {
        glyphs.iter_mut().skip(SIDE / 2).step_by(SIDE).for_each(|glyph| *glyph = '#');
        let picture = glyphs.chunks(SIDE).map(String::from_iter).collect::<Vec<_>>().join("\n");
        let empty = Scene::drawn(&picture, []);
        discs.retain(|disc| empty.depth_in_walls(disc) == 0.0);
        (picture, discs)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..config() })]

    #[test]
    fn no_body_enters_or_crosses_a_wall((picture, discs) in any_scene()) {
        let mut scene = Scene::drawn(&picture, discs.clone());
        let is_west = |disc: &Disc| disc.at.x < (SIDE / 2) as f32;
        for _ in 0..20 {
            scene.run(1);
            for (disc, start) in scene.discs.iter().zip(&discs) {
                prop_assert!(disc.at.is_finite() && disc.momentum.velocity.is_finite());
                prop_assert!(scene.depth_in_walls(disc) < disc.physique.radius.min(0.004) / 2.0, "{disc:?}");
                prop_assert_eq!(is_west(disc), is_west(start));
            }
        }
    }

    #[test]
    fn a_used_solver_gives_the_same_bits_as_a_new_one((picture, discs) in any_scene()) {
        let discs = discs.into_iter().map(|disc| disc.watching(TagSet::ALL));
        let [mut used, mut new] = [(); 2].map(|()| Scene::drawn(&picture, discs.clone()));
        for _ in 0..4 {
            new.solver = DiscSolver::default();
            prop_assert_eq!(used.story(1), new.story(1));
        }
    }

    #[test]
    fn the_plainest_vectors_give_the_same_bits_as_the_best((picture, discs) in any_scene()) {
        let discs = discs.into_iter().map(|disc| disc.watching(TagSet::ALL));
        let [mut plain, mut best] = [(); 2].map(|()| Scene::drawn(&picture, discs.clone()));
        plain.solver.level = Some(Level::baseline());
        prop_assert_eq!(plain.story(4), best.story(4));
    }

    #[test]
    fn meetings_are_those_that_trying_every_pair_finds(
        discs in prop::collection::vec(
            (vector(Just(12.0)), 0..3, vector(0f32..3.0), prop_oneof![9 => 0.001f32..1.0, 1 => 1f32..64.0], 0..3usize, 0..8u64),
            0..200,
        ),
    ) {
        let mut scene = Scene::open(discs.iter().map(|&(at, cluster, way, radius, tag, partners)| {
            let at = at + Vec2::splat([0.0, 1024.0, -4000.0][cluster as usize]);
            let disc = upright(at.x, at.y).carried(way.x, way.y).sized(radius);
            Disc { tags: TagSet::bit(tag), blocked_by: TagSet::NONE, ..disc.watching(TagSet(partners)) }
        }));
        let before = scene.discs.clone();
        scene.run(1);
        let mut expected = 0;
        for (b, other) in before.iter().enumerate() {
            for (a, one) in before[..b].iter().enumerate().filter(|(_, one)| one.watches(other)) {
                let apart = other.at - one.at;
                let miss = super::super::crossings::closest_approach(apart, apart + discs[b].2 - discs[a].2);
                let gap = miss - one.physique.radius - other.physique.radius;
                let reported = scene.meetings.contains(&DiscContact::Discs(a as u32, b as u32));
                prop_assert!(reported == (gap < 0.0) || gap.abs() < 0.002, "{a} and {b}, {gap} apart");
                expected += usize::from(reported);
            }
        }
        prop_assert_eq!(scene.meetings.len(), expected);
    }
}
