// The types of key and the ranges that scenes and operations share.
#pragma once

#include "protocol/schema/key_types.h"

enum { NAME_LIMIT = 128, DATA_LIMIT = 4096 }; // bytes

// The last id that the core gives out. A world that has used it refuses spawns, and its bodies no longer shatter.
#define ID_LIMIT (UINT32_MAX - 1)

// A scene may start at any tick up to LATEST_START_TICK. Its clock runs on, so a stored world may be at any tick up to
// LATEST_TICK, which is 2^53. Getting from one to the other takes 25,000 years at the highest rate.
#define LATEST_START_TICK 1e15
#define LATEST_TICK 9007199254740992.0

// These ranges only catch absurd input early. The core has its own checks of what it can simulate.
#define POSITION_LIMIT 1e7 // m
// A saved joint's frames, a saved pin's anchor and the path of a copy follow from other positions, and can lie farther
// out than those. Their range is the core's own, so that whatever it accepts can be read again.
#define DERIVED_POSITION_LIMIT 1e9 // m

#define LEAST_LENGTH 1e-4      // m
#define LENGTH_LIMIT 1e6       // m
#define SPEED_LIMIT 1e6        // m/s or rad/s
#define FORCE_LIMIT 1e15       // N, N·m, N·s, N/m or kg
#define ACCELERATION_LIMIT 1e6 // m/s²
#define WIND_LIMIT 1000        // m/s
#define WALK_LIMIT 1000        // m/s
#define HALF_TURN 3.14159265358979323846
#define TIME_LIMIT 1e10 // s

// Simulated seconds a second.
#define SLOWEST_SPEED 0.01
#define FASTEST_SPEED 100

#define RANGE(least, most) .low = (least), .high = (most)
#define VECTOR(limit) .count = 3, RANGE(-(limit), limit)
#define LENGTH RANGE(LEAST_LENGTH, LENGTH_LIMIT)
#define BITS RANGE(0, UINT32_MAX)
#define LIST_OF(...) .item = (&(const SchemaKey){.type = __VA_ARGS__})

// The schema keys of a carom_pose that lies at `offset` in its record.
#define POSE_KEYS(offset, ...)                                                                                         \
    ROW("position", &real_key, (offset) + offsetof(carom_pose, position), "Where its own frame is, in metres.",        \
        VECTOR(POSITION_LIMIT), __VA_ARGS__),                                                                          \
        ROW("rotation", &rotation_key, (offset) + offsetof(carom_pose, rotation), "A quaternion [x, y, z, w].",        \
            __VA_ARGS__)

#define NO_POSE ((carom_pose){.rotation.w = 1})

// A name or an id. With neither, the reference is absent; as a joint's `b` it then means the world.
typedef struct {
    const char *name;
    uint64_t id;
} Reference;

typedef struct {
    char text[8]; // "#rrggbb", or empty
} Color;

extern const KeyType rotation_key;  // carom_rotation
extern const KeyType direction_key; // carom_vector, not zero
extern const KeyType reference_key; // Reference; null is none
extern const KeyType color_key;     // Color
extern const KeyType data_key;      // EncodedValue; null is none
extern const KeyType bytes_key;     // EncodedValue, which points into the value tree
extern const Schema pose_schema;    // carom_pose

// Clamps each component. Steps can take a position or a velocity out of its key's range, and a saved scene must load.
carom_vector within_range(carom_vector vector, double limit);

EncodedValue encode_value(Arena *arena, const Value *item);
bool reference_is_given(Reference reference);
