#include "simulation/state/notices.h"

#include <assert.h>

#include "simulation/state/describe.h"

void notice_begin(const Simulation *simulation, NoticeType type, Writer *out)
{
    assert(type != NOTICE_AFRESH);
    static const char *const names[] = {[NOTICE_ADDED] = "added",     [NOTICE_REMOVED] = "removed",
                                        [NOTICE_CHANGED] = "changed", [NOTICE_CONFIGURED] = "configured",
                                        [NOTICE_JOINED] = "joined",   [NOTICE_PLAYER_CHANGED] = "player",
                                        [NOTICE_LEFT] = "left",       [NOTICE_KICKED] = "left",
                                        [NOTICE_MESSAGE] = "message", [NOTICE_PRIVATE_MESSAGE] = "message"};
    *out = (Writer){.format = ENCODING_MESSAGEPACK};
    write_map(out);
    write_string(write_key(out, "type"), names[type]);
    write_integer(write_key(out, "tick"), (int64_t)carom_world_definition(simulation->physics).tick);
}

Notice *notice_end(NoticeType type, const IdList *ids, Writer *out, Outcome *outcome)
{
    assert(out->depth == 1);
    write_end(out);
    if (outcome->silent) {
        array_free(&out->bytes);
        return NULL;
    }
    Notice notice = {type, .message = out->bytes};
    array_each (const carom_id, id, ids)
        array_push(&notice.ids, *id);
    array_push(&outcome->notices, notice);
    return &outcome->notices.items[outcome->notices.count - 1];
}

void notice_added(Simulation *simulation, carom_id first, const MeshList *meshes, Outcome *outcome)
{
    const EntityList *all = &simulation->entities.all;
    size_t start = entities_index_from(&simulation->entities, first);
    IdList ids = {0};
    for (size_t i = start; !outcome->silent && i < all->count; i++) {
        if (all->items[i].kind == CAROM_KIND_NONE)
            continue;
        array_push(&ids, all->items[i].label.id);
        outcome->tells_secrets |= is_secret(&all->items[i].label);
    }
    if (outcome->silent || (!ids.count && !meshes->count))
        return;
    Writer out;
    SceneWriting writing = {.purpose = FOR_VIEWERS};
    mesh_list_include_all(&writing.meshes, meshes);
    notice_begin(simulation, NOTICE_ADDED, &out);
    write_contents(simulation, start, &writing, &out);
    notice_end(NOTICE_ADDED, &ids, &out, outcome);
    scene_writing_free(&writing);
    array_free(&ids);
}

void notice_removed(const Simulation *simulation, const IdList *ids, Outcome *outcome)
{
    if (!ids->count)
        return;
    Writer out;
    notice_begin(simulation, NOTICE_REMOVED, &out);
    write_ids(write_key(&out, "ids"), ids->items, ids->count);
    notice_end(NOTICE_REMOVED, ids, &out, outcome);
}

void notice_afresh(Outcome *outcome)
{
    if (!outcome->silent)
        array_push(&outcome->notices, (Notice){.type = NOTICE_AFRESH});
}

void notices_truncate(Outcome *outcome, size_t count)
{
    assert(count <= outcome->notices.count);
    while (outcome->notices.count > count) {
        Notice *last = &outcome->notices.items[--outcome->notices.count];
        array_free(&last->message);
        array_free(&last->ids);
    }
}
