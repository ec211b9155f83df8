#include "simulation/state/removal.h"

#include <assert.h>

#include "simulation/scene/footprint.h"
#include "simulation/state/notices.h"

IdList attachments_of(const Simulation *simulation, carom_id body)
{
    IdList ids = {0};
    size_t count = carom_body_attachments(simulation->physics, body, NULL, 0);
    array_resize(&ids, count);
    if (count)
        carom_body_attachments(simulation->physics, body, ids.items, count);
    return ids;
}

void remove_things(Simulation *simulation, const IdList *ids, Outcome *outcome)
{
    IdList gone = {0};
    array_each (const carom_id, id, ids) {
        IdList attachments = attachments_of(simulation, *id);
        carom_status status = carom_world_remove(simulation->physics, *id);
        if (status == CAROM_ERROR_MEMORY)
            heap_exhausted();
        if (status == CAROM_OK)
            array_push(&gone, *id);
        array_each (const carom_id, attachment, &attachments)
            if (carom_world_kind(simulation->physics, *attachment) == CAROM_KIND_NONE)
                array_push(&gone, *attachment);
        array_free(&attachments);
    }
    forget_things(simulation, &gone, outcome);
    array_free(&gone);
}

static int compare_ids(const void *a, const void *b)
{
    carom_id first = *(const carom_id *)a, second = *(const carom_id *)b;
    return (first > second) - (first < second);
}

static void forget_entity(Simulation *simulation, Entity *entity)
{
    EntityTable *entities = &simulation->entities;
    uint64_t asset_bytes = entities->tally.asset_bytes;
    uint64_t model_bytes = entity->bytes > BODY_BYTES ? entity->bytes - BODY_BYTES : 0; // a soft model or a path
    entities_remove(entities, entity);
    simulation->released_bytes += asset_bytes - entities->tally.asset_bytes + model_bytes;
}

void forget_things(Simulation *simulation, IdList *ids, Outcome *outcome)
{
    if (!ids->count)
        return;
    qsort(ids->items, ids->count, sizeof *ids->items, compare_ids);
    uint32_t known = 0; // a piece that was made and removed in one step never had an entity
    array_each (const carom_id, id, ids) {
        assert(carom_world_kind(simulation->physics, *id) == CAROM_KIND_NONE);
        Entity *entity = entities_find(&simulation->entities, *id);
        if (entity) {
            forget_entity(simulation, entity);
            ids->items[known++] = *id;
        }
    }
    ids->count = known;
    for (size_t i = simulation->holds.count; i-- > 0;)
        if (carom_world_kind(simulation->physics, simulation->holds.items[i].id) == CAROM_KIND_NONE)
            release_hold(simulation, simulation->holds.items[i].client);
    notice_removed(simulation, ids, outcome);
}
