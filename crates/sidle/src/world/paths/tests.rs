//! Every kind of field must answer as a plain search of the whole map does, whatever was asked or changed before.

use std::collections::VecDeque;

use glam::{IVec2, Vec2};
use sidle_format::{Compass, Map, Mobility, Number, Stream, TagSet, Tile, cell_of};

use super::cache::BUDGET_BYTES;
use super::connectivity::{Connectivity, cells_near};
use super::cost::time;
use super::flow_field::{FlowField, Lookup};
use super::goal::{Goal, gap_from_square};
use super::obstructions::Obstructions;
use super::straight::{Band, Verdict};
use super::{Paths, straight};

const WALKER: Mobility = Mobility::blocked_by(TagSet::WALL);

/// The time from each cell to the nearest end.
struct PlainSearch<'a> {
    map: &'a Map,
    mobility: Mobility,
    times: Vec<Option<u32>>,
}

impl<'a> PlainSearch<'a> {
    /// Relaxes steps until nothing improves.
    fn new(map: &'a Map, mobility: Mobility, is_end: impl Fn(IVec2) -> bool) -> Self {
        let times = cells(map).map(|it| (is_end(it) && mobility.admits(map, it)).then_some(0));
        let mut search = Self { map, mobility, times: times.collect() };
        let mut queue = VecDeque::from_iter(cells(map));
        while let Some(cell) = queue.pop_front() {
            let (Some(index), Some(best)) = (map.index(cell), search.best(cell)) else { continue };
            if mobility.admits(map, cell) && search.times[index].is_none_or(|time| best < time) {
                search.times[index] = Some(best);
                queue.extend(mobility.directions().map(|way| mobility.neighbour(map, cell, way)));
            }
        }
        search
    }

    fn by(&self, from: IVec2, way: Compass) -> Option<u32> {
        let next = self.mobility.step(self.map, from, way)?;
        Some(self.times[self.map.index(next)?]? + time(self.map, from, way))
    }

    fn best(&self, from: IVec2) -> Option<u32> {
        self.mobility.directions().filter_map(|way| self.by(from, way)).min()
    }

    fn steps(&self, from: IVec2) -> Option<Vec<Compass>> {
        if self.times[self.map.index(from)?] == Some(0) {
            return Some(Vec::new());
        }
        let best = Some(self.best(from)?);
        Some(self.mobility.directions().filter(|&way| self.by(from, way) == best).collect())
    }
}

fn cells(map: &Map) -> impl Iterator<Item = IVec2> {
    (0..map.cells().len()).map(|index| map.cell(index))
}

fn any_cell(map: &Map, random: &mut Stream) -> IVec2 {
    map.cell(random.below(map.cells().len()))
}

/// Some have rises, some have slow and fast tiles, and some wrap.
fn random_map(random: &mut Stream) -> (Map, Mobility) {
    let (width, height, walls) = (1 + random.below(70), 1 + random.below(50), random.below(40));
    let mut kinds = vec![Tile::FLOOR, Tile::WALL, Tile::WALL];
    if random.below(3) == 0 {
        kinds.push(Tile { height: 1.0, ..Tile::FLOOR });
    }
    if random.below(3) == 0 {
        let speeds = [[0.3, 2.0], [0.5, 0.25]][random.below(2)]
            .map(|speed| Number::from_f64(speed).unwrap());
        kinds.extend(speeds.map(|speed| Tile { speed, ..Tile::FLOOR }));
    }
    let size = if random.below(5) == 0 { 2 } else { 1 };
    let mobility = Mobility { diagonal: random.below(2) == 0, size, ..WALKER };
    let wraps = random.below(4) == 0;
    let mut kind = |_| match random.below(100 * usize::from(size * size)) < walls {
        true => 1 + random.below(kinds.len() - 1) as u16,
        false => 0,
    };
    let cells = (0..width * height).map(&mut kind).collect();
    (Map::new(width, kinds, cells, wraps).unwrap(), mobility)
}

/// To the nearest cells that the actor can reach and come back from.
fn approach(map: &Map, mobility: Mobility, from: IVec2, goal: IVec2) -> Vec<Compass> {
    let back = PlainSearch::new(map, mobility, |cell| cell == from);
    let mut reached: Vec<_> = cells(map).map(|cell| cell == from).collect();
    mobility.flood_fill(map, [from], |cell, way, to| {
        mobility.step(map, map.cell(cell), way).is_some()
            && !std::mem::replace(&mut reached[to], true)
    });
    let is_safe =
        |&cell: &IVec2| map.index(cell).is_some_and(|it| reached[it] && back.times[it].is_some());
    let shifts = || (0..9).map(|it| IVec2::new(it % 3 - 1, it / 3 - 1) * i32::from(map.wraps()));
    let distance = |cell| {
        let gap = |shift| gap_from_square(mobility, cell, goal + shift * map.size());
        shifts().map(|shift| gap(shift).length_squared()).min()
    };
    let least = cells(map).filter(is_safe).filter_map(distance).min();
    let search = PlainSearch::new(map, mobility, |cell| is_safe(&cell) && distance(cell) == least);
    search.steps(from).unwrap()
}

#[test]
fn first_steps_are_those_of_a_plain_search() {
    let (mut with_a_way, mut without, mut repaired) = (0, 0, 0);
    for seed in 0..60 {
        let mut random = Stream::new(seed, "maze", 1);
        let (mut map, mobility) = random_map(&mut random);
        let mut paths = Paths::default();
        let (goal, mut tick) = (any_cell(&map, &mut random), 0);
        for _ in 0..8 {
            let covers = |cell| gap_from_square(mobility, cell, goal) == IVec2::ZERO;
            let expected = PlainSearch::new(&map, mobility, covers);
            let mut askers: Vec<_> = (0..200).map(|_| any_cell(&map, &mut random)).collect();
            // Few leave a field partly grown. With near ones first, windows must widen.
            askers.truncate([2, 10, 200][seed as usize % 3]);
            if seed % 5 == 0 {
                askers.sort_by_key(|cell| cell.manhattan_distance(goal));
            }
            // All that a field still knows after a change is put to the test.
            let fields = &super::unlocked(&mut paths.fields).all;
            let field = fields.iter().find(|it| it.goal == Goal::covering(mobility, goal));
            let known =
                cells(&map).filter(|&it| field.is_some_and(|field| field.ways(it).is_some()));
            let known: Vec<_> = known.collect();
            repaired += usize::from(!known.is_empty());
            let mut approaches = 0;
            for from in known.into_iter().chain(askers).filter(|&from| !covers(from)) {
                // One asker a tick is a lone traveller.
                tick += u32::from(seed % 4 != 0);
                paths.begin_tick(tick);
                let mut pathfinder = paths.pathfinder(&map);
                let mut steps = expected.steps(from);
                assert_eq!(pathfinder.can_reach(mobility, from, goal), steps.is_some(), "{seed}");
                with_a_way += usize::from(steps.is_some());
                if steps.is_none() && mobility.admits(&map, from) && approaches < 1 {
                    (approaches, without) = (approaches + 1, without + 1);
                    steps = Some(approach(&map, mobility, from, goal));
                }
                let found = Vec::from_iter(pathfinder.first_steps(mobility, from, goal));
                if let Some(steps) = steps {
                    assert_eq!(found, steps, "seed {seed}, {from} to {goal}");
                }
            }
            let index = random.below(map.cells().len());
            let kinds = [usize::from(map.cells()[index]), random.below(map.kinds().len())];
            map.set_kind(index, kinds[1] as u16);
            paths.tile_changed(&map, map.cell(index), kinds.map(|kind| map.kinds()[kind]));
        }
    }
    assert!(
        with_a_way > 5000 && without > 40 && repaired > 120,
        "{with_a_way} {without} {repaired}"
    );
}

#[test]
fn a_trimmed_field_knows_whole_paths_and_finds_the_rest_again() {
    let mut shrunk = 0;
    for seed in 0..20 {
        let mut random = Stream::new(seed, "trim", 1);
        let (map, mobility) = random_map(&mut random);
        let mobility = Mobility { diagonal: true, size: 1, ..mobility };
        let (end, from) = (any_cell(&map, &mut random), any_cell(&map, &mut random));
        if !mobility.admits(&map, end) || !mobility.admits(&map, from) {
            continue;
        }
        let expected = PlainSearch::new(&map, mobility, |cell| cell == end);
        let mut connectivity = Connectivity::new(&map, mobility);
        let mut field = FlowField::new(Goal::covering(mobility, end), [end].into_iter().collect());
        field.grow_to(&map, &mut connectivity, from);
        let before = field.bytes();
        field.trim(&map, &mut connectivity, from);
        shrunk += usize::from(field.bytes() < before);
        assert_eq!(field.ways(from).map(Vec::from_iter), expected.steps(from));
        for cell in cells(&map) {
            for way in field.ways(cell).unwrap_or_default() {
                assert!(field.ways(mobility.neighbour(&map, cell, way)).is_some());
            }
        }
        for cell in cells(&map).filter(|&cell| mobility.admits(&map, cell)) {
            if let Lookup::NotYet = field.known(cell) {
                field.grow_to(&map, &mut connectivity, cell);
            }
            assert_eq!(field.ways(cell).map(Vec::from_iter), expected.steps(cell), "seed {seed}");
        }
    }
    assert!(shrunk > 3, "{shrunk}");
}

#[test]
fn a_scan_of_a_line_never_contradicts_a_trace() {
    let mut verdicts = [0; 3];
    for seed in 0..60 {
        let mut random = Stream::new(seed, "lines", 1);
        let (mut map, mobility) = random_map(&mut random);
        let mobility = Mobility { diagonal: true, wraps: false, ..mobility };
        let mut obstructions = Obstructions::new(&map, mobility);
        for _ in 0..3000 {
            // Whole and half cells make lines that run exactly through corners.
            let grain = [1, 2, 1000][random.below(3)];
            let mut part = |side| random.below(side as usize * grain) as f32 / grain as f32 - 0.5;
            let [from, to] = [(); 2].map(|()| Vec2::from(map.size().to_array().map(&mut part)));
            let band = Band::of_disc(&map, from, [0.0, 0.3, 0.5][random.below(3)], to);
            let is_open = straight::trace(&map, mobility, from, band.half_width, to);
            let (kind, is_right) = match band.scan(&map, mobility, &obstructions) {
                Verdict::Plain(_) => {
                    (0, is_open && straight::keeps_pace(&map, from, to, Number::ONE))
                }
                Verdict::Blocked(_) => (1, !is_open),
                Verdict::Unsure => (2, true),
            };
            assert!(is_right, "seed {seed}, {from} to {to}, {}", band.half_width);
            verdicts[kind] += 1;

            let [from, to] = [from, to].map(cell_of);
            let steps = Band::of_disc(&map, from.as_vec2(), 0.5, to.as_vec2());
            if let Verdict::Plain(_) = steps.scan(&map, mobility, &obstructions) {
                assert!(straight::can_step_along(&map, mobility, from, to), "{from} to {to}");
            }
            // The map grows emptier, so that long lines get through.
            let index = random.below(map.cells().len());
            map.set_kind(index, u16::from(random.below(60) == 0));
            for cell in cells_near(&map, mobility, map.cell(index), 0) {
                obstructions.cell_changed(&map, cell);
            }
        }
    }
    assert!(verdicts[0] > 30_000 && verdicts[1] > 30_000, "{verdicts:?}");
}

#[test]
fn a_kept_aim_is_the_one_that_would_be_worked_out() {
    let (mut asked, mut recalled) = (0, 0);
    for seed in 0..80 {
        let mut random = Stream::new(seed, "aims", 1);
        let (mut map, _) = random_map(&mut random);
        let mobility = Mobility { diagonal: true, wraps: false, ..WALKER };
        let radius = [0.1, 0.4, 0.5][seed as usize % 3];
        // The second is told of no askers, and so keeps nothing.
        let mut paths = [(); 2].map(|()| Paths::default());
        let [mut from, mut goal] = [Vec2::ZERO; 2];
        for tick in 0..1500 {
            if tick % 100 == 0 {
                [from, goal] = [(); 2].map(|()| any_cell(&map, &mut random).as_vec2());
            } else if tick % 25 == 0 {
                let index = random.below(map.cells().len());
                let kinds = [usize::from(map.cells()[index]), usize::from(random.below(9) == 0)];
                map.set_kind(index, kinds[1] as u16);
                let tiles = kinds.map(|kind| map.kinds()[kind]);
                paths.iter_mut().for_each(|it| it.tile_changed(&map, map.cell(index), tiles));
            }
            paths.iter_mut().for_each(|paths| paths.begin_tick(tick));
            paths[0].pathfinder(&map).expect(1);
            if let Some(Some(kept)) = paths[0].aims.slot(0).as_deref() {
                let band = |to| Band::of_disc(&map, from, radius, to);
                recalled += usize::from(kept.leeway.allows(from, goal, band));
            }
            let [aim, expected] =
                paths.each_ref().map(|it| it.pathfinder(&map).aim(0, mobility, from, radius, goal));
            assert_eq!(aim, expected, "seed {seed}, tick {tick}, {from} to {goal}");
            asked += 1;
            let mut jolt = || Vec2::new(random.signed(), random.signed()) * 0.08;
            from += (aim.unwrap_or(goal) - from).clamp_length_max(0.04) + jolt();
            goal += jolt() * (seed % 2) as f32;
        }
    }
    assert!(4 * recalled > asked, "{recalled} of {asked}");
}

#[test]
fn the_steps_along_a_line_keep_to_its_nearest_cells() {
    for span in (-20..=20).flat_map(|y| (-20..=20).map(move |x| IVec2::new(x, y))) {
        let (steps, mut cell) = (span.abs().max_element(), IVec2::ZERO);
        for (step, offset) in (1..).zip(straight::steps_along(span)) {
            cell += offset;
            assert_eq!(cell, (span.abs() * 2 * step + steps) / (2 * steps) * span.signum());
        }
        assert_eq!(cell, span);
    }
}

#[test]
fn a_walled_off_target_costs_no_field_once_one_search_has_failed() {
    let map =
        Map::new(9, vec![Tile::FLOOR, Tile::WALL], vec![0, 1, 0, 0, 0, 0, 0, 0, 0], false).unwrap();
    let paths = Paths::default();
    let can_reach = |x| paths.pathfinder(&map).can_reach(WALKER, IVec2::ZERO, IVec2::new(x, 0));
    assert!(!(2..9).any(can_reach));
    assert_eq!(paths.fields.into_inner().unwrap().all.len(), 1);
}

#[test]
fn a_lone_traveller_searches_little_of_a_large_map() {
    let map = Map::new(2048, vec![Tile::FLOOR], vec![0; 1 << 22], false).unwrap();
    for diagonal in [false, true] {
        let (mobility, paths) = (Mobility { diagonal, ..WALKER }, Paths::default());
        let (from, goal) = (IVec2::new(1000, 500), IVec2::new(1000, 1000));
        assert!(paths.pathfinder(&map).first_steps(mobility, from, goal).eq([Compass::South]));
        assert!(paths.fields.into_inner().unwrap().bytes < 1 << 18);
    }
}

#[test]
fn a_big_actor_needs_one_field() {
    let map = Map::new(64, vec![Tile::FLOOR], vec![0; 64 * 64], false).unwrap();
    let (mobility, paths) = (Mobility { size: 4, ..WALKER }, Paths::default());
    let steps = paths.pathfinder(&map).first_steps(mobility, IVec2::ZERO, IVec2::new(50, 2));
    assert!(steps.eq([Compass::East]));
    assert_eq!(paths.fields.into_inner().unwrap().all.len(), 1);
}

#[test]
fn a_chaser_searches_a_narrow_band_for_the_same_steps() {
    for seed in 0..2 {
        let mut random = Stream::new(seed, "chase", 1);
        let cells = (0..400 * 200).map(|_| u16::from(random.below(5) == 0)).collect();
        let map = Map::new(400, vec![Tile::FLOOR, Tile::WALL], cells, false).unwrap();
        let mobility = Mobility { diagonal: true, ..WALKER };
        let with_room = |mut cell: IVec2| loop {
            if mobility.directions().all(|way| mobility.step(&map, cell, way).is_some()) {
                break cell;
            }
            cell.x += 1;
        };
        let [mut chaser, mut target] = [(5, 5), (340, 180)].map(|cell| with_room(cell.into()));
        let (mut paths, mut kept, mut afresh) = (Paths::default(), 0, 0);
        for tick in 0..40 {
            paths.begin_tick(tick);
            let mut fresh = Paths::default();
            let [steps, expected] = [&paths, &fresh]
                .map(|paths| paths.pathfinder(&map).first_steps(mobility, chaser, target));
            assert_eq!(steps, expected, "seed {seed}, tick {tick}");
            let work = |paths: &mut Paths| {
                let fields = super::unlocked(&mut paths.fields);
                assert_eq!(fields.bytes, fields.all.iter().map(FlowField::bytes).sum::<usize>());
                fields.all.iter().find(|field| field.goal.cell == target).unwrap().work()
            };
            (kept, afresh) = (kept + work(&mut paths), afresh + work(&mut fresh));
            // A body strays from the cells of its path.
            let mut any_way = || Compass::ALL[random.below(8)];
            let way = if tick % 4 == 0 { any_way() } else { { steps }.next().unwrap() };
            chaser = mobility.step(&map, chaser, way).unwrap_or(chaser);
            let ways = std::iter::repeat_with(|| Compass::ALL[1 + random.below(4)]).take(20);
            target =
                ways.filter_map(|way| mobility.step(&map, target, way)).next().unwrap_or(target);
        }
        assert!(3 * kept < afresh, "{kept} cells, against {afresh}");
    }
}

#[test]
fn many_crowds_stay_within_the_budget() {
    let map = Map::new(1024, vec![Tile::FLOOR], vec![0; 1 << 20], false).unwrap();
    let (mobility, paths) = (Mobility { diagonal: true, ..WALKER }, Paths::default());
    for x in 0..70 {
        let mut pathfinder = paths.pathfinder(&map);
        for y in [519, 0] {
            let steps = pathfinder.first_steps(mobility, IVec2::new(x, y), IVec2::new(x, 520));
            assert!(steps.eq([Compass::South]));
        }
    }
    let fields = paths.fields.into_inner().unwrap();
    let held: usize = fields.all.iter().map(FlowField::bytes).sum();
    assert_eq!(held, fields.bytes);
    assert!(fields.all.len() < 70 && held < BUDGET_BYTES + (7 << 20), "{held}");
}
