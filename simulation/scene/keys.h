// The types of key and the ranges that scenes and operations share.
#pragma once

#include "protocol/schema/key_types.h"

enum { NAME_LIMIT = 128, DATA_LIMIT = 4096 }; // bytes

// The last id that the core gives out. A world that has used it refuses spawns, and its bodies no longer shatter.
#define ID_LIMIT (UINT32_MAX - 1)

// A scene starts at no later tick than the first. The clock runs on from there, so a stored world may be anywhere up to
// the second, which is the last that a double holds exactly, and which takes 25,000 years at the highest rate.
#define LATEST_START_TICK 1e15
#define LATEST_TICK 9007199254740992.0

// These refuse the absurd; the core refuses what it cannot simulate.
#define FARTHEST 1e7 // m
// A saved joint's frames, a saved pin's anchor and the path of a copy follow from other positions, and can lie farther
// out than those. Their range is the core's own, so that whatever it accepts can be read again.
#define FARTHEST_DERIVED 1e9 // m

#define SMALLEST 1e-4 // m
#define LARGEST 1e6   // m
#define FASTEST 1e6   // m/s or rad/s
#define STRONGEST 1e15
#define HALF_TURN 3.14159265358979323846
#define LATEST 1e10 // s

#define RANGE(least, most) .low = (least), .high = (most)
#define VECTOR(limit) .count = 3, RANGE(-(limit), limit)
#define LENGTH RANGE(SMALLEST, LARGEST)
#define BITS RANGE(0, UINT32_MAX)
#define LIST_OF(...) .item = (&(const SchemaKey){.type = __VA_ARGS__})

// The rows for a carom_pose at that offset.
#define POSE_KEYS(offset, ...)                                                                                         \
    ROW("position", &real_key, (offset) + offsetof(carom_pose, position), "Where its own frame is, in metres.",        \
        VECTOR(FARTHEST), __VA_ARGS__),                                                                                \
        ROW("rotation", &rotation_key, (offset) + offsetof(carom_pose, rotation), "A quaternion [x, y, z, w].",        \
            __VA_ARGS__)

#define NO_POSE ((carom_pose){.rotation.w = 1})

// A name or an id; neither stands for the world.
typedef struct {
    const char *name;
    uint64_t id;
} Reference;

typedef struct {
    char text[8]; // "#rrggbb", or empty
} Color;

extern const KeyType rotation_key;  // carom_rotation
extern const KeyType direction_key; // carom_vector, not zero
extern const KeyType reference_key; // reference; null is none
extern const KeyType color_key;     // color
extern const KeyType data_key;      // encoded_value; null is none
extern const KeyType bytes_key;     // encoded_value, which points into the value tree
extern const Schema pose_schema;    // carom_pose

// What a world drives out of range is written at the edge of the range, so that a saved scene always loads.
carom_vector within_range(carom_vector vector, double limit);

EncodedValue encode_value(Arena *arena, const Value *item);
bool reference_is_given(Reference target);
