// The keys of a whole scene, whose script is made of operations.
#pragma once

#include "protocol/scene/reading.h"
#include "protocol/scene/scene.h"

enum { SCENE_VERSION = 1 };

extern const form scene_form; // scene_item

// Fills a zeroed scene, which must be freed also on failure. `reading` says what it may use and hold.
bool scene_prepare(scene *prepared, value *root, scene_reading reading, problem *why);
void scene_free(scene *prepared);
