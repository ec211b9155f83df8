#include "simulation/state/removal.h"

#include <assert.h>

#include "simulation/scene/footprint.h"
#include "simulation/state/notices.h"

IdList attachments_of(const Simulation *simulation, carom_id body)
{
    IdList ids = {0};
    size_t count;
    carom_body_attachments(simulation->physics, body, NULL, 0, &count, NULL);
    array_resize(&ids, count);
    if (count)
        carom_body_attachments(simulation->physics, body, ids.items, count, &count, NULL);
    return ids;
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
    bool has_model = entity->kind != CAROM_KIND_JOINT && entity->bytes > BODY_BYTES; // a soft model or a path
    uint64_t model_bytes = has_model ? entity->bytes - BODY_BYTES : 0;
    entities_remove(entities, entity);
    simulation->released_bytes += asset_bytes - entities->tally.asset_bytes + model_bytes;
}

static void forget(Simulation *simulation, IdList *ids, Outcome *outcome)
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

void remove_things(Simulation *simulation, const IdList *ids, Outcome *outcome)
{
    EntityTable *entities = &simulation->entities;
    IdList gone = {0};
    array_each (const carom_id, id, ids) {
        IdList attachments = attachments_of(simulation, *id);
        carom_status status = carom_world_remove(simulation->physics, *id);
        if (status == CAROM_ERROR_MEMORY)
            heap_exhausted();
        if (status == CAROM_OK)
            array_push(&gone, *id);
        array_each (const carom_id, attachment, &attachments) {
            if (carom_world_kind(simulation->physics, *attachment) == CAROM_KIND_NONE)
                array_push(&gone, *attachment);
            else
                entities_measure_again(entities, entities_find(entities, *attachment), simulation->physics);
        }
        array_free(&attachments);
    }
    forget(simulation, &gone, outcome);
    array_free(&gone);
}

void forget_things(Simulation *simulation, IdList *ids, Outcome *outcome)
{
    EntityTable *entities = &simulation->entities;
    size_t bodies = entities->counts[CAROM_KIND_BODY];
    forget(simulation, ids, outcome);
    if (!entities->counts[CAROM_KIND_SOFT] || entities->counts[CAROM_KIND_BODY] == bodies)
        return;
    array_each (Entity, entity, &entities->all) // it is too late to ask which of them were pinned to those bodies
        if (entity->kind == CAROM_KIND_SOFT)
            entities_measure_again(entities, entity, simulation->physics);
}
