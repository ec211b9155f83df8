// Lists what is tied to a body.
#include "world/world.h"

static bool is_pinned_to(const SoftState *state, const SoftRecord *record, uint32_t body)
{
    for (uint32_t i = 0; i < record->pin_count; i++)
        if (state->pins.items[record->first_pin + i].slot == body)
            return true;
    return false;
}

size_t carom_body_attachments(const carom_world *world, carom_id id, carom_id *ids, size_t capacity)
{
    uint32_t body = id_map_find(&world->ids, id, CAROM_KIND_BODY);
    size_t count = 0;
    if (body == NONE)
        return 0;
    edges_each (at, &world->joints.edges, world->bodies.adjacency.items[body].first_joint)
        if (count++ < capacity)
            ids[count - 1] = world->joints.records.items[at / 2].id;
    const SoftState *state = &world->soft.state;
    array_each (const SoftRecord, record, &state->records)
        if (is_pinned_to(state, record, body) && count++ < capacity)
            ids[count - 1] = record->id;
    return count;
}
