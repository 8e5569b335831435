//! Carries state from one version of a level to the next. Indexes differ between them, so all goes by name.

use rustc_hash::FxHashMap;
use sidle_format::{ActorName, Number, ParamSpec, StateId, TagSet, cell_of};

use crate::compile::Library;
use crate::model::{ActorId, Blackboard, Elapsed, Emission, Pose, Run, Stride};
use crate::world::record::{Blueprint, Motion, Record};

pub(super) struct Carry<'a> {
    old: &'a Library,
    new: &'a Library,
    before: &'a Run,
    pub run: Run,
    /// For each stem, the highest ordinal that the new level places.
    placed: Vec<u32>,
    /// The new id of each actor that has just sent a signal.
    senders: FxHashMap<ActorId, Option<ActorId>>,
}

impl<'a> Carry<'a> {
    pub fn new(old: &'a Library, new: &'a Library, before: &'a Run) -> Self {
        let (was, is, fresh) = (old.catalog(), new.catalog(), Run::new(&new.level));
        let mut run = Run {
            shared: fresh.shared,
            ordinals: fresh.ordinals.clone(),
            fault: None,
            ..before.clone()
        };
        let defaults =
            |params: &[ParamSpec]| params.iter().map(|param| param.value).collect::<Vec<_>>();
        keep_played(
            (was.shared(), &defaults(was.shared()), &before.shared),
            (is.shared(), &mut run.shared),
        );
        run.controls.buttons.clear();
        let placed_before = Run::new(&old.level).ordinals;
        for (index, &ordinal) in before.ordinals.iter().enumerate() {
            // The level's own actors are numbered afresh, so only what spawning has added counts.
            let stem = sidle_format::StemId::new(index);
            let spawned = placed_before.get(index).is_none_or(|&last| last < ordinal);
            is.actor_named(was.stem(stem))
                .filter(|_| spawned)
                .into_iter()
                .for_each(|name| run.note_name(ActorName { ordinal, ..name }));
        }
        let senders = before.signals.sent.iter().map(|sent| (sent.by, None)).collect();
        let mut carry = Self { old, new, before, run, placed: fresh.ordinals, senders };
        carry.run.seen = carry.tags(before.seen) & new.all_tags();
        carry
    }

    fn tags(&self, tags: TagSet) -> TagSet {
        self.old
            .catalog()
            .tag_names(tags)
            .filter_map(|name| self.new.catalog().tag_named(name))
            .collect()
    }

    /// The run, and how many ids are now given out.
    pub fn finish(mut self, mut ids: usize) -> (Run, usize) {
        let carried = self.before.signals.sent.iter().filter_map(|sent| {
            let signal =
                self.new.catalog().signal_named(self.old.catalog().signal_name(sent.signal))?;
            let by = self.senders[&sent.by].unwrap_or_else(|| {
                ids += 1;
                ActorId(ids as u32 - 1)
            });
            Some(Emission { signal, by, ..*sent })
        });
        self.run.signals.sent = carried.collect();
        self.run.signals.heard.clear();
        (self.run, ids)
    }

    /// A spawned actor, if its behaviour is still there.
    pub fn spawned(&mut self, played: Record, id: ActorId) -> Option<Record> {
        let (old, new, birth) = (self.old, self.new, played.blackboard.as_ref()?.birth?);
        let was = old.variant(old.mode(played.mode(old)));
        let behaviour = new.catalog().behaviour_named(&old.catalog()[was.behaviour].name)?;
        let mut name = ActorName {
            ordinal: birth.name.ordinal,
            ..new.catalog().actor_named(old.catalog().stem(birth.name.stem))?
        };
        if self.placed.get(name.stem.index()).is_some_and(|&last| name.ordinal <= last) {
            name = self.run.new_name(name.stem);
        }
        let (variant, pose) =
            (new.variant_of_spawn(behaviour, was.private), Pose { at: birth.home, ..played.pose });
        let fresh = Record::new(
            new,
            Blueprint {
                id,
                name,
                variant,
                state: StateId::default(),
                pose,
                params: None,
                shared: &self.run.shared,
            },
        );
        Some(self.actor(played, fresh))
    }

    /// `fresh` is the same actor as the new version would start it.
    pub fn actor(&mut self, played: Record, fresh: Record) -> Record {
        let (old, new) = (self.old, self.new);
        let (mode, behaviour) =
            (old.mode(played.mode(old)), new.behaviour(new.mode(fresh.mode(new))));
        self.senders.entry(played.id).and_modify(|id| *id = Some(fresh.id));
        let state = behaviour.state_named(&old.state(mode).name);
        let stage = state.and_then(|state| {
            Some(played.stage)
                .filter(|&stage| (stage as usize) < behaviour.states[state.index()].stages.len())
        });
        let mut record = Record {
            state: state.unwrap_or_default(),
            stage: stage.unwrap_or(0),
            pose: played.pose,
            facts: played.facts,
            touched: self.tags(played.touched),
            ..fresh
        };

        let same_kind =
            std::mem::discriminant(&played.motion) == std::mem::discriminant(&record.motion);
        record.motion = if same_kind { played.motion } else { record.motion };
        record.tail = played.tail.filter(|_| behaviour.has_tail()).or(record.tail.take().map(
            |mut new_tail| {
                new_tail.restack(played.pose.into());
                new_tail
            },
        ));
        let ground = new.map().height(cell_of(record.pose.at));
        match &mut record.motion {
            Motion::Cell(stride, _) if !same_kind => {
                *stride = Stride::at_pose(&played.pose);
                record.pose.facing = stride.facing.unit();
                record.relocate(cell_of(played.pose.at).as_vec2(), ground);
            }
            Motion::Cell(..) => record.pose.height = ground,
            Motion::Body(_) => record.pose.height = record.pose.height.max(ground),
        }

        match (record.blackboard.as_deref_mut(), played.blackboard) {
            (Some(blackboard), Some(mut kept)) => {
                let was = old.behaviour(mode);
                keep_played(
                    (&was.params, &old.variant(mode).params[..], &kept.params),
                    (&behaviour.params, &mut blackboard.params),
                );
                if was.uses.watches.len() != behaviour.uses.watches.len() {
                    kept.edges.clear();
                }
                let (state, stage) = (
                    self.spent(kept.state, state.is_some()),
                    self.spent(kept.stage, stage.is_some()),
                );
                *blackboard = Blackboard {
                    state,
                    stage,
                    params: std::mem::take(&mut blackboard.params),
                    birth: blackboard.birth,
                    ..*kept
                };
            }
            (Some(blackboard), None) => blackboard.course = played.pose.facing,
            (None, _) => {}
        }
        record
    }

    /// The same seconds at the new tick rate, or none if the state or stage has gone.
    fn spent(&self, spent: Elapsed, still_there: bool) -> Elapsed {
        let ticks = u64::from(spent.ticks) * u64::from(self.new.level.tick_rate())
            / u64::from(self.old.level.tick_rate());
        if still_there {
            Elapsed { ticks: ticks.try_into().unwrap_or(u32::MAX), ..spent }
        } else {
            Elapsed::default()
        }
    }
}

/// Keeps what play has made of each param, unless its starting value was edited.
fn keep_played(
    (old, started, played): (&[ParamSpec], &[Number], &[Number]),
    (new, values): (&[ParamSpec], &mut [Number]),
) {
    for (param, value) in new.iter().zip(values) {
        let index = old
            .iter()
            .position(|known| known.name == param.name)
            .filter(|&index| started[index] == *value);
        *value = index.and_then(|index| played.get(index).copied()).unwrap_or(*value);
    }
}
