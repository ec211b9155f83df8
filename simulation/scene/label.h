// A label is all that a scene says of a body, joint or soft body besides its physics.
#pragma once

#include "simulation/scene/keys.h"

typedef enum { ACCESS_DEFAULT = -1, ACCESS_ALL, ACCESS_OWNER, ACCESS_ADMIN } AccessLevel;

extern const char *const access_names[];

extern const KeyType label_data_key; // EncodedValue; as data_key, but a stored state keeps equal data once

typedef struct {
    const char *name;
    EncodedValue data;
    Color color;
    carom_id id;
    AccessLevel access;
    uint32_t owner;
    bool transient;
    bool spawned;   // a world with a cap may evict it
    bool by_player; // a client with the role play spawned it
    bool orphaned;  // its owner has left
} Label;

#define NO_LABEL ((Label){.access = ACCESS_DEFAULT})

// The schema keys of a Label, which must be the first member of its record.
// clang-format off
#define LABEL_KEYS                                                                                                     \
    {"id", &whole_key, offsetof(Label, id), "Its id, in a saved scene.", RANGE(1, ID_LIMIT)},                          \
    {"name", &text_key, offsetof(Label, name), "A unique name, to refer to it by.", .high = NAME_LIMIT},               \
    {"color", &color_key, offsetof(Label, color), .help = "As \"#rrggbb\"."},                                          \
    {"data", &label_data_key, offsetof(Label, data), .help = "Any small value, kept and shown to clients."},                 \
    {"access", &choice_key, offsetof(Label, access), "Who may change, grab or remove it.", .choices = access_names},   \
    {"transient", &boolean_key, offsetof(Label, transient), .help = "It goes when its owner leaves."},                 \
    {"owner", &whole_key, offsetof(Label, owner), "The client that spawned it, in a saved scene.",                     \
     RANGE(1, UINT32_MAX)},                                                                                            \
    {"spawned", &boolean_key, offsetof(Label, spawned), .help = "`max_spawned` may evict it, in a saved scene."},      \
    {"orphaned", &boolean_key, offsetof(Label, orphaned), .help = "Its owner has left, in a stored world."},         \
    {"by_player", &boolean_key, offsetof(Label, by_player), .help = "A player spawned it, in a stored world."}
// clang-format on
