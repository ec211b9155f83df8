// Writes a world's changes as rows, and prunes the old ones.
#include "server/storage/rows.h"
#include "simulation/history/checkpoint.h"
#include "simulation/scene/writing.h"

#define FOR_EVER INT64_MAX // the position until which a scene's own meshes are needed

static Digest checksum_of(Buffer content)
{
    return digest_of_bytes(content.items, content.count);
}

static void use_meshes(Database *database, const char *name, const MeshList *meshes, uint64_t until)
{
    array_each (const NamedMesh, entry, meshes) {
        const char *content = entry->content.text;
        EXECUTE(database,
                "INSERT INTO mesh_uses VALUES (?, ?, ?)"
                " ON CONFLICT DO UPDATE SET position = excluded.position WHERE position < excluded.position",
                TEXT(name), TEXT(content), INTEGER(until));
        if (EXECUTE(database, "SELECT 1 FROM meshes WHERE digest = ?", TEXT(content)))
            continue;
        Writer out = {.format = ENCODING_MESSAGEPACK};
        write_mesh(&out, entry, FOR_SAVING);
        Digest checksum = checksum_of(out.bytes);
        EXECUTE(database, "INSERT INTO meshes VALUES (?, ?, ?)", TEXT(content), TEXT(checksum.text), BLOB(out.bytes));
        array_free(&out.bytes);
    }
}

static void drop_unused_meshes(Database *database)
{
    database_run(database, "DELETE FROM meshes WHERE digest NOT IN (SELECT digest FROM mesh_uses)");
}

// A piece of the journal always ends where a checkpoint is.
static void drop_before(Database *database, const char *name, uint64_t position)
{
    EXECUTE(database, "DELETE FROM checkpoints WHERE world = ? AND position < ?", TEXT(name), INTEGER(position));
    EXECUTE(database, "DELETE FROM journal WHERE world = ? AND position < ?", TEXT(name), INTEGER(position));
    EXECUTE(database, "DELETE FROM mesh_uses WHERE world = ? AND position < ?", TEXT(name), INTEGER(position));
}

static void drop_after(Database *database, const char *name, uint64_t position)
{
    EXECUTE(database, "DELETE FROM checkpoints WHERE world = ? AND position > ?", TEXT(name), INTEGER(position));
    EXECUTE(database, "DELETE FROM journal WHERE world = ? AND position >= ?", TEXT(name), INTEGER(position));
    EXECUTE(database, "UPDATE journal SET size = ?2 - position WHERE world = ?1 AND position + size > ?2", TEXT(name),
            INTEGER(position));
}

// Keeps the newest checkpoint, and older ones while they fit and the history in memory still reaches them.
static void prune(Database *database, const char *name, uint64_t start, uint64_t end, uint64_t history_size)
{
    sqlite3_stmt *rows =
        QUERY(database, "SELECT position, length(content) FROM checkpoints WHERE world = ? ORDER BY position DESC",
              TEXT(name));
    uint64_t oldest = end, bytes = 0;
    while (database_next(database, rows)) {
        uint64_t position = (uint64_t)sqlite3_column_int64(rows, 0);
        bytes += (uint64_t)sqlite3_column_int64(rows, 1);
        if (oldest > start && bytes + (end - position) <= history_size)
            oldest = position;
    }
    drop_before(database, name, oldest);
    drop_unused_meshes(database);
}

static void write_checkpoint(Database *database, const char *name, const Snapshot *snapshot, uint64_t position)
{
    MeshList meshes = {0};
    Buffer content = checkpoint_encode(snapshot, &meshes);
    Digest checksum = checksum_of(content);
    EXECUTE(database, "REPLACE INTO checkpoints VALUES (?, ?, ?, ?, ?)", TEXT(name), INTEGER(position),
            INTEGER(snapshot->tick), TEXT(checksum.text), BLOB(content));
    use_meshes(database, name, &meshes, position);
    array_free(&content);
    mesh_list_free(&meshes);
}

static void write_origin(Database *database, const char *name, const HistoryChanges *changes)
{
    Digest checksum = checksum_of(changes->origin);
    EXECUTE(database, "DELETE FROM worlds WHERE name = ?", TEXT(name));
    EXECUTE(database, "INSERT INTO worlds VALUES (?, 0)", TEXT(name));
    EXECUTE(database, "INSERT INTO scenes VALUES (?, ?, ?)", TEXT(name), TEXT(checksum.text), BLOB(changes->origin));
    use_meshes(database, name, &changes->origin_meshes, FOR_EVER);
}

void rows_write(Database *database, const char *name, const HistoryChanges *changes, uint64_t history_size)
{
    uint64_t end = changes->from + changes->journal.count;
    if (changes->origin.count)
        write_origin(database, name, changes);
    EXECUTE(database, "UPDATE worlds SET last_client = ?2 WHERE name = ?1 AND last_client < ?2", TEXT(name),
            INTEGER(changes->last_client));
    if (changes->drops_past)
        drop_before(database, name, FOR_EVER);
    else if (changes->drops_future)
        drop_after(database, name, changes->from);
    if (changes->journal.count) {
        Digest checksum = checksum_of(changes->journal);
        EXECUTE(database, "INSERT INTO journal VALUES (?, ?, ?, ?, ?)", TEXT(name), INTEGER(changes->from),
                INTEGER(changes->journal.count), TEXT(checksum.text), BLOB(changes->journal));
        use_meshes(database, name, &changes->meshes, end);
    }
    if (changes->checkpoint) {
        write_checkpoint(database, name, changes->checkpoint, end);
        prune(database, name, changes->start, end, history_size);
    }
}

void rows_delete(Database *database, const char *name)
{
    EXECUTE(database, "DELETE FROM worlds WHERE name = ?", TEXT(name));
    drop_unused_meshes(database);
}
