//! One tick of one actor, in words.

use sidle::format::{Access, ActorName, Number, Place, Rule};
use sidle::{ActorView, Compass, Footing, Intent, Note, Obstacle, Pose, Sim, TagSet, Vec2};

use crate::quotes::{Quote, Quotes};
use crate::words::{self, hindrance, point, rounded, tags};

/// One thing that happened. Two with the same `what` are the same thing happening again.
#[derive(Clone, Debug)]
pub(super) struct Remark {
    pub what: String,
    /// What may differ from one time to the next, such as where it led.
    pub detail: String,
    /// The values that a condition read.
    pub readings: Option<String>,
    pub is_motion: bool,
    /// It may go on through every tick, as a timer does, whatever else happens.
    pub can_last: bool,
}

pub(super) fn remark(what: impl Into<String>, detail: impl Into<String>) -> Remark {
    let (what, detail) = (what.into(), detail.into());
    Remark { what, detail, readings: None, is_motion: false, can_last: false }
}

/// What rules can change about an actor.
struct ActorState {
    pose: Pose,
    tail: usize,
    params: Vec<Number>,
    /// No move of its state has a `face`.
    faces_its_steps: bool,
    was_airborne: bool,
}

impl ActorState {
    fn of(actor: ActorView) -> Self {
        let params = actor.params().map(|(_, value)| value).collect();
        let stages = &actor.state().stages;
        let faces_its_steps = stages.iter().all(|stage| stage.movement.face().is_none());
        let was_airborne = actor.body().is_some_and(|body| body.momentum.footing == Footing::Air);
        Self {
            pose: actor.pose(),
            tail: actor.tail().count(),
            params,
            faces_its_steps,
            was_airborne,
        }
    }
}

pub(super) struct RemarkCollector {
    /// `None` once the actor has gone.
    before: Option<ActorState>,
    quotes: Quotes,
    /// Its rules that change params and stay in their state.
    counters: Vec<Place>,
}

impl RemarkCollector {
    /// `verb` says how it comes to be there.
    pub fn start(actor: ActorView, verb: &str) -> (Self, Remark) {
        let (pose, behaviour) = (actor.pose(), actor.behaviour());
        let what = format!(
            "{} {verb} at {}, facing {}",
            actor.name(),
            point(pose.at),
            words::facing(pose.facing)
        );
        let detail = format!(", in state \"{}\" of {}", actor.state().name, behaviour.place);
        let counts = |rule: &&Rule| {
            rule.goto.is_none() && rule.action_effects().writes(Access::PARAMS | Access::SHARED)
        };
        let counters = behaviour.all_rules().filter(counts).map(|it| it.place.clone()).collect();
        let before = Some(ActorState::of(actor));
        (Self { before, quotes: Quotes::default(), counters }, remark(what, detail))
    }

    pub fn remarks(&mut self, actor: Option<ActorView>, sim: &Sim) -> Vec<Remark> {
        let Some(before) = std::mem::replace(&mut self.before, actor.map(ActorState::of)) else {
            return Vec::new();
        };
        let notes = sim.journal().notes();
        let motion = motion(notes, actor, &before, sim);
        let mut remarks = Vec::from_iter(motion.map(|motion| Remark { is_motion: true, ..motion }));
        let touched = other_touches(actor, notes);
        remarks
            .extend(touched.map(|touched| remark(format!("touches {}", tags(touched, sim)), "")));
        let moves = remarks.len();
        let is_one_brood = |a: &Note, b: &Note| matches!((a, b), (Note::Spawned(a), Note::Spawned(b)) if a.stem == b.stem);
        remarks.extend(notes.chunk_by(is_one_brood).filter_map(|run| match &run[0] {
            Note::Spawned(first) => Some(spawns(*first, run.len(), sim)),
            Note::Fired(rule) => {
                let can_last = self.counters.iter().any(|counter| counter.is(rule));
                Some(Remark { can_last, ..self.cite("fires the rule", rule) })
            }
            Note::Refused { rule, state } => Some(
                self.cite(&format!("finds \"{state}\" at its limit, and skips the rule"), rule),
            ),
            Note::ActionLacksTarget => {
                Some(remark("skips an action, since a formula's target is missing", ""))
            }
            Note::Commanded(command) => Some(remark(format!("is given the game's {command}"), "")),
            Note::CommandRefused(state) => {
                Some(remark(format!("finds \"{state}\" at its limit, and stays as it is"), ""))
            }
            Note::Paused => Some(remark("is paused", "")),
            Note::Started(stage) => Some(self.cite("starts the stage", stage)),
            Note::Entered(state) => Some(remark(format!("enters state \"{state}\""), "")),
            Note::SetTile(cell, glyph) => {
                Some(remark("sets the tile", format!(" at {} to {glyph:?}", point(cell.as_vec2()))))
            }
            Note::Teleported { to, .. } => Some(remark("is put", format!(" at {}", point(to.at)))),
            _ => None,
        }));
        match actor {
            Some(actor) if remarks.len() > moves => remarks.extend(changes(actor, &before, notes)),
            Some(_) => {}
            None => remarks.push(remark("is gone", "")),
        }
        remarks
    }

    fn cite(&mut self, verb: &str, place: &Place) -> Remark {
        let (Quote { at, text, .. }, ()) = self.quotes.of(place);
        remark(format!("{verb} at {at}"), format!("  {text}"))
    }
}

/// Of so many that it made one after another.
fn spawns(first: ActorName, count: usize, sim: &Sim) -> Remark {
    let catalog = sim.level().catalog();
    let more = if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
    let what = format!("spawns \"{}\"", catalog.stem(first.stem));
    remark(what, format!(": {}{more}", catalog.actor_name(first)))
}

/// What it touched, but for what is already said to have stopped it.
fn other_touches(actor: Option<ActorView>, notes: &[Note]) -> Option<TagSet> {
    let last = |note: &Note| if let Note::Despawned(tags) = note { Some(*tags) } else { None };
    let touched = actor.map(|actor| actor.touched()).or_else(|| notes.iter().find_map(last))?;
    let blockers = notes.iter().filter_map(|note| match note {
        Note::Stopped(_, Obstacle::Tagged(blockers)) | Note::Pushed(blockers) => Some(*blockers),
        _ => None,
    });
    Some(touched.without(blockers.collect())).filter(|&others| others != TagSet::NONE)
}

/// The direction that a Cell actor stepped in, if it did.
fn taken(notes: &[Note]) -> Option<Compass> {
    if notes.iter().any(|note| matches!(note, Note::WasPushed(_))) {
        return None;
    }
    let stops = notes.iter().filter(|note| matches!(note, Note::Stopped(..))).count();
    notes.iter().find_map(|note| match note {
        Note::Tried(directions) => directions.get(stops).copied(),
        _ => None,
    })
}

/// Where its move ended, if an action then put it elsewhere.
fn before_teleports(notes: &[Note]) -> Option<Pose> {
    notes.iter().find_map(|note| match note {
        Note::Teleported { from, .. } => Some(*from),
        _ => None,
    })
}

fn motion(
    notes: &[Note],
    actor: Option<ActorView>,
    before: &ActorState,
    sim: &Sim,
) -> Option<Remark> {
    let name = |other| match sim.view(other) {
        Some(other) => other.name().to_string(),
        None => "one that has since gone".into(),
    };
    let as_box =
        actor.and_then(|it| it.box_shape().and(it.body())).filter(|it| it.physique.gravity > 0.0);
    let falls = as_box.is_some();
    let mut clauses = Vec::from_iter(notes.iter().filter_map(|note| match note {
        Note::Stopped(way, obstacle) => {
            Some(format!("tries {way:?}, but {}", hindrance(*obstacle, sim)))
        }
        Note::Pushed(load) => Some(format!("pushes {}", tags(*load, sim))),
        Note::GaveWay(other) => Some(format!("gives way to {}", name(*other))),
        Note::WaitedFor(other) => Some(format!("waits, to give way to {}", name(*other))),
        Note::SteeredRound(other) => Some(format!("steers round {}", name(*other))),
        Note::ClearedJam => Some("takes its turn to clear a jam".into()),
        Note::WentRound => Some("goes round what stays in its way".into()),
        Note::WasPushed(way) => Some(format!("is pushed {way:?}")),
        Note::Knocked(way) => Some(format!("is knocked {}", words::facing(*way))),
        Note::NoTarget => Some("stands, since the target of its `Attach` is missing".into()),
        Note::NoDirection => Some("waits, since its heading gives no direction".into()),
        Note::MoveLacksTarget => Some("stands, since a formula's target is missing".into()),
        Note::Drove(Intent::Velocity(velocity)) if falls && velocity.x == 0.0 => None,
        Note::Drove(Intent::Velocity(velocity)) if falls => {
            drive(Intent::Velocity(velocity.with_y(0.0)))
        }
        Note::Drove(intent) => drive(*intent),
        Note::Jumped(speed) => {
            Some(format!("jumps on its way, at a speed of {}", rounded(*speed, 1)))
        }
        _ => None,
    }));
    clauses.extend(taken(notes).map(|way| format!("steps {way:?}")));
    let Some(actor) = actor else {
        return (!clauses.is_empty()).then(|| remark(clauses.join("; "), ""));
    };
    let pose = before_teleports(notes).unwrap_or(actor.pose());
    let facts = actor.facts();
    let is_body = actor.body().is_some();
    let footing = as_box.map(|body| body.momentum.footing);
    let rise = match footing {
        Some(Footing::Air | Footing::Ladder) => before.pose.at.y - pose.at.y,
        Some(Footing::Ground | Footing::Actor) => 0.0,
        None => pose.height - before.pose.height,
    };
    let is_climbing = footing == Some(Footing::Ladder);
    let is_standing = matches!(footing, Some(Footing::Ground | Footing::Actor));
    let effects = [
        (facts.blocked(), "is Blocked"),
        (facts.at_edge(), "is AtEdge"),
        (is_body && !falls && facts.moved() && clauses.is_empty(), "moves with no drive"),
        (is_body && rise > 0.0, if is_climbing { "climbs up" } else { "rises" }),
        (is_body && rise < 0.0, if is_climbing { "climbs down" } else { "falls" }),
        (is_standing && before.was_airborne && pose.at.y != before.pose.at.y, "lands"),
        (footing == Some(Footing::Actor) && facts.moved(), "rides on an actor"),
    ];
    clauses.extend(effects.into_iter().filter(|(so, _)| *so).map(|(_, effect)| effect.to_owned()));
    let mut detail = format!(", {} {}", if facts.moved() { "to" } else { "at" }, point(pose.at));
    if is_body {
        detail += &format!(", speed {}", rounded(actor.velocity().length(), 2));
    }
    if pose.height != 0.0 {
        detail += &format!(", height {}", rounded(pose.height, 2));
    }
    (!clauses.is_empty()).then(|| remark(clauses.join("; "), detail))
}

fn drive(intent: Intent) -> Option<String> {
    match intent {
        Intent::Stand => None,
        Intent::Velocity(Vec2::ZERO) | Intent::Force { force: Vec2::ZERO, .. } => {
            Some("has no direction to drive in".into())
        }
        Intent::Velocity(velocity) => Some(format!("drives {}", words::facing(velocity))),
        Intent::Force { force, .. } => Some(format!("pushes {}", words::facing(force))),
    }
}

/// What the tick's actions did to the actor itself.
fn changes(actor: ActorView, before: &ActorState, notes: &[Note]) -> Vec<Remark> {
    let pose = actor.pose();
    let tail = actor.tail().count();
    let mut remarks = Vec::new();
    let driven = notes.iter().find_map(|note| match note {
        Note::Drove(Intent::Velocity(drive) | Intent::Force { force: drive, .. }) => {
            Compass::nearest(*drive)
        }
        _ => None,
    });
    let facing = Compass::nearest(pose.facing);
    // A step turns the actor, so an action may have turned it back to how it began the tick.
    let moved_facing = taken(notes).filter(|_| before.faces_its_steps);
    if ![moved_facing.or(Compass::nearest(before.pose.facing)), taken(notes), driven]
        .contains(&facing)
    {
        remarks.push(remark(format!("now faces {}", words::facing(pose.facing)), ""));
    }
    if tail != before.tail {
        remarks.push(remark("changes its tail", format!(" to {tail}")));
    }
    let changed = actor.params().zip(&before.params).filter(|((_, now), was)| now != *was);
    remarks.extend(changed.map(|((name, now), _)| Remark {
        can_last: true,
        ..remark(format!("changes \"{name}\""), format!(" to {now}"))
    }));
    remarks
}
