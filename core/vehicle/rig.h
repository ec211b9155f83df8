// A vehicle as one tick sees it: its definition turned into springs and forces for its present mass, and its ground.
#pragma once

#include "dynamics/solver/coupling.h"
#include "vehicle/tyre.h"

// The ground under a wheel, as a plane in the centred frame of its body.
typedef struct {
    uint32_t body; // NONE if the wheel meets nothing
    Dvec3 point;
    Vec3 normal;
    float friction;
    Vec3 belt; // its surface velocity, in world axes
} WheelGround;

// One direction in which the ground pushes.
typedef struct {
    Vec3 direction, lever; // the Jacobian on the chassis
    Vec3 turning;          // I⁻¹ lever
    float mobility;        // m/s that 1 N adds in a substep, to the chassis and the ground together
    float ground_mobility; // the ground's part of that
    float ground_speed;    // along the direction, were the wheel to give no force
} WheelRow;

enum { ROW_NORMAL, ROW_ALONG, ROW_ACROSS, WHEEL_ROWS };

typedef struct {
    Vec3 hub;     // at rest, from the centre of mass, in the body's axes
    Vec3 heading; // in the body's axes
    float radius;
    float mass;                        // that it carries at rest
    float preload, stiffness, damping; // N, N/m, N·s/m
    float travel, droop;               // m that the hub may rise, and sink
    float max_drive, max_brake;        // N at the rim
    bool steered;
    Tyre tyre;
    WheelGround ground;
    float ground_sharers; // how many wheels stand on that body

    // Of the substep.
    bool touches;
    float cosine;         // between the ground's normal and the suspension's axis
    Vec3 arm, ground_arm; // from each centre of mass to the contact
    WheelRow rows[WHEEL_ROWS];
    float drive, brake; // N at the rim
    TyreResponse response;
    TyreVector foreseen; // m by which the solve expects the chassis to move over the ground
    Dvec3 ground_center;
    Quat ground_rotation;
} WheelRig;

typedef struct {
    uint32_t body, count;
    uint32_t first_rig;
    const VehicleModel *model;
    Wheel *wheels;
    WheelRig *rigs;
    float mass, throttle, brake;

    // Of the substep.
    Dvec3 center;
    Quat rotation;
    Vec3 impulse, angular_impulse;
    uint32_t substeps_done; // in this tick
} VehicleRig;

// Fills in all that follows from the definition, the mass and gravity, and turns the steered wheels for a tick.
void rig_vehicle(VehicleRig *vehicle, const BodySet *bodies, Vec3 gravity, float duration);
