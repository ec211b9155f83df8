// The order of the checks, and those of the settings, the ids and the grabs.
#include "snapshot/validation/validation.h"

#include "snapshot/validation/numbers.h"
#include "world/world.h"

static bool settings_are_sound(carom_world *world)
{
    carom_world_def def = carom_world_definition(world);
    return check_world(&def, NULL);
}

static bool leads_to_its_thing(const carom_world *world, const IdMapEntry *entry)
{
    switch (entry->kind) {
    case CAROM_KIND_BODY:
        return entry->slot < world->bodies.traits.count && body_id(world, entry->slot) == entry->id;
    case CAROM_KIND_JOINT:
        return entry->slot < world->joints.records.count && world->joints.records.items[entry->slot].id == entry->id;
    case CAROM_KIND_SOFT:
        return soft_find(&world->soft.state, entry->id) != NONE;
    default:
        return entry->kind == CAROM_KIND_NONE;
    }
}

// No two entries lead to one thing, so if they are as many as the things, each thing has its entry.
static bool ids_are_sound(carom_world *world)
{
    uint32_t counts[CAROM_KIND_SOFT + 1] = {0};
    carom_id last = 0;
    array_each (const IdMapEntry, entry, &world->ids.entries) {
        if (entry->id <= last || !leads_to_its_thing(world, entry))
            return false;
        last = entry->id;
        counts[entry->kind]++;
    }
    return last < world->ids.next_id && counts[CAROM_KIND_NONE] == world->ids.removed &&
           counts[CAROM_KIND_BODY] == body_count(&world->bodies) &&
           counts[CAROM_KIND_JOINT] == world->joints.records.count - world->joints.free_slots.count &&
           counts[CAROM_KIND_SOFT] == world->soft.state.records.count;
}

static bool grabs_are_sound(carom_world *world)
{
    array_each (const Grab, held, &world->grabs)
        if (!is_live_body(&world->bodies, held->body) || !body_has(&world->bodies, held->body, BODY_DYNAMIC) ||
            !is_within_reach(held->target, MAX_POSITION) || !is_within_reach(widen(held->anchor), MAX_POSITION))
            return false;
    return true;
}

const char *find_invalid_part(carom_world *world)
{
    static const struct {
        const char *name;
        bool (*is_sound)(carom_world *world);
    } parts[] = {
        {"settings", settings_are_sound}, {"bodies", bodies_are_valid},           {"joints", joints_are_valid},
        {"contacts", contacts_are_valid}, {"soft bodies", soft_bodies_are_valid}, {"ids", ids_are_sound},
        {"grabs", grabs_are_sound},
    };
    for (size_t i = 0; i < count_of(parts); i++)
        if (!parts[i].is_sound(world))
            return parts[i].name;
    return NULL;
}
