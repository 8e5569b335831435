//! How a host's systems reach the scenery that it gave the engine.

use std::marker::PhantomData;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;

use crate::eval::Extensions;
use crate::eval::host_space::HostSpace;

/// Lets a system reach what [`set_space`](crate::SidleWorld::set_space) was given.
#[derive(SystemParam)]
pub struct SpaceMut<'w, S: HostSpace> {
    host: Option<ResMut<'w, Extensions>>,
    kind: PhantomData<S>,
}

impl<S: HostSpace> SpaceMut<'_, S> {
    /// The space, if one of this type has been set.
    pub fn get(&mut self) -> Option<&mut S> {
        self.host.as_mut()?.space_mut()
    }
}
