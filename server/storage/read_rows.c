// Reads a world's rows, checks them, and resumes its history.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "server/base/log.h"
#include "server/storage/data_folder.h"
#include "server/storage/format.h"
#include "server/storage/rows.h"
#include "simulation/history/checkpoint.h"
#include "simulation/history/resume.h"

typedef struct {
    Database *database;
    const char *name;
    DigestList *damaged_meshes;
    Buffer origin, journal, checkpoint;
    StoredHistory stored;
} RowReader;

static bool fail_damaged(const RowReader *reader, const char *detail)
{
    return database_is_ok(reader->database) &&
           fail(&reader->database->error, CAROM_ERROR_STORAGE, "", "its rows are damaged (%s)", detail);
}

// The row's first two columns are a checksum and its content.
static bool append_checked(const RowReader *reader, sqlite3_stmt *row, Buffer *bytes)
{
    if (!row_matches_checksum(row))
        return fail_damaged(reader, "a checksum does not match");
    buffer_append(bytes, sqlite3_column_blob(row, 1), (size_t)sqlite3_column_bytes(row, 1));
    return true;
}

static EncodedValue read_one(const RowReader *reader, sqlite3_stmt *rows, Buffer *bytes)
{
    bytes->count = 0;
    while (database_next(reader->database, rows))
        append_checked(reader, rows, bytes);
    if (!bytes->count)
        fail_damaged(reader, "a row is missing");
    return (EncodedValue){bytes->items, bytes->count};
}

static bool fetch_checkpoint(void *context, uint64_t position, EncodedValue *bytes, carom_error *error)
{
    RowReader *reader = context;
    sqlite3_stmt *rows =
        QUERY(reader->database, "SELECT checksum, content FROM checkpoints WHERE world = ? AND position = ?",
              TEXT(reader->name), INTEGER(position));
    *bytes = read_one(reader, rows, &reader->checkpoint);
    *error = database_take_error(reader->database);
    return error->code == CAROM_OK;
}

static bool read_mesh(RowReader *reader, sqlite3_stmt *row, const char *digest)
{
    Arena arena = {0};
    carom_error error;
    const void *content = sqlite3_column_blob(row, 1);
    size_t size = (size_t)sqlite3_column_bytes(row, 1);
    Value *mesh = row_matches_checksum(row) ? value_parse(&arena, content, size, ENCODING_MESSAGEPACK, &error) : NULL;
    bool read = mesh && archive_add(&reader->stored.meshes, digest, mesh, &error);
    arena_free(&arena);
    return read;
}

static void read_meshes(RowReader *reader)
{
    sqlite3_stmt *rows = QUERY(reader->database,
                               "SELECT checksum, content, digest FROM meshes JOIN mesh_uses USING (digest)"
                               " WHERE world = ?",
                               TEXT(reader->name));
    uint32_t damaged_count = reader->damaged_meshes->count;
    while (database_next(reader->database, rows)) {
        Digest digest;
        (void)snprintf(digest.text, sizeof digest.text, "%s", database_text(rows, 2));
        if (!read_mesh(reader, rows, digest.text))
            array_push(reader->damaged_meshes, digest);
    }
    if (reader->damaged_meshes->count > damaged_count)
        fail_damaged(reader, "a mesh cannot be read");
}

static void read_checkpoint_index(RowReader *reader)
{
    sqlite3_stmt *rows =
        QUERY(reader->database, "SELECT position, tick FROM checkpoints WHERE world = ? ORDER BY position",
              TEXT(reader->name));
    while (database_next(reader->database, rows))
        array_push(&reader->stored.checkpoints,
                   (CheckpointIndex){(uint64_t)sqlite3_column_int64(rows, 0), (uint64_t)sqlite3_column_int64(rows, 1)});
}

// The rows must follow one another from the first checkpoint to at least the last.
static void read_journal(RowReader *reader)
{
    const CheckpointIndex *checkpoints = reader->stored.checkpoints.items;
    uint64_t start = checkpoints[0].position;
    Buffer *journal = &reader->journal;
    sqlite3_stmt *rows = QUERY(
        reader->database, "SELECT checksum, content, position, size FROM journal WHERE world = ? ORDER BY position",
        TEXT(reader->name));
    while (database_next(reader->database, rows)) {
        uint32_t before = journal->count;
        uint64_t position = (uint64_t)sqlite3_column_int64(rows, 2), size = (uint64_t)sqlite3_column_int64(rows, 3);
        if (append_checked(reader, rows, journal) && position == start + before && size <= journal->count - before)
            journal->count = before + (uint32_t)size;
        else
            fail_damaged(reader, "the journal has a gap");
    }
    if (checkpoints[reader->stored.checkpoints.count - 1].position - start > journal->count)
        fail_damaged(reader, "the journal ends early");
    reader->stored.journal = (EncodedValue){journal->items, journal->count};
}

// Keeps a history that the store is about to drop, as a file for `carom replay`. The file is named after its content,
// so that a second start on the same rows adds no second file.
static void keep_lost_history(const char *folder, const char *name, Buffer history)
{
    char *path = path_format("%s/%s-%.8s.carom", folder, name, digest_of_bytes(history.items, history.count).text);
    FILE *file = strchr(name, '/') ? NULL : fopen(path, "wb");
    if (file && fwrite(history.items, 1, history.count, file) == history.count && fflush(file) == 0 &&
        fsync(fileno(file)) == 0)
        log_line(LOG_WARN, "world %s: its earlier history is kept in %s", name, path);
    else
        log_line(LOG_ERROR, "world %s: its earlier history is lost, as %s cannot be written", name, path);
    if (file)
        (void)fclose(file);
    free(path);
}

static void tell_operator(const char *folder, const char *name, const ResumeReport *report)
{
    if (report->loss.code)
        log_line(LOG_WARN, "world %s: it cannot be rewound as far as before this start: %s", name,
                 report->loss.message);
    if (report->lost_history.count && folder)
        keep_lost_history(folder, name, report->lost_history);
    if (report->skipped_parts)
        log_line(LOG_WARN,
                 "world %s: %zu parts of its last operations are left out, as what they name is not there "
                 "with this build's physics",
                 name, report->skipped_parts);
}

History *rows_read(Database *database, const char *folder, const char *name, const SimulationOptions *options,
                   size_t memory_cap, DigestList *damaged_meshes, carom_error *error)
{
    RowReader reader = {database, name, damaged_meshes,
                        .stored = {.fetch_checkpoint = fetch_checkpoint, .context = &reader}};
    reader.stored.origin = read_one(
        &reader, QUERY(database, "SELECT checksum, content FROM scenes WHERE world = ?", TEXT(name)), &reader.origin);
    read_meshes(&reader);
    read_checkpoint_index(&reader);
    if (reader.stored.checkpoints.count)
        read_journal(&reader);
    else
        fail_damaged(&reader, "there is no checkpoint");

    carom_error cause = database_take_error(database);
    ResumeReport report = {0};
    History *history = cause.code ? NULL : history_resume(&reader.stored, options, memory_cap, &report, &cause);
    if (history)
        tell_operator(folder, name, &report);
    else
        fail(error, CAROM_ERROR_STORAGE, "", "the world \"%s\" in %s cannot be opened, and is left as it is: %s%s%s",
             name, database->path, cause.path, *cause.path ? ": " : "", cause.message);
    array_free(&report.lost_history);
    array_free(&reader.origin);
    array_free(&reader.journal);
    array_free(&reader.checkpoint);
    array_free(&reader.stored.checkpoints);
    mesh_list_free(&reader.stored.meshes);
    return history;
}
