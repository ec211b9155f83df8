// Puts a fragment's meshes, bodies, joints and soft bodies into a world.
#pragma once

#include "simulation/state/state.h"

typedef enum {
    FROM_SPAWN,
    FROM_NEW_SCENE,  // held to the world's limit in bytes as it is built
    FROM_SCENE,      // the same scene again, at a reset
    FROM_CHECKPOINT, // taken as it is, owners included
} FragmentSource;

typedef struct {
    FragmentSource source;
    Actor sender;
    Role rights; // that the checks go by: an admin's for a spawn that is replayed, since it was allowed once
} Population;

// On failure, what came before the fault stays in the world.
bool populate(Simulation *simulation, const Fragment *fragment, Population population, carom_error *error);

// Makes a spawn in an empty world, with copies of the bodies that it ties things to. If that works, so will `populate`,
// and `entities` gets what it will add. It changes nothing, and its cost does not depend on the size of the world.
// The caller destroys `world`, which holds the things.
bool populate_rehearse(const Simulation *simulation, const Fragment *fragment, Population population,
                       EntityList *entities, carom_world **world, carom_error *error);

// Finds a joint's bodies and frames as a spawn would, with its checks of access. It changes nothing.
bool populate_place_joint(Simulation *simulation, const JointItem *joint, Population population, carom_joint_def *def,
                          carom_error *error);
