// The vehicle in a body's definition: its defaults, its checks, and the copy that the body keeps.
#pragma once

#include <stdatomic.h>

#include "carom/body.h"

// Immutable, and shared with snapshots.
typedef struct {
    atomic_uint references;
    carom_vehicle_def def;               // points to `wheels`
    uint8_t opposites[CAROM_MAX_WHEELS]; // the wheel at the other end of each one's axle, or the wheel itself
    carom_wheel_def wheels[];
} VehicleModel;

carom_vehicle_def vehicle_defaults(void);

// Checks the vehicle and its controls.
bool check_vehicle(const carom_body_def *def, carom_error *error);

// NULL if it has no wheels.
VehicleModel *copy_vehicle(const carom_vehicle_def *def);
