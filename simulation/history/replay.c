#include "simulation/history/replay.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "simulation/history/checkpoint.h"
#include "simulation/history/history_internal.h"
#include "simulation/scene/writing.h"

enum { REPLAY_VERSION = 1 };
static const char SIGNATURE[] = "carom replay\n";

typedef struct {
    uint32_t version;
    const char *release, *hash;
    uint64_t ticks;
    EncodedValue scene, meshes, checkpoint, journal;
} ReplayItem;

#define AT(member) offsetof(ReplayItem, member)
#define PART(name)                                                                                                     \
    {                                                                                                                  \
#name, &bytes_key, AT(name), "", .required = true                                                              \
    }

static const Schema replay_schema = {
    "replay",
    sizeof(ReplayItem),
    .keys = KEYS({"version", &whole_key, AT(version), "", RANGE(1, REPLAY_VERSION), .required = true},
                 {"release", &text_key, AT(release), "", .high = 64, .required = true},
                 {"ticks", &long_key, AT(ticks), "", RANGE(0, 1e15)}, {"hash", &text_key, AT(hash), "", .high = 16},
                 PART(scene), PART(meshes), PART(checkpoint), PART(journal)),
};

static Buffer encode_meshes(const MeshList *meshes)
{
    Writer out = {.format = ENCODING_MESSAGEPACK};
    write_map(&out);
    array_each (const NamedMesh, entry, meshes)
        if (mesh_list_find(meshes, NULL, entry->content.text) == entry)
            write_mesh(write_key(&out, entry->content.text), entry, FOR_SAVING);
    write_end(&out);
    return out.bytes;
}

void history_write_replay(History *history, Buffer *file)
{
    const Scene *origin = &history->world->origin;
    const Keyframe *first = history->timeline.keyframes.items;
    MeshList meshes = {0};
    mesh_list_include_all(&meshes, &origin->meshes);
    timeline_gather_meshes(&history->timeline, first->position, &meshes);
    Buffer checkpoint = checkpoint_encode(first->state, &meshes), triangles = encode_meshes(&meshes);
    char hash[17];
    (void)snprintf(hash, sizeof hash, "%016" PRIx64, carom_world_hash(history->world->physics));
    ReplayItem item = {.version = REPLAY_VERSION,
                       .release = CAROM_VERSION,
                       .hash = history->rewinding ? NULL : hash,
                       .ticks = (history->rewinding ? history->before_rewind->tick : history_tick(history)) -
                                first->state->tick,
                       .scene = {origin->source.items, origin->source.count},
                       .meshes = {triangles.items, triangles.count},
                       .checkpoint = {checkpoint.items, checkpoint.count},
                       .journal = timeline_slice(&history->timeline, first->position, history->position)};
    Writer out = {ENCODING_MESSAGEPACK, .bytes = *file};
    buffer_append(&out.bytes, SIGNATURE, strlen(SIGNATURE));
    schema_write(&(SchemaWriter){.out = &out}, &replay_schema, &item);
    *file = out.bytes;
    array_free(&checkpoint);
    array_free(&triangles);
    mesh_list_free(&meshes);
}

static bool decode_meshes(EncodedValue bytes, MeshList *archive, carom_error *error)
{
    Arena arena = {0};
    Value *map = value_parse(&arena, bytes.bytes, bytes.size, ENCODING_MESSAGEPACK, error);
    bool read = map && (map->type == VALUE_MAP || fail(error, CAROM_ERROR_INVALID, "meshes", "must be a map"));
    for (uint32_t i = 0; read && i < map->count; i++)
        read = archive_add(archive, map->members[i].key, &map->members[i].content, error);
    arena_free(&arena);
    return read;
}

static bool read_item(Arena *arena, const char *bytes, size_t size, ReplayItem *item, carom_error *error)
{
    size_t skip = strlen(SIGNATURE);
    if (size < skip || memcmp(bytes, SIGNATURE, skip) != 0)
        return fail(error, CAROM_ERROR_INVALID, "",
                    "is not a replay file; get one from a server's /worlds/NAME/history");
    Value *root = value_parse(arena, bytes + skip, size - skip, ENCODING_MESSAGEPACK, error);
    if (!root)
        return fail(error, CAROM_ERROR_SYNTAX, "", "is damaged or cut short: %s", error->message);
    const Value *version = value_get(root, "version");
    if (version && version->type == VALUE_INTEGER && version->integer > REPLAY_VERSION)
        return fail(error, CAROM_ERROR_INVALID, "version",
                    "is %" PRId64 ", but this release reads up to version %d; get a newer Carom", version->integer,
                    REPLAY_VERSION);
    return schema_read(&(SchemaReader){arena, .error = error}, &replay_schema, root, item);
}

bool replay_open(Replay *replay, const void *bytes, size_t size, const SimulationOptions *options, carom_error *error)
{
    ReplayItem item = {0};
    if (!read_item(&replay->memory, bytes, size, &item, error) || !decode_meshes(item.meshes, &replay->meshes, error))
        return false;
    replay->release = item.release;
    replay->ticks = item.ticks;
    replay->hash = item.hash;
    replay->player = (JournalPlayer){item.journal, .archive = &replay->meshes};
    replay->world = checkpoint_open_origin(item.scene, &replay->meshes, options, error);
    return replay->world && checkpoint_decode(replay->world, item.checkpoint, &replay->meshes, &replay->exact, error);
}

void replay_close(Replay *replay)
{
    simulation_destroy(replay->world);
    array_free(&replay->player.scratch);
    mesh_list_free(&replay->meshes);
    arena_free(&replay->memory);
}
