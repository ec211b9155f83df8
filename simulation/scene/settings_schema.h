// The keys of a scene that `configure` can change.
#pragma once

#include "simulation/scene/scene.h"

extern const Schema settings_schema; // SceneItem

extern const KeyType bounds_key; // two carom_vectors
extern const char *const rigid_integrators[];

#define SETTING(member) offsetof(SceneItem, member)

// clang-format off
#define SETTINGS_KEYS \
    {"data", &data_key, SETTING(data), .help = "Any small value, kept and shown to clients."}, \
    {"gravity", &real_key, SETTING(def.gravity), "In m/s².", VECTOR(ACCELERATION_LIMIT), .always = true}, \
    {"wind", &real_key, SETTING(def.wind), "The air's velocity, which soft bodies feel, in m/s.", VECTOR(WIND_LIMIT)}, \
    {"rate", &real_key, SETTING(def.rate), "Ticks a second.", RANGE(1, 10000), .always = true}, \
    {"substeps", &whole_key, SETTING(def.substeps), "Solver substeps a tick.", RANGE(1, 256), .always = true}, \
    {"bounce_threshold", &real_key, SETTING(def.bounce_threshold), "Slower impacts do not bounce, in m/s.", \
     RANGE(0, SPEED_LIMIT)}, \
    {"sleep", &boolean_key, SETTING(def.sleep), .help = "Resting islands stop costing time and bytes."}, \
    {"integrator", &choice_key, SETTING(def.integrator), "For rigid bodies in free flight.", \
     .choices = rigid_integrators}, \
    {"budget", &long_key, SETTING(def.budget), "The most bounding-volume tests a tick on mesh contact.", \
     RANGE(1, 1e15)}, \
    {"bounds", &bounds_key, SETTING(def.bounds), \
     .help = "[min, max]: a dynamic body that leaves this box is removed."}, \
    {"max_spawned", &long_key, SETTING(max_spawned), \
     "Past this many spawned bodies, whoever has the most loses the oldest.", RANGE(1, 1000000)}
// clang-format on
