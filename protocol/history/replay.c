#include "protocol/history/replay.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "protocol/history/checkpoint.h"
#include "protocol/history/inside.h"
#include "protocol/scene/writing.h"

enum { REPLAY_VERSION = 1 };
static const char SIGNATURE[] = "carom replay\n";

typedef struct {
    uint32_t version;
    const char *release, *hash;
    uint64_t ticks;
    encoded_value scene, meshes, checkpoint, journal;
} replay_item;

#define AT(member) offsetof(replay_item, member)
#define PART(name)                                                                                                     \
    {                                                                                                                  \
#name, &bytes_key, AT(name), "", .required = true                                                              \
    }

static const form replay_form = {
    "replay",
    sizeof(replay_item),
    .keys = KEYS({"version", &whole_key, AT(version), "", RANGE(1, REPLAY_VERSION), .required = true},
                 {"release", &text_key, AT(release), "", .high = 64, .required = true},
                 {"ticks", &long_key, AT(ticks), "", RANGE(0, 1e15)}, {"hash", &text_key, AT(hash), "", .high = 16},
                 PART(scene), PART(meshes), PART(checkpoint), PART(journal)),
};

static buffer encode_meshes(const mesh_list *meshes)
{
    writer out = {.format = ENCODING_MESSAGEPACK};
    write_map(&out);
    list_each (const named_mesh, entry, meshes)
        if (mesh_list_find(meshes, NULL, entry->content.text) == entry)
            write_mesh(write_key(&out, entry->content.text), entry, FOR_SAVING);
    write_end(&out);
    return out.bytes;
}

void history_write_replay(history *past, buffer *file)
{
    const scene *origin = &past->world->origin;
    const keyframe *first = past->past.keyframes.items;
    mesh_list meshes = {0};
    mesh_list_include_all(&meshes, &origin->meshes);
    timeline_gather_meshes(&past->past, first->position, &meshes);
    buffer checkpoint = checkpoint_encode(first->state, &meshes), triangles = encode_meshes(&meshes);
    char hash[17];
    (void)snprintf(hash, sizeof hash, "%016" PRIx64, carom_world_hash(past->world->physics));
    replay_item item = {.version = REPLAY_VERSION,
                        .release = CAROM_VERSION,
                        .hash = past->rewinding ? NULL : hash,
                        .ticks =
                            (past->rewinding ? past->before_rewind->tick : history_tick(past)) - first->state->tick,
                        .scene = {origin->source.items, origin->source.count},
                        .meshes = {triangles.items, triangles.count},
                        .checkpoint = {checkpoint.items, checkpoint.count},
                        .journal = timeline_slice(&past->past, first->position, past->position)};
    writer out = {ENCODING_MESSAGEPACK, .bytes = *file};
    buffer_append(&out.bytes, SIGNATURE, strlen(SIGNATURE));
    form_write(&(form_writer){.out = &out}, &replay_form, &item);
    *file = out.bytes;
    list_free(&checkpoint);
    list_free(&triangles);
    mesh_list_free(&meshes);
}

static bool decode_meshes(encoded_value bytes, mesh_list *archive, problem *why)
{
    arena memory = {0};
    value *map = value_parse(&memory, bytes.bytes, bytes.size, ENCODING_MESSAGEPACK, why);
    bool read = map && (map->type == VALUE_MAP || refuse(why, PROBLEM_INVALID, "meshes", "must be a map"));
    for (uint32_t i = 0; read && i < map->count; i++)
        read = archive_add(archive, map->members[i].key, &map->members[i].content, why);
    arena_free(&memory);
    return read;
}

static bool read_item(arena *memory, const char *bytes, size_t size, replay_item *item, problem *why)
{
    size_t skip = strlen(SIGNATURE);
    if (size < skip || memcmp(bytes, SIGNATURE, skip) != 0)
        return refuse(why, PROBLEM_INVALID, "", "is not a replay file; get one from a server's /worlds/NAME/history");
    value *root = value_parse(memory, bytes + skip, size - skip, ENCODING_MESSAGEPACK, why);
    if (!root)
        return refuse(why, PROBLEM_SYNTAX, "", "is damaged or cut short: %s", why->message);
    const value *version = value_get(root, "version");
    if (version && version->type == VALUE_INTEGER && version->integer > REPLAY_VERSION)
        return refuse(why, PROBLEM_INVALID, "version",
                      "is %" PRId64 ", but this release reads up to version %d; get a newer Carom", version->integer,
                      REPLAY_VERSION);
    return form_read(&(form_reader){memory, .why = why}, &replay_form, root, item);
}

bool replay_open(replay *film, const void *bytes, size_t size, const simulation_options *options, problem *why)
{
    replay_item item = {0};
    if (!read_item(&film->memory, bytes, size, &item, why) || !decode_meshes(item.meshes, &film->meshes, why))
        return false;
    film->release = item.release;
    film->ticks = item.ticks;
    film->hash = item.hash;
    film->player = (journal_player){item.journal, .archive = &film->meshes};
    film->world = checkpoint_open_origin(item.scene, &film->meshes, options, why);
    return film->world && checkpoint_decode(film->world, item.checkpoint, &film->meshes, &film->exact, why);
}

void replay_close(replay *film)
{
    simulation_destroy(film->world);
    list_free(&film->player.scratch);
    mesh_list_free(&film->meshes);
    arena_free(&film->memory);
}
