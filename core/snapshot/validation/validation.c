// The order of the checks, and those of the settings, the ids and the grabs.
#include "snapshot/validation/validation.h"

#include "dynamics/bodies/definition.h"
#include "snapshot/validation/numbers.h"

static bool settings_are_valid(const WorldState *state)
{
    return check_settings(state->settings, NULL);
}

static bool leads_to_its_thing(const WorldState *state, const IdMapEntry *entry)
{
    switch (entry->kind) {
    case CAROM_KIND_BODY:
        return entry->slot < state->bodies->traits.count && body_id(state->bodies, entry->slot) == entry->id;
    case CAROM_KIND_JOINT:
        return entry->slot < state->joints->records.count && state->joints->records.items[entry->slot].id == entry->id;
    case CAROM_KIND_SOFT:
        return soft_find(state->soft, entry->id) != NONE;
    default:
        return entry->kind == CAROM_KIND_NONE;
    }
}

// No two entries lead to one thing, so if they are as many as the things, each thing has its entry.
static bool ids_are_valid(const WorldState *state)
{
    uint32_t counts[CAROM_KIND_SOFT + 1] = {0};
    carom_id last = 0;
    array_each (const IdMapEntry, entry, &state->ids->entries) {
        if (entry->id <= last || !leads_to_its_thing(state, entry))
            return false;
        last = entry->id;
        counts[entry->kind]++;
    }
    return last < state->ids->next_id && counts[CAROM_KIND_NONE] == state->ids->removed &&
           counts[CAROM_KIND_BODY] == body_count(state->bodies) &&
           counts[CAROM_KIND_JOINT] == state->joints->records.count - state->joints->free_slots.count &&
           counts[CAROM_KIND_SOFT] == state->soft->records.count;
}

static bool grabs_are_valid(const WorldState *state)
{
    array_each (const Grab, held, state->grabs)
        if (!is_live_body(state->bodies, held->body) || !body_has(state->bodies, held->body, BODY_DYNAMIC) ||
            !is_within_reach(held->target, MAX_POSITION) || !is_within_reach(widen(held->anchor), MAX_POSITION))
            return false;
    return true;
}

// A pair may name things that have gone: it then makes its `exit` event in the next step.
static bool sensed_pairs_are_valid(const WorldState *state)
{
    uint64_t last = 0;
    array_each (const uint64_t, pair, &state->soft->sensed) {
        if (*pair <= last || *pair >> 32 == 0 || (uint32_t)*pair == 0)
            return false;
        last = *pair;
    }
    return true;
}

const char *find_invalid_part(const WorldState *state)
{
    static const struct {
        const char *name;
        bool (*is_valid)(const WorldState *state);
    } parts[] = {
        {"settings", settings_are_valid},
        {"bodies", bodies_are_valid},
        {"joints", joints_are_valid},
        {"contacts", contacts_are_valid},
        {"soft bodies", soft_bodies_are_valid},
        {"ids", ids_are_valid},
        {"grabs", grabs_are_valid},
        {"wheels", wheels_are_valid},
        {"sensed soft bodies", sensed_pairs_are_valid},
    };
    for (size_t i = 0; i < count_of(parts); i++)
        if (!parts[i].is_valid(state))
            return parts[i].name;
    return NULL;
}
