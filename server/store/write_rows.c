// Writes a world's changes as rows, and prunes the old ones.
#include "protocol/history/checkpoint.h"
#include "protocol/scene/writing.h"
#include "server/store/rows.h"

#define FOR_EVER INT64_MAX // the position until which a scene's own meshes are needed

static digest checksum_of(buffer content)
{
    return digest_of_bytes(content.items, content.count);
}

static void use_meshes(database *file, const char *name, const mesh_list *meshes, uint64_t until)
{
    list_each (const named_mesh, entry, meshes) {
        const char *content = entry->content.text;
        EXECUTE(file,
                "INSERT INTO mesh_uses VALUES (?, ?, ?)"
                " ON CONFLICT DO UPDATE SET position = excluded.position WHERE position < excluded.position",
                TEXT(name), TEXT(content), INTEGER(until));
        if (EXECUTE(file, "SELECT 1 FROM meshes WHERE digest = ?", TEXT(content)))
            continue;
        writer out = {.format = ENCODING_MESSAGEPACK};
        write_mesh(&out, entry, FOR_SAVING);
        digest checksum = checksum_of(out.bytes);
        EXECUTE(file, "INSERT INTO meshes VALUES (?, ?, ?)", TEXT(content), TEXT(checksum.text), BLOB(out.bytes));
        list_free(&out.bytes);
    }
}

static void drop_unused_meshes(database *file)
{
    database_run(file, "DELETE FROM meshes WHERE digest NOT IN (SELECT digest FROM mesh_uses)");
}

// A piece of the journal always ends where a checkpoint is.
static void drop_before(database *file, const char *name, uint64_t position)
{
    EXECUTE(file, "DELETE FROM checkpoints WHERE world = ? AND position < ?", TEXT(name), INTEGER(position));
    EXECUTE(file, "DELETE FROM journal WHERE world = ? AND position < ?", TEXT(name), INTEGER(position));
    EXECUTE(file, "DELETE FROM mesh_uses WHERE world = ? AND position < ?", TEXT(name), INTEGER(position));
}

static void drop_after(database *file, const char *name, uint64_t position)
{
    EXECUTE(file, "DELETE FROM checkpoints WHERE world = ? AND position > ?", TEXT(name), INTEGER(position));
    EXECUTE(file, "DELETE FROM journal WHERE world = ? AND position >= ?", TEXT(name), INTEGER(position));
    EXECUTE(file, "UPDATE journal SET size = ?2 - position WHERE world = ?1 AND position + size > ?2", TEXT(name),
            INTEGER(position));
}

// Keeps the newest checkpoint, and older ones while they fit and the history in memory still reaches them.
static void prune(database *file, const char *name, uint64_t start, uint64_t end, uint64_t history_size)
{
    sqlite3_stmt *rows = QUERY(
        file, "SELECT position, length(content) FROM checkpoints WHERE world = ? ORDER BY position DESC", TEXT(name));
    uint64_t oldest = end, bytes = 0;
    while (database_next(file, rows)) {
        uint64_t position = (uint64_t)sqlite3_column_int64(rows, 0);
        bytes += (uint64_t)sqlite3_column_int64(rows, 1);
        if (oldest > start && bytes + (end - position) <= history_size)
            oldest = position;
    }
    drop_before(file, name, oldest);
    drop_unused_meshes(file);
}

static void write_checkpoint(database *file, const char *name, const snapshot *state, uint64_t position)
{
    mesh_list meshes = {0};
    buffer content = checkpoint_encode(state, &meshes);
    digest checksum = checksum_of(content);
    EXECUTE(file, "REPLACE INTO checkpoints VALUES (?, ?, ?, ?, ?)", TEXT(name), INTEGER(position),
            INTEGER(state->tick), TEXT(checksum.text), BLOB(content));
    use_meshes(file, name, &meshes, position);
    list_free(&content);
    mesh_list_free(&meshes);
}

static void write_origin(database *file, const char *name, const history_changes *changes)
{
    digest checksum = checksum_of(changes->origin);
    EXECUTE(file, "DELETE FROM worlds WHERE name = ?", TEXT(name));
    EXECUTE(file, "INSERT INTO worlds VALUES (?, 0)", TEXT(name));
    EXECUTE(file, "INSERT INTO scenes VALUES (?, ?, ?)", TEXT(name), TEXT(checksum.text), BLOB(changes->origin));
    use_meshes(file, name, &changes->origin_meshes, FOR_EVER);
}

void rows_write(database *file, const char *name, const history_changes *changes, uint64_t history_size)
{
    uint64_t end = changes->from + changes->journal.count;
    if (changes->origin.count)
        write_origin(file, name, changes);
    EXECUTE(file, "UPDATE worlds SET last_client = ?2 WHERE name = ?1 AND last_client < ?2", TEXT(name),
            INTEGER(changes->last_client));
    if (changes->drops_past)
        drop_before(file, name, FOR_EVER);
    else if (changes->drops_future)
        drop_after(file, name, changes->from);
    if (changes->journal.count) {
        digest checksum = checksum_of(changes->journal);
        EXECUTE(file, "INSERT INTO journal VALUES (?, ?, ?, ?, ?)", TEXT(name), INTEGER(changes->from),
                INTEGER(changes->journal.count), TEXT(checksum.text), BLOB(changes->journal));
        use_meshes(file, name, &changes->meshes, end);
    }
    if (changes->checkpoint) {
        write_checkpoint(file, name, changes->checkpoint, end);
        prune(file, name, changes->start, end, history_size);
    }
}

void rows_delete(database *file, const char *name)
{
    EXECUTE(file, "DELETE FROM worlds WHERE name = ?", TEXT(name));
    drop_unused_meshes(file);
}
