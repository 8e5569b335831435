//! Holds `Path` to a search of every input on the real motor.

use std::collections::VecDeque;

use bevy_ecs::entity::Entity;
use glam::{DVec2, IVec2, Vec2};
use rustc_hash::FxHashSet;
use sidle_format::{Map, Motor, Outline, Stream, TagSet, Tile, cell_of};

use super::broad_phase::BroadPhase;
use super::figures::Figure;
use super::solids::{Convoy, Solid, Solids};
use super::step::Mover;
use crate::model::{ActorId, Body, BoxShape, Footing, Intent, Momentum, Part, Physique};
use crate::world::exceptions::Exceptions;
use crate::world::side_view::geometry::Rect;
use crate::world::side_view::tiles::{Descent, Tiles};
use crate::world::side_view::{Build, Quarry, SideView, Stance};

fn pick<T: Copy>(stream: &mut Stream, choices: &[T]) -> T {
    choices[stream.below(choices.len())]
}

/// Slabs, pillars, platforms and ladders, strewn at random.
fn terrain(stream: &mut Stream) -> Map {
    const SIZE: IVec2 = IVec2::new(18, 12);
    let kinds = vec![
        Tile::FLOOR,
        Tile::WALL,
        Tile { one_way: true, ..Tile::WALL },
        Tile { ladder: true, ..Tile::FLOOR },
    ];
    let mut map =
        Map::new(SIZE.x as usize, kinds, vec![0; SIZE.element_product() as usize], false).unwrap();
    for _ in 0..pick(stream, &[8, 12, 18]) {
        let first = map.cell(stream.below(map.cells().len()));
        let (kind, way) = pick(
            stream,
            &[(1, IVec2::X), (1, IVec2::X), (1, IVec2::Y), (2, IVec2::X), (3, IVec2::Y)],
        );
        for along in 0..1 + stream.below(6) as i32 {
            map.set_kind(map.index(first + way * along).unwrap_or(usize::MAX), kind);
        }
    }
    map
}

/// The cells in which any run of inputs leaves a box standing or hanging. States that are much alike are tried once.
fn search_every_input(map: &Map, build: &Build, start: IVec2) -> FxHashSet<IVec2> {
    let Build { size, gravity, max_fall, jump, climb, speed, ladders, blocked_by, .. } = *build;
    let shape = BoxShape { size, max_fall, jump, ladders, one_way: false };
    let physique = Physique::of_box(size.x, gravity, climb);
    let (exceptions, mut broad_phase, mut convoy) =
        (Exceptions::default(), BroadPhase::default(), Convoy::default());
    broad_phase.sort([(TagSet::ENEMY, blocked_by)].into_iter());
    let mut step = |at: DVec2, momentum: Momentum, velocity: Vec2| {
        let figure = Figure {
            part: Part::head(Entity::PLACEHOLDER),
            id: ActorId(0),
            outline: Outline::Box(size),
            from: at,
            to: at,
            tags: TagSet::ENEMY,
            blocked_by,
            partners: TagSet::NONE,
            one_way: false,
            is_driven: false,
        };
        let all = &mut [Solid::new(figure, at)];
        let mut mover = Mover {
            body: Body { physique, momentum },
            shape,
            intent: Intent::Velocity(velocity),
            is_knocked: false,
        };
        let mut solids = Solids {
            map,
            exceptions: &exceptions,
            all,
            broad_phase: &mut broad_phase,
            convoy: &mut convoy,
        };
        mover.step(&mut solids, 0, build.seconds());
        (DVec2::new(all[0].rect.middle().x, all[0].rect.max.y - 0.5), mover.body.momentum)
    };
    let standing = Momentum { footing: Footing::Ground, ..Momentum::default() };
    let (mut open, mut seen, mut places) = (
        VecDeque::from([(start.as_dvec2(), standing)]),
        FxHashSet::default(),
        FxHashSet::default(),
    );
    while let Some((at, momentum)) = open.pop_front() {
        let is_held = momentum.footing != Footing::Air;
        let (cell, rect) = (cell_of(at.as_vec2()), Rect::of_box(at, size));
        let is_over_ground =
            Tiles::new(map, blocked_by).holds_up(cell.x, cell.y + 1, Descent::Resting, 0.0);
        let is_level = (rect.max.y - 0.5 - f64::from(cell.y)).abs() < build.step();
        if (momentum.footing == Footing::Ground && is_over_ground)
            || (momentum.footing == Footing::Ladder
                && is_level
                && map.tile(cell).is_some_and(|it| it.ladder))
        {
            places.insert(cell);
        }
        let jumps = [1.0, 0.85, 0.7, 0.5].into_iter().filter(|_| is_held && jump > 0.0);
        for share in jumps.map(Some).chain([None]) {
            let mut momentum = momentum;
            share.inspect(|share| momentum.launch(Motor::Platform, share * jump));
            for way in (-1..=1).flat_map(|x| (-1..=1).map(move |y| IVec2::new(x, y))) {
                let (at, momentum) = step(at, momentum, way.as_vec2() * speed);
                let fall =
                    if momentum.footing == Footing::Air { momentum.velocity.y * 2.0 } else { 0.0 };
                if seen.insert((
                    (at * 10.0).round().as_ivec2(),
                    fall as i32,
                    momentum.footing as u8,
                )) {
                    open.push_back((at, momentum));
                }
            }
        }
    }
    places
}

#[test]
fn box_paths_find_nearly_every_place_that_some_inputs_lead_to() {
    let levels = std::env::var("SIDLE_LEVELS").ok().and_then(|it| it.parse().ok()).unwrap_or(12);
    let (mut reached, mut found) = (0, 0);
    for seed in 0..levels {
        let mut stream = Stream::new(5, "reach", seed);
        let map = terrain(&mut stream);
        let build = Build {
            size: Vec2::new(
                pick(&mut stream, &[0.8, 0.8, 0.4, 1.0, 1.6]),
                pick(&mut stream, &[0.9, 0.9, 0.5, 1.0, 1.8]),
            ),
            gravity: 40.0,
            max_fall: 25.0,
            jump: pick(&mut stream, &[0.0, 11.0, 14.0, 17.0]),
            climb: pick(&mut stream, &[0.0, 0.0, 1.0]),
            speed: pick(&mut stream, &[4.0, 6.0, 9.0]),
            ladders: pick(&mut stream, &[true, true, false]),
            blocked_by: TagSet::WALL,
            tick_rate: pick(&mut stream, &[25, 30, 50]),
        };
        let tiles = Tiles::new(&map, TagSet::WALL);
        let can_stand = |cell: &IVec2| {
            let rect = Rect::of_box(cell.as_dvec2(), build.size);
            tiles.fits(rect) && tiles.supports(rect, Descent::Resting)
        };
        let starts: Vec<_> =
            (0..map.cells().len()).map(|index| map.cell(index)).filter(can_stand).collect();
        let start = pick(&mut stream, &starts);
        let me = Stance {
            at: start.as_dvec2(),
            speed: 0.0,
            footing: Footing::Ground,
            pace: build.speed,
            onward: 1.0,
        };
        let side_view = SideView::default();
        for place in search_every_input(&map, &build, start) {
            let quarry = Quarry { at: place.as_dvec2(), falls: false };
            let is_found = side_view.planners(&map).navigator(&build).can_reach(me, quarry, None);
            if !is_found {
                println!("seed {seed}: no way from {start} to {place}");
            }
            (reached, found) = (reached + 1, found + u32::from(is_found));
        }
    }
    println!("`Path` finds {found} of {reached} places");
    assert!(reached > 10 * levels && f64::from(found) >= 0.98 * f64::from(reached));
}
