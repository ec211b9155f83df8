// Saving and restoring a world to the bit, for rollback and rewind.
#ifndef CAROM_SNAPSHOT_H
#define CAROM_SNAPSHOT_H

#include "carom/types.h"

CAROM_BEGIN_DECLARATIONS

typedef struct carom_snapshot carom_snapshot;

// Copies the state, and retains the shapes that it uses. Returns NULL for lack of memory.
carom_snapshot *carom_snapshot_create(const carom_world *world);
void carom_snapshot_destroy(carom_snapshot *snapshot);

// The same into the memory of an earlier snapshot, of any world. It fails only for lack of memory, with that unchanged.
carom_status carom_snapshot_retake(carom_snapshot *snapshot, const carom_world *world);

// Makes any world what the snapshot's was: it then steps as that one did. It fails only for lack of memory.
// Bodies and contacts that the two have in common from an earlier snapshot or restore, and that have slept since, are
// not copied.
carom_status carom_world_restore(carom_world *world, const carom_snapshot *snapshot);

// The state without its shapes, as bytes that live as long as the snapshot. Only the same build can read them.
const void *carom_snapshot_image(const carom_snapshot *snapshot, size_t *size);

// Restores an image, taking each shape from the body or soft body of the same id that the world already holds. All of
// it is checked first: a damaged image, or another build's, is refused with the world unchanged.
carom_status carom_world_restore_image(carom_world *world, const void *image, size_t size, carom_error *error);

CAROM_END_DECLARATIONS

#endif
