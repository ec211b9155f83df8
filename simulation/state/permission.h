// Who may change which thing. Each check returns whether the sender may, and gives an error the path `key`.
#pragma once

#include "simulation/state/state.h"

// For setting, pushing, grabbing or removing it. A joint or soft body with no `access` of its own is as protected as
// the bodies that it can move.
bool check_may_change(const Simulation *simulation, Actor sender, carom_id id, const char *key, carom_error *error);

// For tying a joint, pin or hair to a body. Anyone may tie something to a body that the tie cannot move.
bool check_may_tie(const Simulation *simulation, Actor sender, carom_id body, const char *key, carom_error *error);

// For removing a body or putting it elsewhere, which also removes, frees or moves what is tied to it.
bool check_may_uproot(const Simulation *simulation, Actor sender, carom_id body, const char *key, carom_error *error);

// For giving a body that controller, which may be NULL. A player may name only themselves.
bool check_may_name_controller(const Simulation *simulation, Actor sender, const char *controller, carom_error *error);
