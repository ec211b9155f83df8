#include "protocol/state/notices.h"

#include "protocol/state/describe.h"

void notice_begin(const simulation *world, notice_type type, writer *out)
{
    static const char *const names[] = {[NOTICE_ADDED] = "added",
                                        [NOTICE_REMOVED] = "removed",
                                        [NOTICE_CHANGED] = "changed",
                                        [NOTICE_CONFIGURED] = "configured"};
    *out = (writer){.format = ENCODING_MESSAGEPACK};
    write_map(out);
    write_string(write_key(out, "type"), names[type]);
    write_integer(write_key(out, "tick"), (int64_t)carom_world_definition(world->physics).tick);
}

void notice_end(notice_type type, const id_list *ids, writer *out, outcome *result)
{
    write_end(out);
    if (result->silent) {
        list_free(&out->bytes);
        return;
    }
    notice made = {type, .message = out->bytes};
    list_each (const carom_id, id, ids)
        list_push(&made.ids, *id);
    list_push(&result->notices, made);
}

void notice_added(simulation *world, carom_id first, const mesh_list *meshes, outcome *result)
{
    const entity_list *all = &world->entities.all;
    size_t start = all->count;
    while (start > 0 && all->items[start - 1].label.id >= first)
        start--;
    if (result->silent || (start == all->count && !meshes->count))
        return;
    id_list ids = {0};
    for (size_t i = start; i < all->count; i++)
        list_push(&ids, all->items[i].label.id);
    writer out;
    scene_writing writing = {.purpose = FOR_VIEWERS};
    mesh_list_include_all(&writing.meshes, meshes);
    notice_begin(world, NOTICE_ADDED, &out);
    write_contents(world, start, &writing, &out);
    notice_end(NOTICE_ADDED, &ids, &out, result);
    scene_writing_free(&writing);
    list_free(&ids);
}

void notice_removed(const simulation *world, const id_list *ids, outcome *result)
{
    if (!ids->count)
        return;
    writer out;
    notice_begin(world, NOTICE_REMOVED, &out);
    write_ids(write_key(&out, "ids"), ids->items, ids->count);
    notice_end(NOTICE_REMOVED, ids, &out, result);
}

void notice_afresh(outcome *result)
{
    if (!result->silent)
        list_push(&result->notices, (notice){.type = NOTICE_AFRESH});
}

void notices_truncate(outcome *result, size_t count)
{
    while (result->notices.count > count) {
        notice *last = &result->notices.items[--result->notices.count];
        list_free(&last->message);
        list_free(&last->ids);
    }
}
