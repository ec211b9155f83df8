// What one client may know of a world: `visible_to`, `private_data`, and the view that a scene imposes on its players.
#pragma once

#include "simulation/state/state.h"

// Nothing is told of beyond this many times a view's radius.
#define VIEW_LIMIT 2.0

// It lasts until the world next changes.
typedef struct Sight {
    const Simulation *simulation;
    bool is_full;         // nothing is kept from it
    const Player *player; // NULL for one who only watches
    double reach;         // m from `eye`; infinite unless the scene imposes a view
    bool has_eye;
    carom_vector eye;
} Sight;

// Whether anything is kept from those who are not admins.
bool has_secrets(const Simulation *simulation);

Sight sight_of(const Simulation *simulation, Actor actor);

// The first body that the player controls, or 0. The player may be NULL.
carom_id avatar_of(const Simulation *simulation, const Player *player);

// The thing must exist. A joint or a soft body is hidden with any body that it is tied to.
bool sight_sees(const Sight *sight, carom_id id);

// The same, but for a thing that is known to be within reach.
bool sight_allows(const Sight *sight, carom_id id);

bool sight_reads_private(const Sight *sight, const Label *label);

// All that it sees, in rising order. The caller frees the list.
IdList sight_list(const Sight *sight);
