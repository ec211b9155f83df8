// The state of every wheel. What a vehicle is made of lies with its body's assets, and its controls in the settings.
#pragma once

#include "dynamics/bodies/bodies.h"

// Along the wheel's heading and to its left, in the plane of the ground.
typedef struct {
    float along, across;
} TyreVector;

typedef struct {
    uint32_t body;
    carom_id ground;    // what its cast met in the last tick, or 0
    float steering;     // from -1 to 1: it follows the body's `steer`
    float steer;        // rad to the right
    float angle, spin;  // rad, rad/s
    float compression;  // m above the rest position
    float load;         // N along the ground's normal
    TyreVector force;   // N, of the ground on the tyre
    TyreVector carcass; // N: the elastic part of that force
    float slip;         // over the peak slip
} Wheel;

// In order of their bodies' slots, and then of the definition.
typedef ARRAY(Wheel) WheelArray;

static inline const VehicleModel *vehicle_model(const BodySet *bodies, uint32_t body)
{
    return bodies->assets.items[body].vehicle;
}

static inline uint32_t wheel_count(const BodySet *bodies, uint32_t body)
{
    return vehicle_model(bodies, body) ? (uint32_t)vehicle_model(bodies, body)->def.wheel_count : 0;
}

// The index of a body's first wheel, or of where that would be.
uint32_t first_wheel(const WheelArray *wheels, uint32_t body);

// Makes sure that `fit_wheels` needs no memory for a body of this definition.
void reserve_wheels(WheelArray *wheels, const carom_body_def *def);

// Gives a body as many wheels as its model has. If it has them already they keep their state. New ones roll at the
// body's speed.
void fit_wheels(WheelArray *wheels, const BodySet *bodies, uint32_t body);

void remove_wheels(WheelArray *wheels, uint32_t body);
