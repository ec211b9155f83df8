// Reads a world's rows, checks them, and resumes its history.
#include <stdio.h>
#include <string.h>

#include "protocol/history/checkpoint.h"
#include "server/store/rows.h"

typedef struct {
    database *file;
    const char *name;
    buffer origin, journal, checkpoint;
    stored_history stored;
} world_rows;

static bool damaged(const world_rows *world, const char *detail)
{
    char text[256];
    (void)snprintf(text, sizeof text, "in the world \"%s\", %s", world->name, detail);
    return database_damaged(world->file, text);
}

// The first two columns are a checksum and its content.
static bool append_checked(const world_rows *world, sqlite3_stmt *row, buffer *bytes)
{
    const char *checksum = (const char *)sqlite3_column_text(row, 0);
    const void *content = sqlite3_column_blob(row, 1);
    size_t size = (size_t)sqlite3_column_bytes(row, 1);
    if (!checksum || !content || strcmp(digest_of_bytes(content, size).text, checksum) != 0)
        return damaged(world, "a checksum does not match");
    buffer_append(bytes, content, size);
    return true;
}

static bool read_one(const world_rows *world, sqlite3_stmt *rows, buffer *bytes, encoded_value *view)
{
    bytes->count = 0;
    while (database_next(world->file, rows))
        append_checked(world, rows, bytes);
    *view = (encoded_value){bytes->items, bytes->count};
    return bytes->count || damaged(world, "a row is missing");
}

static bool fetch_checkpoint(void *context, uint64_t position, encoded_value *bytes, problem *why)
{
    world_rows *world = context;
    sqlite3_stmt *rows =
        QUERY(world->file, "SELECT checksum, content FROM checkpoints WHERE world = ? AND position = ?",
              TEXT(world->name), INTEGER(position));
    bool read = read_one(world, rows, &world->checkpoint, bytes);
    *why = world->file->fault;
    return read;
}

static void read_meshes(world_rows *world)
{
    sqlite3_stmt *rows =
        QUERY(world->file, "SELECT checksum, content, digest FROM meshes JOIN mesh_uses USING (digest) WHERE world = ?",
              TEXT(world->name));
    while (database_next(world->file, rows)) {
        buffer bytes = {0};
        arena memory = {0};
        problem why;
        const char *content = (const char *)sqlite3_column_text(rows, 2);
        value *mesh = append_checked(world, rows, &bytes)
                          ? value_parse(&memory, bytes.items, bytes.count, ENCODING_MESSAGEPACK, &why)
                          : NULL;
        if (!mesh || !content || !archive_add(&world->stored.meshes, content, mesh, &why))
            damaged(world, "a mesh cannot be read");
        arena_free(&memory);
        list_free(&bytes);
    }
}

static void read_checkpoint_places(world_rows *world)
{
    sqlite3_stmt *rows = QUERY(world->file, "SELECT position, tick FROM checkpoints WHERE world = ? ORDER BY position",
                               TEXT(world->name));
    while (database_next(world->file, rows))
        list_push(&world->stored.checkpoints,
                  (checkpoint_place){(uint64_t)sqlite3_column_int64(rows, 0), (uint64_t)sqlite3_column_int64(rows, 1)});
}

static void read_journal(world_rows *world)
{
    const checkpoint_place *places = world->stored.checkpoints.items;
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
    world->stored.journal = (encoded_value){world->journal.items, world->journal.count};
}

history *rows_read(database *file, const char *name, const simulation_options *options, size_t memory)
{
    world_rows world = {file, name, .stored = {.fetch_checkpoint = fetch_checkpoint, .context = &world}};
    read_one(&world, QUERY(file, "SELECT checksum, content FROM scenes WHERE world = ?", TEXT(name)), &world.origin,
             &world.stored.origin);
    read_meshes(&world);
    read_checkpoint_places(&world);
    if (world.stored.checkpoints.count)
        read_journal(&world);
    else
        damaged(&world, "there is no checkpoint");
    problem why;
    history *past = database_is_sound(file) ? history_resume(&world.stored, options, memory, &why) : NULL;
    if (!past && database_is_sound(file))
        refuse(&file->fault, PROBLEM_STORAGE, "", "cannot resume the world \"%s\" from %s: %s: %s", name, file->path,
               why.path, why.message);
    list_free(&world.origin);
    list_free(&world.journal);
    list_free(&world.checkpoint);
    list_free(&world.stored.checkpoints);
    mesh_list_free(&world.stored.meshes);
    return past;
}
