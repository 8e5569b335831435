//! What the solver reports.

use super::*;
use crate::model::Among;

fn ghost(disc: Disc) -> Disc {
    Disc { blocked_by: TagSet::WALL, ..disc }
}

#[test]
fn a_fast_body_reports_the_food_that_it_crosses_and_no_other() {
    let mut scene = Scene::new(floor(30, 3), [ball(0.0, 1.0).walking(1000.0, 0.0).watching(FOOD)])
        .with_cell_actor(FOOD, 7, 1)
        .with_cell_actor(FOOD, 9, 0)
        .with_cell_actor(TagSet::PLAYER, 9, 2);
    assert_eq!(scene.run(1).meetings, [DiscContact::Occupants(0, IVec2::new(7, 1), Among::All)]);
}

#[test]
fn resting_contact_is_reported_on_every_tick() {
    let walker = upright(0.0, 0.0).walking(5.0, 0.0).watching(SOLIDS);
    let cell = IVec2::new(2, 0);
    for (mut scene, meeting) in [
        (Scene::drawn("..#", [walker]), DiscContact::Tile(0, cell)),
        (
            Scene::drawn("...", [walker]).with_cell_actor(TagSet::PLAYER, 2, 0),
            DiscContact::Occupants(0, cell, Among::Blockers(walker.blocked_by)),
        ),
        (
            Scene::drawn("...", [walker, upright(2.0, 0.0).carried(0.0, 0.0)]),
            DiscContact::Discs(0, 1),
        ),
    ] {
        assert_eq!(scene.run(1).meetings, []);
        scene.run(30);
        for drive in [walker.drive, DiscDrive::Stand, DiscDrive::Stand] {
            scene.discs[0].drive = drive;
            scene.run(1).meetings.dedup();
            assert_eq!(scene.meetings, [meeting]);
        }
    }
}

#[test]
fn discs_that_cross_within_a_tick_meet() {
    let (east, south) =
        (ghost(upright(-5.0, 0.0)).watching(TagSet::ENEMY), ghost(upright(0.0, -5.0)));
    for pair in [
        [east.walking(500.0, 0.0), south.walking(0.0, 500.0)],
        [east.carried(10.0, 0.0), south.carried(0.0, 10.0)],
    ] {
        assert_eq!(Scene::open(pair).run(1).meetings, [DiscContact::Discs(0, 1)]);
    }
    let late = [east.walking(500.0, 0.0), south.walking(0.0, 250.0)];
    assert_eq!(Scene::open(late).run(1).meetings, []);
}

#[test]
fn a_fast_body_meets_those_along_its_way_after_a_wall_turns_it() {
    let runner = ghost(upright(0.0, 2.0)).walking(500.0, -500.0).watching(TagSet::ENEMY);
    let mut scene = Scene::new(floor(12, 3), [runner, ghost(upright(3.0, 0.0))]);
    assert_eq!(scene.run(1).meetings, [DiscContact::Discs(0, 1)]);
}

#[test]
fn nothing_is_reported_unasked_or_across_heights() {
    let walker = ghost(upright(0.0, 0.0)).walking(100.0, 0.0);
    for walker in [walker, Disc { height: 3.0, ..walker.watching(TagSet::ENEMY | FOOD) }] {
        let mut scene =
            Scene::drawn("..#", [walker, ghost(upright(1.0, 0.0))]).with_cell_actor(FOOD, 1, 0);
        assert_eq!(scene.run(1).meetings, []);
    }
}
