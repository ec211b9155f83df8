// Writes a world's changes as rows, and prunes the old ones.
#include <assert.h>

#include "server/storage/format.h"
#include "server/storage/rows.h"
#include "simulation/history/checkpoint.h"
#include "simulation/scene/writing.h"

static const uint64_t LAST_POSITION = INT64_MAX; // beyond any in a journal

typedef struct {
    Database *database;
    const char *name;
    const DigestList *damaged_meshes;
} RowWriter;

static Digest checksum_of(Buffer content)
{
    return digest_of_bytes(content.items, content.count);
}

static bool has_mesh(const RowWriter *writer, const char *digest)
{
    array_each (const Digest, damaged, writer->damaged_meshes)
        if (strcmp(damaged->text, digest) == 0)
            return false;
    return EXECUTE(writer->database, "SELECT 1 FROM meshes WHERE digest = ?", TEXT(digest));
}

// Stores the meshes that are new, and keeps all of them for as long as the world's rows reach back to `position`.
static void use_meshes(const RowWriter *writer, const MeshList *meshes, uint64_t position)
{
    array_each (const NamedMesh, mesh, meshes) {
        const char *digest = mesh->content.text;
        EXECUTE(writer->database,
                "INSERT INTO mesh_uses VALUES (?, ?, ?)"
                " ON CONFLICT DO UPDATE SET position = excluded.position WHERE position < excluded.position",
                TEXT(writer->name), TEXT(digest), INTEGER(position));
        if (has_mesh(writer, digest))
            continue;
        Writer out = {.format = ENCODING_MESSAGEPACK};
        write_mesh(&out, mesh, FOR_SAVING);
        Digest checksum = checksum_of(out.bytes);
        EXECUTE(writer->database, "REPLACE INTO meshes VALUES (?, ?, ?)", TEXT(digest), TEXT(checksum.text),
                BLOB(out.bytes));
        array_free(&out.bytes);
    }
}

static void drop_unused_meshes(Database *database)
{
    database_run(database, "DELETE FROM meshes WHERE digest NOT IN (SELECT digest FROM mesh_uses)");
}

// `position` is a checkpoint's, and no row of the journal spans one.
static void drop_before(const RowWriter *writer, uint64_t position)
{
    Database *database = writer->database;
    const char *name = writer->name;
    EXECUTE(database, "DELETE FROM checkpoints WHERE world = ? AND position < ?", TEXT(name), INTEGER(position));
    EXECUTE(database, "DELETE FROM journal WHERE world = ? AND position < ?", TEXT(name), INTEGER(position));
    EXECUTE(database, "DELETE FROM mesh_uses WHERE world = ? AND position < ?", TEXT(name), INTEGER(position));
}

// A row of the journal that spans `position` keeps its content, and so its checksum. Only its `size` shrinks.
static void drop_after(const RowWriter *writer, uint64_t position)
{
    Database *database = writer->database;
    const char *name = writer->name;
    EXECUTE(database, "DELETE FROM checkpoints WHERE world = ? AND position > ?", TEXT(name), INTEGER(position));
    EXECUTE(database, "DELETE FROM journal WHERE world = ? AND position >= ?", TEXT(name), INTEGER(position));
    EXECUTE(database, "UPDATE journal SET size = ?2 - position WHERE world = ?1 AND position + size > ?2", TEXT(name),
            INTEGER(position));
}

// Keeps the checkpoint at `end`, and older ones while they fit, back to the first at or before `start`.
static void prune(const RowWriter *writer, uint64_t start, uint64_t end, uint64_t history_size)
{
    sqlite3_stmt *rows = QUERY(
        writer->database, "SELECT position, length(content) FROM checkpoints WHERE world = ? ORDER BY position DESC",
        TEXT(writer->name));
    uint64_t oldest = end, checkpoint_bytes = 0;
    while (database_next(writer->database, rows)) {
        uint64_t position = (uint64_t)sqlite3_column_int64(rows, 0);
        checkpoint_bytes += (uint64_t)sqlite3_column_int64(rows, 1);
        if (oldest > start && checkpoint_bytes + (end - position) <= history_size)
            oldest = position;
    }
    drop_before(writer, oldest);
    drop_unused_meshes(writer->database);
}

static void write_checkpoint(const RowWriter *writer, const Snapshot *snapshot, uint64_t position)
{
    MeshList meshes = {0};
    Buffer content = checkpoint_encode(snapshot, &meshes);
    Digest checksum = checksum_of(content);
    EXECUTE(writer->database, "REPLACE INTO checkpoints VALUES (?, ?, ?, ?, ?)", TEXT(writer->name), INTEGER(position),
            INTEGER(snapshot->tick), TEXT(checksum.text), BLOB(content));
    use_meshes(writer, &meshes, position);
    array_free(&content);
    mesh_list_free(&meshes);
}

// Deleting the world's row deletes all that refers to it.
static void write_origin(const RowWriter *writer, const HistoryChanges *changes)
{
    Digest checksum = checksum_of(changes->origin);
    EXECUTE(writer->database, "DELETE FROM worlds WHERE name = ?", TEXT(writer->name));
    EXECUTE(writer->database, "INSERT INTO worlds VALUES (?, 0)", TEXT(writer->name));
    EXECUTE(writer->database, "INSERT INTO scenes VALUES (?, ?, ?)", TEXT(writer->name), TEXT(checksum.text),
            BLOB(changes->origin));
    use_meshes(writer, &changes->origin_meshes, LAST_POSITION);
}

static void write_journal(const RowWriter *writer, const HistoryChanges *changes)
{
    Digest checksum = checksum_of(changes->journal);
    EXECUTE(writer->database, "INSERT INTO journal VALUES (?, ?, ?, ?, ?)", TEXT(writer->name), INTEGER(changes->from),
            INTEGER(changes->journal.count), TEXT(checksum.text), BLOB(changes->journal));
    use_meshes(writer, &changes->meshes, changes->from + changes->journal.count);
}

void rows_write(Database *database, const char *name, const HistoryChanges *changes, uint64_t history_size,
                const DigestList *damaged_meshes)
{
    assert(!changes->origin.count || changes->drops_past);
    assert(changes->checkpoint || !(changes->drops_past || changes->drops_future));
    const RowWriter writer = {database, name, damaged_meshes};
    if (changes->origin.count)
        write_origin(&writer, changes);
    EXECUTE(database, "UPDATE worlds SET last_client = ?2 WHERE name = ?1 AND last_client < ?2", TEXT(name),
            INTEGER(changes->last_client));
    if (changes->drops_past)
        drop_before(&writer, LAST_POSITION);
    else if (changes->drops_future)
        drop_after(&writer, changes->from);
    if (changes->first_checkpoint)
        write_checkpoint(&writer, changes->first_checkpoint, changes->from);
    if (changes->journal.count)
        write_journal(&writer, changes);
    if (changes->checkpoint) {
        uint64_t end = changes->from + changes->journal.count;
        write_checkpoint(&writer, changes->checkpoint, end);
        prune(&writer, changes->start, end, history_size);
    }
}

void rows_delete(Database *database, const char *name)
{
    EXECUTE(database, "DELETE FROM worlds WHERE name = ?", TEXT(name));
    drop_unused_meshes(database);
}

void rows_copy(Database *source, Database *target, const char *name)
{
    static const struct {
        const char *select, *insert;
        int64_t since; // the version that has the table
    } tables[] = {
        {"SELECT * FROM worlds WHERE name = ?", "INSERT INTO worlds VALUES (?, ?)", 1},
        {"SELECT * FROM scenes WHERE world = ?", "INSERT INTO scenes VALUES (?, ?, ?)", 1},
        {"SELECT * FROM checkpoints WHERE world = ?", "INSERT INTO checkpoints VALUES (?, ?, ?, ?, ?)", 1},
        {"SELECT * FROM journal WHERE world = ?", "INSERT INTO journal VALUES (?, ?, ?, ?, ?)", 1},
        {"SELECT * FROM mesh_uses WHERE world = ?", "INSERT INTO mesh_uses VALUES (?, ?, ?)", 1},
        {"SELECT meshes.* FROM meshes JOIN mesh_uses USING (digest) WHERE world = ?",
         "INSERT OR IGNORE INTO meshes VALUES (?, ?, ?)", 1},
        {"SELECT * FROM retired_demos WHERE name = ?", "INSERT INTO retired_demos VALUES (?)", 2},
    };
    for (size_t i = 0; i < count_of(tables) && tables[i].since <= format_version(source); i++) {
        sqlite3_stmt *rows = QUERY(source, tables[i].select, TEXT(name));
        while (database_next(source, rows)) {
            sqlite3_stmt *insert = database_prepare(target, tables[i].insert, NULL);
            for (int column = 0; insert && column < sqlite3_column_count(rows); column++)
                database_check(target, sqlite3_bind_value(insert, column + 1, sqlite3_column_value(rows, column)));
            database_finish(target, insert);
        }
    }
    if (database_is_ok(target))
        target->error = database_take_error(source);
}
