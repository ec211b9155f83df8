// The schema of a scene's `players` key. It names operations, so it lies above their table.
#pragma once

#include "protocol/schema/schema.h"
#include "simulation/scene/player_settings.h"

extern const Schema players_settings_schema; // PlayerSettings

// Fills in the defaults that depend on the rest of the scene.
void player_settings_complete(PlayerSettings *settings, const Value *scene);
