// Reads a world's rows, checks them, and resumes its history.
#include <stdio.h>
#include <string.h>

#include "server/storage/rows.h"
#include "simulation/history/checkpoint.h"

typedef struct {
    Database *file;
    const char *name;
    Buffer origin, journal, checkpoint;
    StoredHistory stored;
} WorldRows;

static bool damaged(const WorldRows *world, const char *detail)
{
    char text[256];
    (void)snprintf(text, sizeof text, "in the world \"%s\", %s", world->name, detail);
    return database_damaged(world->file, text);
}

// The first two columns are a checksum and its content.
static bool append_checked(const WorldRows *world, sqlite3_stmt *row, Buffer *bytes)
{
    const char *checksum = (const char *)sqlite3_column_text(row, 0);
    const void *content = sqlite3_column_blob(row, 1);
    size_t size = (size_t)sqlite3_column_bytes(row, 1);
    if (!checksum || !content || strcmp(digest_of_bytes(content, size).text, checksum) != 0)
        return damaged(world, "a checksum does not match");
    buffer_append(bytes, content, size);
    return true;
}

static bool read_one(const WorldRows *world, sqlite3_stmt *rows, Buffer *bytes, EncodedValue *view)
{
    bytes->count = 0;
    while (database_next(world->file, rows))
        append_checked(world, rows, bytes);
    *view = (EncodedValue){bytes->items, bytes->count};
    return bytes->count || damaged(world, "a row is missing");
}

static bool fetch_checkpoint(void *context, uint64_t position, EncodedValue *bytes, carom_error *error)
{
    WorldRows *world = context;
    sqlite3_stmt *rows =
        QUERY(world->file, "SELECT checksum, content FROM checkpoints WHERE world = ? AND position = ?",
              TEXT(world->name), INTEGER(position));
    bool read = read_one(world, rows, &world->checkpoint, bytes);
    *error = world->file->fault;
    return read;
}

static void read_meshes(WorldRows *world)
{
    sqlite3_stmt *rows =
        QUERY(world->file, "SELECT checksum, content, digest FROM meshes JOIN mesh_uses USING (digest) WHERE world = ?",
              TEXT(world->name));
    while (database_next(world->file, rows)) {
        Buffer bytes = {0};
        Arena arena = {0};
        carom_error error;
        const char *content = (const char *)sqlite3_column_text(rows, 2);
        Value *mesh = append_checked(world, rows, &bytes)
                          ? value_parse(&arena, bytes.items, bytes.count, ENCODING_MESSAGEPACK, &error)
                          : NULL;
        if (!mesh || !content || !archive_add(&world->stored.meshes, content, mesh, &error))
            damaged(world, "a mesh cannot be read");
        arena_free(&arena);
        array_free(&bytes);
    }
}

static void read_checkpoint_places(WorldRows *world)
{
    sqlite3_stmt *rows = QUERY(world->file, "SELECT position, tick FROM checkpoints WHERE world = ? ORDER BY position",
                               TEXT(world->name));
    while (database_next(world->file, rows))
        array_push(&world->stored.checkpoints,
                   (CheckpointPlace){(uint64_t)sqlite3_column_int64(rows, 0), (uint64_t)sqlite3_column_int64(rows, 1)});
}

static void read_journal(WorldRows *world)
{
    const CheckpointPlace *places = world->stored.checkpoints.items;
    sqlite3_stmt *rows =
        QUERY(world->file, "SELECT checksum, content, position, size FROM journal WHERE world = ? ORDER BY position",
              TEXT(world->name));
    while (database_next(world->file, rows)) {
        size_t before = world->journal.count, size = (size_t)sqlite3_column_int64(rows, 3);
        if (append_checked(world, rows, &world->journal) &&
            (uint64_t)sqlite3_column_int64(rows, 2) == places[0].position + before &&
            size <= world->journal.count - before)
            world->journal.count = before + size;
        else
            damaged(world, "the journal has a gap");
    }
    if (places[world->stored.checkpoints.count - 1].position - places[0].position > world->journal.count)
        damaged(world, "the journal ends early");
    world->stored.journal = (EncodedValue){world->journal.items, world->journal.count};
}

History *rows_read(Database *database, const char *name, const SimulationOptions *options, size_t memory)
{
    WorldRows world = {database, name, .stored = {.fetch_checkpoint = fetch_checkpoint, .context = &world}};
    read_one(&world, QUERY(database, "SELECT checksum, content FROM scenes WHERE world = ?", TEXT(name)), &world.origin,
             &world.stored.origin);
    read_meshes(&world);
    read_checkpoint_places(&world);
    if (world.stored.checkpoints.count)
        read_journal(&world);
    else
        damaged(&world, "there is no checkpoint");
    carom_error error;
    History *history = database_is_sound(database) ? history_resume(&world.stored, options, memory, &error) : NULL;
    if (!history && database_is_sound(database))
        fail(&database->fault, CAROM_ERROR_STORAGE, "", "cannot resume the world \"%s\" from %s: %s: %s", name,
             database->path, error.path, error.message);
    array_free(&world.origin);
    array_free(&world.journal);
    array_free(&world.checkpoint);
    array_free(&world.stored.checkpoints);
    mesh_list_free(&world.stored.meshes);
    return history;
}
