// Takes things out of a world, at a cost in proportion to what goes.
#pragma once

#include "simulation/state/state.h"

// The joints and soft bodies that are tied to a body. The caller frees the list.
IdList attachments_of(const Simulation *simulation, carom_id body);

// Removes each thing that is still there, with the joints and hair that go with it, and tells the viewers.
void remove_things(Simulation *simulation, const IdList *ids, Outcome *outcome);

// The same for things that the physics has removed already. It sorts the list.
void forget_things(Simulation *simulation, IdList *ids, Outcome *outcome);
