//! Shared, windowed fields must answer as a plain search of the whole map does, whatever was asked before.

use glam::IVec2;
use sidle_format::{Compass, Map, Mobility, Stream, TagSet, Tile};

use super::Paths;
use super::cache::BUDGET_BYTES;
use super::cost::cost;

const WALKER: Mobility = Mobility::blocked_by(TagSet::WALL);

/// Relaxes every step of the map until nothing improves.
fn distances(map: &Map, mobility: Mobility, goal: IVec2) -> Vec<Option<u32>> {
    let mut distances: Vec<_> =
        (0..map.cells().len()).map(|index| (map.cell(index) == goal).then_some(0)).collect();
    loop {
        let before = distances.clone();
        for index in 0..distances.len() {
            let through = mobility
                .directions()
                .filter_map(|way| by_way_of(map, mobility, &distances, map.cell(index), way));
            distances[index] = through.chain(distances[index]).min();
        }
        if distances == before {
            return distances;
        }
    }
}

fn by_way_of(
    map: &Map,
    mobility: Mobility,
    distances: &[Option<u32>],
    from: IVec2,
    way: Compass,
) -> Option<u32> {
    Some(distances[map.index(mobility.step(map, from, way)?)?]? + cost(way))
}

#[test]
fn first_steps_are_those_of_a_plain_search() {
    let (mut with_a_way, mut without) = (0, 0);
    for seed in 0..60 {
        let mut random = Stream::new(seed, "maze", 1);
        let (width, height, walls) = (1 + random.below(40), 1 + random.below(30), random.below(40));
        let kinds = vec![Tile::FLOOR, Tile::WALL, Tile { height: 1.0, ..Tile::FLOOR }];
        let cells = (0..width * height).map(|_| {
            if random.below(100) < walls { 1 + u16::from(random.below(3) == 0) } else { 0 }
        });
        let map = Map::new(width, kinds, cells.collect(), seed % 3 == 0).unwrap();
        let (mobility, paths) = (Mobility { diagonal: seed % 2 == 0, ..WALKER }, Paths::default());
        for _ in 0..3 {
            let goal = map.cell(random.below(width * height));
            let expected = distances(&map, mobility, goal);
            // Near ones first, so that windows must widen.
            let mut askers: Vec<_> = (0..width * height)
                .map(|index| map.cell(index))
                .filter(|&cell| cell != goal)
                .collect();
            askers.sort_by_key(|cell| cell.manhattan_distance(goal) / 3);
            for from in askers {
                let best = expected[map.index(from).unwrap()];
                let steps: Vec<_> = mobility
                    .directions()
                    .filter(|&way| {
                        best.is_some() && by_way_of(&map, mobility, &expected, from, way) == best
                    })
                    .collect();
                assert_eq!(
                    paths.pathfinder(&map).first_steps(mobility, from, goal).collect::<Vec<_>>(),
                    steps,
                    "seed {seed}, {from} to {goal}"
                );
                assert_eq!(paths.pathfinder(&map).can_reach(mobility, from, goal), best.is_some());
                *if best.is_some() { &mut with_a_way } else { &mut without } += 1;
            }
        }
    }
    assert!(with_a_way > 5000 && without > 500, "{with_a_way} {without}");
}

#[test]
fn a_walled_off_target_costs_no_field_once_one_search_has_failed() {
    let map =
        Map::new(9, vec![Tile::FLOOR, Tile::WALL], vec![0, 1, 0, 0, 0, 0, 0, 0, 0], false).unwrap();
    let (mobility, paths) = (WALKER, Paths::default());
    assert!((2..9).all(|x| !paths.pathfinder(&map).can_reach(
        mobility,
        IVec2::ZERO,
        IVec2::new(x, 0)
    )));
    assert_eq!(paths.0.into_inner().unwrap().all.len(), 1);
}

#[test]
fn many_far_targets_stay_within_the_budget() {
    let map = Map::new(1024, vec![Tile::FLOOR], vec![0; 1 << 20], false).unwrap();
    let (mobility, paths) = (Mobility { diagonal: true, ..WALKER }, Paths::default());
    for x in 0..70 {
        assert_eq!(
            paths
                .pathfinder(&map)
                .first_steps(mobility, IVec2::new(x, 0), IVec2::new(x, 520))
                .collect::<Vec<_>>(),
            [Compass::South]
        );
    }
    let fields = paths.0.into_inner().unwrap();
    let held: usize = fields.all.iter().map(super::FlowField::bytes).sum();
    assert_eq!(held, fields.bytes);
    assert!(fields.all.len() < 70 && held < BUDGET_BYTES + (6 << 20), "{held}");
}
