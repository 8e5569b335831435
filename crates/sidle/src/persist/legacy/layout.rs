//! The engine's structs as 0.1.1 serialised them. The checksum is of their text, so nothing here may change.

use std::collections::VecDeque;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use sidle_format::{ActorName, Compass, Input, Outcome, SignalId, StateId, Stream, TagSet};

use crate::model::{PackedCell, Pose};
use crate::persist::saved::form::SavedTail;

use crate::persist::saved::form::*;

/// An index, or some bits.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Raw<T>(pub T);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct OldState {
    pub run: OldRun,
    pub ids: usize,
    pub actors: Vec<OldRecord>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct OldRun {
    pub tick: u32,
    pub outcome: Outcome,
    pub ended_on: Option<u32>,
    pub shared: Vec<i64>,
    pub controls: OldControls,
    pub signals: OldSignals,
    pub seen: TagSet,
    pub ordinals: Vec<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct OldControls {
    pub waiting: Vec<Input>,
    pub stick: Vec2,
    presses: Vec<Compass>,
    buttons: Vec<Raw<u32>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct OldSignals {
    pub sent: Vec<OldEmission>,
    heard: Vec<OldEmission>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct OldEmission {
    pub signal: SignalId,
    pub by: Raw<u32>,
    pub from: SavedLocation,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct OldRecord {
    pub id: Raw<u32>,
    pub breed: Raw<u32>,
    pub state: StateId,
    pub stage: u32,
    pub pose: Pose,
    pub facts: Raw<u16>,
    pub touched: TagSet,
    pub motion: OldMotion,
    pub tail: Option<SavedTail>,
    pub memory: Option<OldMemory>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum OldMotion {
    Cell(OldStride, Raw<i64>),
    Body(OldMomentum),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct OldMomentum {
    pub velocity: Vec2,
    pub rise: f32,
    pub spin: Vec2,
    pub remainder: Vec2,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct OldStride {
    pub at: PackedCell,
    pub from: PackedCell,
    tries: Raw<u32>,
    pub facing: Compass,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct OldMemory {
    pub state: SavedClock,
    pub stage: SavedClock,
    pub stream: Stream,
    pub params: Vec<i64>,
    pub remembered: Option<SavedLocation>,
    pub waypoint: u32,
    pub route: Box<[Vec2]>,
    pub edges: Vec<SavedEdge>,
    pub presses: VecDeque<Compass>,
    pub last_moved: Option<Compass>,
    pub course: Vec2,
    pub drift: f32,
    pub birth: Option<OldBirth>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct OldBirth {
    pub name: ActorName,
    pub home: Vec2,
}
