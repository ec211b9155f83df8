// The settings of a world that its physics does not hold. They start as the scene's, and `configure` changes them.
#pragma once

#include "simulation/scene/scene.h"

typedef struct Simulation Simulation;

typedef struct {
    uint64_t max_spawned; // 0 for the host's cap
    uint64_t budget;      // the physics may have a smaller one from its host
    Buffer data;
} SceneSettings;

void settings_take(SceneSettings *settings, const SceneItem *item);
void settings_assign(SceneSettings *settings, const SceneSettings *from);

// With those of the physics. It lasts until the world next changes.
SceneItem settings_as_scene(const Simulation *simulation);

// Writes what viewers are told of them into an open map: `rate`, `speed`, `time_offset`, `gravity`, `wind` and `data`.
void settings_write_for_viewers(const Simulation *simulation, Writer *out);
