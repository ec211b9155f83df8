// The keys of a whole scene, whose script is made of operations.
#pragma once

#include "simulation/scene/reading.h"
#include "simulation/scene/scene.h"

enum { SCENE_VERSION = 1 };

extern const Schema scene_schema; // SceneItem

// Fills a zeroed scene, which must be freed also on failure. `reading` says what it may use and hold.
bool scene_prepare(Scene *scene, Value *root, SceneReading reading, carom_error *error);
void scene_free(Scene *scene);
