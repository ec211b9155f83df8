// Plays a journal that other physics recorded, so that its operations still take effect.
//
// The steps now move things differently, and so break, lose and evict other things at other ticks. Each operation once
// succeeded, which shows what the world then held. Recovery steers by that evidence:
//
//   - A thing that a later operation names is not shattered, evicted or lost out of bounds before that.
//   - If an operation names an id that has not been given yet, a body shatters as it must have, so that the ids agree.
//   - If a spawn's name is taken, the thing that has it is removed, as it must have been.
//   - An operation that would pass the world's limits is applied all the same.
//
// If a part of an operation still cannot be applied, only that part is left out.
#pragma once

#include "simulation/history/journal.h"

// `skipped` becomes the number of parts that were left out. It fails only if the journal cannot be read.
bool recovery_play(Simulation *simulation, EncodedValue journal, MeshList *archive, size_t *skipped,
                   carom_error *error);
