// A label is all that a scene says of a body, joint or soft body besides its physics.
#pragma once

#include "simulation/scene/keys.h"

typedef enum { ACCESS_DEFAULT = -1, ACCESS_ALL, ACCESS_OWNER, ACCESS_ADMIN } AccessLevel;

extern const char *const access_names[];

extern const KeyType label_data_key; // EncodedValue; as data_key, but a stored state keeps equal data once

// const char *: a list of names as one text, with a line feed before and after each.
extern const KeyType name_set_key;
bool name_set_has(const char *set, const char *name);

typedef struct {
    const char *name;
    const char *controller; // of a body: the name of the player whose input drives it
    const char *visible_to; // of a body: a set of names of players and teams; NULL for all
    EncodedValue data;
    EncodedValue private_data; // of a body
    Color color;
    carom_id id;
    AccessLevel access;
    uint32_t owner;
    bool transient;
    bool spawned;   // a world with a cap may evict it
    bool by_player; // a client with the role play spawned it
    bool orphaned;  // its owner has left
} Label;

static inline bool is_secret(const Label *label)
{
    return label->visible_to || label->private_data.size;
}

#define NO_LABEL ((Label){.access = ACCESS_DEFAULT})

extern const Schema label_schema; // Label

// The schema keys of a Label, which must be the first member of its record.
// clang-format off
#define LABEL_KEYS                                                                                                     \
    {"id", &whole_key, offsetof(Label, id), "Its id, in a saved scene.", RANGE(1, ID_LIMIT), .is_fixed = true},        \
    {"name", &text_key, offsetof(Label, name), "A unique name, to refer to it by.", .high = NAME_LIMIT},               \
    {"color", &color_key, offsetof(Label, color), .help = "As \"#rrggbb\"."},                                          \
    {"data", &label_data_key, offsetof(Label, data), .help = "Any small value, kept and shown to clients."},                 \
    {"access", &choice_key, offsetof(Label, access), "Who may change, grab or remove it.", .choices = access_names},   \
    {"transient", &boolean_key, offsetof(Label, transient), .help = "It goes when its owner or controller leaves."},                 \
    {"owner", &whole_key, offsetof(Label, owner), "The client that spawned it, in a saved scene.",                     \
     RANGE(1, UINT32_MAX), .is_fixed = true},                                                                          \
    {"spawned", &boolean_key, offsetof(Label, spawned), .help = "`max_spawned` may evict it, in a saved scene.",       \
     .is_fixed = true},                                                                                                \
    {"orphaned", &boolean_key, offsetof(Label, orphaned), .help = "Its owner has left, in a stored world.",            \
     .is_fixed = true},                                                                                                \
    {"by_player", &boolean_key, offsetof(Label, by_player), .help = "A player spawned it, in a stored world.",         \
     .is_fixed = true}
// clang-format on
