// Lists what is tied to a body.
#include "base/error.h"
#include "world/world.h"

static bool is_pinned_to(const SoftState *state, const SoftRecord *record, uint32_t body)
{
    for (uint32_t i = 0; i < record->pin_count; i++)
        if (state->pins.items[record->first_pin + i].slot == body)
            return true;
    return false;
}

carom_status carom_body_attachments(const carom_world *world, carom_id id, carom_id *ids, size_t capacity,
                                    size_t *count, carom_error *error)
{
    uint32_t body = find_body(world, id, "id", error);
    *count = 0;
    if (body == NONE)
        return CAROM_ERROR_NOT_FOUND;
    edges_each (at, &world->joints.edges, world->bodies.adjacency.items[body].first_joint)
        if ((*count)++ < capacity)
            ids[*count - 1] = world->joints.records.items[at / 2].id;
    const SoftState *state = &world->soft.state;
    array_each (const SoftRecord, record, &state->records)
        if (is_pinned_to(state, record, body) && (*count)++ < capacity)
            ids[*count - 1] = record->id;
    return CAROM_OK;
}

void find_connected(carom_world *world, uint32_t body)
{
    const BodySet *bodies = &world->bodies;
    IndexArray *found = &world->found;
    array_reserve(found, bodies->traits.count);
    bitset_cover(&world->marked, bodies->traits.count);
    found->count = 0;
    array_push(found, body);
    bitset_add(&world->marked, body);
    for (uint32_t i = 0; i < found->count; i++)
        edges_each (at, &world->joints.edges, bodies->adjacency.items[found->items[i]].first_joint) {
            uint32_t other = joint_partner(&world->joints, at);
            if (other == NONE || !body_has(bodies, other, BODY_DYNAMIC) || bitset_has(&world->marked, other))
                continue;
            bitset_add(&world->marked, other);
            array_push(found, other);
        }
    array_each (const uint32_t, each, found)
        bitset_remove(&world->marked, *each);
}

typedef struct {
    carom_world *world;
    uint32_t body;
} ConnectedRequest;

static carom_status search_connected(void *context)
{
    const ConnectedRequest *request = context;
    find_connected(request->world, request->body);
    return CAROM_OK;
}

carom_status carom_body_connected(carom_world *world, carom_id id, carom_id *ids, size_t capacity, size_t *count,
                                  carom_error *error)
{
    uint32_t body = find_body(world, id, "body", error);
    if (body == NONE)
        return CAROM_ERROR_NOT_FOUND;
    carom_status status = guarded(search_connected, &(ConnectedRequest){world, body}, error);
    *count = status == CAROM_OK ? world->found.count : 0;
    for (size_t i = 0; i < *count && i < capacity; i++)
        ids[i] = body_id(&world->bodies, world->found.items[i]);
    return status;
}
