// What a scene says of a body, joint or soft body beyond its physics.
#pragma once

#include "protocol/scene/keys.h"

typedef enum { ACCESS_DEFAULT = -1, ACCESS_ALL, ACCESS_OWNER, ACCESS_ADMIN } access_level;

extern const char *const access_names[];

typedef struct {
    const char *name;
    encoded_value data;
    color color;
    carom_id id;
    access_level access;
    uint32_t owner;
    bool transient;
    bool spawned; // it counts against `max_spawned`
} label;

#define NO_LABEL ((label){.access = ACCESS_DEFAULT})

// The rows for a label, which is the first member of its record.
// clang-format off
#define LABEL_KEYS                                                                                                     \
    {"id", &whole_key, offsetof(label, id), "Its id, in a saved scene.", RANGE(1, ID_LIMIT)},                          \
    {"name", &text_key, offsetof(label, name), "A unique name, to refer to it by.", .high = NAME_LIMIT},               \
    {"color", &color_key, offsetof(label, color), .help = "As \"#rrggbb\"."},                                          \
    {"data", &data_key, offsetof(label, data), .help = "Any small value, kept and shown to clients."},                 \
    {"access", &choice_key, offsetof(label, access), "Who may change, grab or remove it.", .choices = access_names},   \
    {"transient", &boolean_key, offsetof(label, transient), .help = "It goes when its owner leaves."},                 \
    {"owner", &whole_key, offsetof(label, owner), "The client that spawned it, in a saved scene.",                     \
     RANGE(1, UINT32_MAX)},                                                                                            \
    {"spawned", &boolean_key, offsetof(label, spawned), .help = "It counts against `max_spawned`, in a saved scene."}
// clang-format on
