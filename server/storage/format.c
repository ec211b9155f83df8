#include "server/storage/format.h"

#include <assert.h>
#include <string.h>

#include "protocol/base/digest.h"

enum { APPLICATION_ID = 0x4341524d }; // "CARM"

// Entry N takes a store from version N to version N + 1. A released entry never changes.
static const char *const migrations[STORE_VERSION] = {
    "CREATE TABLE worlds (name TEXT PRIMARY KEY, last_client INTEGER NOT NULL) WITHOUT ROWID;"
    "CREATE TABLE scenes (world TEXT PRIMARY KEY REFERENCES worlds ON DELETE CASCADE,"
    "  checksum TEXT NOT NULL, content BLOB NOT NULL);"
    "CREATE TABLE checkpoints (world TEXT NOT NULL REFERENCES worlds ON DELETE CASCADE, position INTEGER NOT NULL,"
    "  tick INTEGER NOT NULL, checksum TEXT NOT NULL, content BLOB NOT NULL, PRIMARY KEY (world, position));"
    "CREATE TABLE journal (world TEXT NOT NULL REFERENCES worlds ON DELETE CASCADE, position INTEGER NOT NULL,"
    "  size INTEGER NOT NULL, checksum TEXT NOT NULL, content BLOB NOT NULL, PRIMARY KEY (world, position));"
    "CREATE TABLE meshes (digest TEXT PRIMARY KEY, checksum TEXT NOT NULL, content BLOB NOT NULL);"
    "CREATE TABLE mesh_uses (world TEXT NOT NULL REFERENCES worlds ON DELETE CASCADE, digest TEXT NOT NULL,"
    "  position INTEGER NOT NULL, PRIMARY KEY (world, digest)) WITHOUT ROWID;"
    "PRAGMA application_id = 0x4341524d; PRAGMA user_version = 1;",

    "CREATE TABLE stamp (base TEXT NOT NULL, head TEXT NOT NULL);"
    "INSERT INTO stamp VALUES ('', '');"
    "CREATE TABLE retired_demos (name TEXT PRIMARY KEY) WITHOUT ROWID;"
    "PRAGMA user_version = 2;",
};

int64_t format_version(Database *database)
{
    return database_number(database, "PRAGMA user_version");
}

bool format_is_empty(Database *database)
{
    return format_version(database) == 0 && database_number(database, "SELECT count(*) FROM sqlite_master") == 0 &&
           database_is_ok(database);
}

bool format_check(Database *database)
{
    int64_t version = format_version(database);
    if (database_number(database, "PRAGMA application_id") != APPLICATION_ID || version < 1)
        return database_fail_damaged(database, "it is not a store of Carom's");
    if (version > STORE_VERSION)
        return fail(&database->error, CAROM_ERROR_STORAGE, "",
                    "%s has format version %lld, which is newer than this release's %d; get a newer Carom",
                    database->path, (long long)version, STORE_VERSION);
    sqlite3_stmt *rows = database_prepare(database, "PRAGMA integrity_check(1)", NULL);
    while (database_next(database, rows))
        if (strcmp(database_text(rows, 0), "ok") != 0)
            database_fail_damaged(database, "its pages do not agree");
    return database_is_ok(database);
}

bool row_matches_checksum(sqlite3_stmt *row)
{
    const void *content = sqlite3_column_blob(row, 1);
    size_t size = (size_t)sqlite3_column_bytes(row, 1);
    return content && strcmp(digest_of_bytes(content, size).text, database_text(row, 0)) == 0;
}

bool format_check_rows(Database *database)
{
    sqlite3_stmt *rows =
        database_prepare(database,
                         "SELECT checksum, content FROM scenes UNION ALL SELECT checksum, content FROM checkpoints"
                         " UNION ALL SELECT checksum, content FROM journal"
                         " UNION ALL SELECT checksum, content FROM meshes",
                         NULL);
    while (database_next(database, rows))
        if (!row_matches_checksum(rows))
            database_fail_damaged(database, "a checksum does not match");
    return database_is_ok(database);
}

void format_migrate(Database *database)
{
    assert(!database_is_ok(database) || !sqlite3_get_autocommit(database->connection));
    for (int64_t version = format_version(database); version >= 0 && version < STORE_VERSION; version++)
        database_run(database, migrations[version]);
}
