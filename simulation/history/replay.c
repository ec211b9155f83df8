#include "simulation/history/replay.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "simulation/history/checkpoint.h"
#include "simulation/history/history_internal.h"
#include "simulation/scene/writing.h"

enum {
    REPLAY_VERSION = 2, // which added `next_id` to the journal's operations
    HASH_DIGITS = 16,
    RELEASE_LENGTH_LIMIT = 64,
};

static const char SIGNATURE[] = "carom replay\n";

#define AT(member) offsetof(ReplayContent, member)
#define PART(name)                                                                                                     \
    {                                                                                                                  \
#name, &bytes_key, AT(name), "", .required = true                                                              \
    }

static const Schema replay_schema = {
    "replay",
    sizeof(ReplayContent),
    .keys = KEYS({"version", &whole_key, AT(version), "", RANGE(1, REPLAY_VERSION), .required = true},
                 {"release", &text_key, AT(release), "", .high = RELEASE_LENGTH_LIMIT},
                 {"ticks", &long_key, AT(ticks), "", RANGE(0, LAST_STORED_TICK)},
                 {"hash", &text_key, AT(hash), "", .high = HASH_DIGITS}, PART(scene), PART(meshes), PART(checkpoint),
                 PART(journal)),
};

static Buffer encode_meshes(const MeshList *meshes)
{
    Writer out = {.format = ENCODING_MESSAGEPACK};
    write_map(&out);
    array_each (const NamedMesh, mesh, meshes)
        if (mesh_list_find(meshes, NULL, mesh->content.text) == mesh)
            write_mesh(write_key(&out, mesh->content.text), mesh, FOR_SAVING);
    write_end(&out);
    return out.bytes;
}

void replay_write(ReplayContent content, const MeshList *meshes, Buffer *file)
{
    Buffer encoded_meshes = encode_meshes(meshes);
    content.version = REPLAY_VERSION;
    content.meshes = (EncodedValue){encoded_meshes.items, encoded_meshes.count};
    Writer out = {ENCODING_MESSAGEPACK, .bytes = *file};
    buffer_append(&out.bytes, SIGNATURE, strlen(SIGNATURE));
    schema_write(&(SchemaWriter){.out = &out}, &replay_schema, &content);
    *file = out.bytes;
    array_free(&encoded_meshes);
}

static void format_hash(const Simulation *simulation, char text[HASH_DIGITS + 1])
{
    (void)snprintf(text, HASH_DIGITS + 1, "%016" PRIx64, carom_world_hash(simulation->physics));
}

void history_write_replay(History *history, Buffer *file)
{
    assert(!history->rewinding);
    const Scene *origin = &history->simulation->origin;
    const Keyframe *first = history->timeline.keyframes.items;
    MeshList meshes = {0};
    mesh_list_include_all(&meshes, &origin->meshes);
    timeline_gather_meshes(&history->timeline, first->position, &meshes);
    Buffer checkpoint = checkpoint_encode(first->snapshot, &meshes);
    char hash[HASH_DIGITS + 1];
    format_hash(history->simulation, hash);
    ReplayContent content = {.release = CAROM_VERSION,
                             .hash = hash,
                             .ticks = history_tick(history) - first->snapshot->tick,
                             .scene = {origin->source.items, origin->source.count},
                             .checkpoint = {checkpoint.items, checkpoint.count},
                             .journal = timeline_slice(&history->timeline, first->position, history->position)};
    replay_write(content, &meshes, file);
    array_free(&checkpoint);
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

static bool read_content(Arena *arena, const char *bytes, size_t size, ReplayContent *content, carom_error *error)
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
    return schema_read(&(SchemaReader){arena, .error = error}, &replay_schema, root, content);
}

bool replay_open(Replay *replay, const void *bytes, size_t size, const SimulationOptions *options, carom_error *error)
{
    ReplayContent *content = &replay->content;
    if (!read_content(&replay->arena, bytes, size, content, error) ||
        !decode_meshes(content->meshes, &replay->meshes, error))
        return false;
    replay->player = (JournalPlayer){content->journal, .archive = &replay->meshes};
    replay->simulation = checkpoint_open_origin(content->scene, &replay->meshes, options, error);
    return replay->simulation &&
           checkpoint_decode(replay->simulation, content->checkpoint, &replay->meshes, &replay->inexact, error);
}

bool replay_check(const Replay *replay, carom_error *error)
{
    char hash[HASH_DIGITS + 1];
    format_hash(replay->simulation, hash);
    const char *release = replay->content.release ? replay->content.release : "";
    uint64_t tick = replay->player.first_difference;

    // The hash of the whole state covers the solver's caches, so only the build that recorded it can match it.
    if (!tick && (replay->inexact.code || !replay->content.hash || strcmp(replay->content.hash, hash) == 0))
        return true;
    tick = tick ? tick : carom_world_definition(replay->simulation->physics).tick;
    if (!replay->inexact.code && strcmp(release, CAROM_VERSION) == 0)
        return fail(error, CAROM_ERROR_INVALID, "",
                    "tick %" PRIu64 " is the first whose hash differs from the recording", tick);
    return fail(error, CAROM_ERROR_INVALID, "",
                "tick %" PRIu64 " is the first whose hash differs from the recording. The cause is other physics: "
                "another build of Carom%s%s made the file, and only that build can repeat it to the bit",
                tick, *release ? " " : "", release);
}

void replay_close(Replay *replay)
{
    simulation_destroy(replay->simulation);
    array_free(&replay->player.scratch);
    mesh_list_free(&replay->meshes);
    arena_free(&replay->arena);
}
