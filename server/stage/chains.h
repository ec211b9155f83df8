// A world's frames: one chain for each channel that has viewers. It runs in the world's turns.
#pragma once

#include "protocol/simulation/simulation.h"
#include "protocol/stream/picture.h"
#include "server/stage/bulletin.h"

// A zeroed one has no chains.
typedef struct {
    struct chain *open[CHANNEL_COUNT];
    size_t open_count;
    picture shown;
    id_list soft_awake;
} chain_set;

void chains_clear(chain_set *chains);

// Call it after every step, and after operations that may have moved something.
void chains_note_motion(chain_set *chains, const carom_world *physics);

// Makes the frames that are due, and returns when the next will be if the world does not step.
double chains_publish(chain_set *chains, const simulation *world, bulletin *news, double now);

// Makes the key frames that are wanted.
void chains_publish_keys(chain_set *chains, const simulation *world, bulletin *news, double now);
