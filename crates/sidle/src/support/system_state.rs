//! System state for work that runs outside a schedule.

use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemParam, SystemState};

#[derive(Resource)]
struct Kept<P: SystemParam + 'static>(Option<Box<SystemState<P>>>);

/// Lends system state that is kept from call to call, since it is slow to make.
pub(crate) fn with_state<P: SystemParam + 'static, R>(
    world: &mut World,
    work: impl FnOnce(&mut World, &mut SystemState<P>) -> R,
) -> R {
    let kept = world.get_resource_mut::<Kept<P>>().and_then(|mut kept| kept.0.take());
    let mut state = kept.unwrap_or_else(|| {
        world.insert_resource(Kept::<P>(None));
        Box::new(SystemState::new(world))
    });
    let result = work(world, &mut state);
    world.resource_mut::<Kept<P>>().0 = Some(state);
    result
}
