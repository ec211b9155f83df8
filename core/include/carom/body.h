// Rigid bodies.
#ifndef CAROM_BODY_H
#define CAROM_BODY_H

#include "carom/vehicle.h"

CAROM_BEGIN_DECLARATIONS

typedef enum {
    CAROM_MOTION_DYNAMIC,
    CAROM_MOTION_STATIC,
    CAROM_MOTION_KINEMATIC, // keeps its velocities or follows its path, and pushes others
    CAROM_MOTION_WALKER,    // stays upright, falls, and tries to move at `walk`
} carom_motion;

enum {
    CAROM_LOCK_X = 1,
    CAROM_LOCK_Y = 2,
    CAROM_LOCK_Z = 4,
    CAROM_LOCK_RX = 8,
    CAROM_LOCK_RY = 16,
    CAROM_LOCK_RZ = 32,
};

typedef struct {
    double time; // on the world's clock
    carom_pose pose;
} carom_path_key;

typedef struct {
    double density; // kg/m³; 0 for a body that is not water
    double drag;    // multiplies all drag: 1 is like water, and 0 none
} carom_water;

typedef struct {
    carom_id id; // 0 takes the next one
    carom_motion motion;
    carom_shape *shape;
    carom_pose pose;                         // of the shape's own frame
    carom_vector velocity, angular_velocity; // of the centre of mass, in world axes
    double density;                          // kg/m³
    double mass;                             // kg; if not 0, it overrides the density
    double friction;                         // a pair has the geometric mean of its two
    double restitution, rolling_resistance;  // a pair has the larger of its two
    double linear_damping, angular_damping;  // 1/s
    double gravity_scale;
    carom_vector force, torque; // N and N·m, in world axes, applied in every tick
    uint32_t lock;              // CAROM_LOCK bits
    uint32_t group, mask;       // two bodies collide if each one's group has a bit of the other's mask
    double stiffness;           // N/m; if not 0, contacts are penalty springs
    bool sensor;
    const carom_path_key *path; // kinematic; times must rise
    size_t path_count;
    bool path_loop;
    double walk[2], step_height, max_slope; // walker: m/s along x and z, metres, radians
    double break_impulse;                   // N·s; 0 never breaks
    uint32_t pieces;
    double speed;        // m/s that a full input gives a walker, or a body with a move_force; 4
    double jump_speed;   // m/s of an input's jump; -1, the default, gives a walker 4.5 and other bodies none
    double acceleration; // walker: m/s² towards `walk`, within the ground's friction; 0, the default, is at once
    double air_control;  // walker: the share of that which it has in the air; 0.25
    double move_force;   // N with which a full input pushes a dynamic body; 0
    carom_vehicle_def vehicle;
    double throttle, steer, brake; // vehicle: -1 to 1; -1 (left) to 1 (right); 0 to 1
    carom_vector
        inertia[3]; // kg·m²: rows, about the centre of mass in its own axes. It needs `mass`; 0 is the shape's.
    bool has_center_of_mass;                // otherwise it is the shape's
    carom_vector center_of_mass;            // m, in its own frame
    carom_vector surface_velocity;          // m/s, in its own axes: a conveyor's belt, or the current of water
    carom_vector local_force, local_torque; // N and N·m, in its own axes, applied in every tick
    carom_water water;                      // static or kinematic: a sensor that buoys up what is in its shape
} carom_body_def;

carom_body_def carom_body_defaults(void);

// The body retains its shape. Returns 0 on failure, with the world unchanged.
carom_id carom_body_create(carom_world *world, const carom_body_def *def, carom_error *error);

// The body as it stands now. Its pointers live as long as the body.
carom_status carom_body_definition(const carom_world *world, carom_id id, carom_body_def *def);

// Gives the body `def->id` a whole new definition, all or none. It keeps its joints, pins and contacts, which stay
// where they are in its own frame. To change one member, start from carom_body_definition.
carom_status carom_body_redefine(carom_world *world, const carom_body_def *def, carom_error *error);

enum {
    CAROM_SET_POSITION = 1,
    CAROM_SET_ROTATION = 2,
    CAROM_SET_VELOCITY = 4,
    CAROM_SET_ANGULAR_VELOCITY = 8,
    CAROM_SET_WALK = 16,
    CAROM_SET_FORCE = 32,
    CAROM_SET_TORQUE = 64,
    // A new pose takes along the bodies of carom_body_connected, and the ends of their joints on the world. With a new
    // velocity, they all move as one.
    CAROM_SET_CONNECTED = 1 << 16,
};

// Takes the `fields` named above from `values`, all or none, and wakes the body and what rests on it.
carom_status carom_body_set(carom_world *world, carom_id id, uint32_t fields, const carom_body_def *values,
                            carom_error *error);

// `point` is in world coordinates; NULL is the centre of mass.
carom_status carom_body_impulse(carom_world *world, carom_id id, carom_vector impulse, const carom_vector *point,
                                carom_error *error);

// The same with an angular impulse too, in N·m·s about world axes.
carom_status carom_body_push(carom_world *world, carom_id id, carom_vector impulse, const carom_vector *point,
                             carom_vector angular, carom_error *error);

typedef struct {
    carom_vector position;
    double radius;  // m
    double impulse; // N·s on a body at the centre, falling evenly to 0 at the radius; negative pulls
    bool (*spares)(void *context, carom_id id); // may be NULL; is asked about each thing within reach, in no set order
    void *context;
} carom_explosion;

// Pushes each dynamic body at its centre of mass, straight away from the position. Walls give no cover.
carom_status carom_world_explode(carom_world *world, const carom_explosion *explosion, carom_error *error);

// Breaks a body that has a `break_impulse` now, as an impact at its centre would. Its pieces take the next ids. It
// reports no event, and invalidates what carom_world_events returned.
carom_status carom_body_shatter(carom_world *world, carom_id id, carom_error *error);

typedef struct {
    carom_id id;
    bool asleep, grounded;
    double mass; // 0 for a static or kinematic body
    carom_pose pose;
    carom_vector velocity, angular_velocity;
} carom_body_state;

carom_status carom_body_get(const carom_world *world, carom_id id, carom_body_state *state);

// Writes up to `capacity` ids, in no set order, of the joints on a body and of the soft bodies that are pinned to it or
// grow on it, and sets `count` to how many there are.
carom_status carom_body_attachments(const carom_world *world, carom_id id, carom_id *ids, size_t capacity,
                                    size_t *count, carom_error *error);

// Writes up to `capacity` ids of the body itself and then of every dynamic body that joints link to it, directly or
// through other such bodies. `count` gets how many there are.
carom_status carom_body_connected(carom_world *world, carom_id id, carom_id *ids, size_t capacity, size_t *count,
                                  carom_error *error);

typedef enum {
    CAROM_SELECT_MOVABLE, // every body that is not static
    CAROM_SELECT_MOVED,   // those that the last step moved or put to sleep, and any made or set since
} carom_selection;

// Writes up to `capacity` states in no set order, and returns how many there are.
size_t carom_body_states(const carom_world *world, carom_selection selection, carom_body_state *states,
                         size_t capacity);

CAROM_END_DECLARATIONS

#endif
