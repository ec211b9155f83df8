#define _DEFAULT_SOURCE // for flock
#include "server/storage/database.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STORE_VERSION = 1, APPLICATION_ID = 0x4341524d }; // "CARM"

// docs/storage.md explains each table.
static const char SCHEMA[] =
    "BEGIN;"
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
    "PRAGMA application_id = %d; PRAGMA user_version = %d;"
    "COMMIT;";

struct cached_statement {
    const char *sql;
    sqlite3_stmt *statement;
};

bool database_is_sound(const Database *database)
{
    return database->fault.code == CAROM_OK;
}

bool database_damaged(Database *database, const char *detail)
{
    return database_is_sound(database) &&
           fail(&database->fault, CAROM_ERROR_STORAGE, "",
                "%s is damaged (%s), and is left as it is; restore it from a backup, or move it away", database->path,
                detail);
}

static bool succeeded(Database *database, int status)
{
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE || !database_is_sound(database))
        return database_is_sound(database);
    const char *cause = sqlite3_errmsg(database->connection);
    if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB || status == SQLITE_ERROR)
        return database_damaged(database, cause);
    if (status == SQLITE_FULL || status == SQLITE_IOERR)
        return fail(&database->fault, CAROM_ERROR_STORAGE, "",
                    "cannot write to %s: %s; is the disk full? Free some space", database->path, cause);
    return fail(&database->fault, CAROM_ERROR_STORAGE, "", "cannot write to %s: %s", database->path, cause);
}

static sqlite3_stmt *cached(Database *database, const char *sql)
{
    array_each (struct cached_statement, entry, &database->statements)
        if (entry->sql == sql) {
            sqlite3_reset(entry->statement);
            return entry->statement;
        }
    sqlite3_stmt *statement = NULL;
    if (succeeded(database, sqlite3_prepare_v2(database->connection, sql, -1, &statement, NULL)))
        array_push(&database->statements, (struct cached_statement){sql, statement});
    return statement;
}

sqlite3_stmt *database_prepare(Database *database, const char *sql, const Parameter *parameters)
{
    sqlite3_stmt *statement = database_is_sound(database) ? cached(database, sql) : NULL;
    for (int i = 1; statement && parameters && parameters->type != PARAMETER_END; i++, parameters++) {
        if (parameters->type == PARAMETER_INTEGER)
            succeeded(database, sqlite3_bind_int64(statement, i, parameters->integer));
        else if (parameters->type == PARAMETER_TEXT)
            succeeded(database, sqlite3_bind_text(statement, i, parameters->bytes, -1, SQLITE_STATIC));
        else
            succeeded(database, sqlite3_bind_blob64(statement, i, parameters->bytes, (uint64_t)parameters->integer,
                                                    SQLITE_STATIC));
    }
    return statement;
}

bool database_next(Database *database, sqlite3_stmt *rows)
{
    int status = database_is_sound(database) ? sqlite3_step(rows) : SQLITE_DONE;
    if (status == SQLITE_ROW)
        return true;
    succeeded(database, status);
    sqlite3_reset(rows);
    return false;
}

int64_t database_finish(Database *database, sqlite3_stmt *rows)
{
    int64_t number = 0;
    while (database_next(database, rows))
        number = sqlite3_column_int64(rows, 0);
    return number;
}

void database_run(Database *database, const char *sql)
{
    if (database_is_sound(database))
        succeeded(database, sqlite3_exec(database->connection, sql, NULL, NULL, NULL));
}

static void make_folders(const char *folder)
{
    char *path = heap_copy_text(folder);
    for (char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    free(path);
}

static bool lock_folder(Database *database, const char *folder)
{
    make_folders(folder);
    if ((mkdir(folder, 0777) != 0 && errno != EEXIST) ||
        (database->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return fail(&database->fault, CAROM_ERROR_STORAGE, "", "cannot use the folder %s: %s", folder, strerror(errno));
    if (flock(database->folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fail(&database->fault, CAROM_ERROR_STORAGE, "",
                    "the folder %s is in use: another server has locked it; stop that one, or give each its own",
                    folder);
    const char *closed = access(folder, W_OK) != 0 ? folder : NULL;
    closed = !closed && access(database->path, W_OK) != 0 && errno != ENOENT ? database->path : closed;
    return !closed || fail(&database->fault, CAROM_ERROR_STORAGE, "",
                           "cannot write to %s (%s); it must not be read-only", closed, strerror(errno));
}

static int64_t ask(Database *database, const char *sql)
{
    return database_finish(database, database_prepare(database, sql, NULL));
}

static bool check_file(Database *database)
{
    int64_t version = ask(database, "PRAGMA user_version");
    if (database_is_sound(database) && version > STORE_VERSION)
        return fail(&database->fault, CAROM_ERROR_STORAGE, "",
                    "%s has format version %lld, which is newer than this release's %d; get a newer Carom",
                    database->path, (long long)version, STORE_VERSION);
    if (ask(database, "PRAGMA application_id") != APPLICATION_ID || version < 1)
        return database_damaged(database, "it is not a store of Carom's");
    sqlite3_stmt *rows = database_prepare(database, "PRAGMA integrity_check(1)", NULL);
    while (database_next(database, rows)) {
        const char *verdict = (const char *)sqlite3_column_text(rows, 0);
        if (strcmp(verdict, "ok") != 0)
            database_damaged(database, "its pages do not agree");
    }
    return database_is_sound(database);
}

bool database_open(Database *database, const char *folder)
{
    size_t size = strlen(folder) + sizeof "/carom.sqlite";
    *database = (Database){heap_allocate(size, 1), .folder = -1};
    (void)snprintf(database->path, size, "%s/carom.sqlite", folder);
    if (!lock_folder(database, folder) || !succeeded(database, sqlite3_open(database->path, &database->connection)))
        return false;
    sqlite3_busy_timeout(database->connection, 2000);
    sqlite3_db_config(database->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    bool is_new = ask(database, "PRAGMA user_version") == 0 && ask(database, "SELECT count(*) FROM sqlite_master") == 0;
    if (!is_new && !check_file(database))
        return false;
    database_run(database, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
                           "PRAGMA secure_delete = OFF; PRAGMA journal_size_limit = 8388608;");
    if (is_new) {
        char json_schema[sizeof SCHEMA + 32];
        (void)snprintf(json_schema, sizeof json_schema, SCHEMA, APPLICATION_ID, STORE_VERSION);
        database_run(database, json_schema);
    }
    return database_is_sound(database);
}

// Only a sound file takes its log in.
void database_close(Database *database)
{
    array_each (struct cached_statement, entry, &database->statements)
        sqlite3_finalize(entry->statement);
    array_free(&database->statements);
    if (database->connection && database_is_sound(database))
        sqlite3_db_config(database->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    sqlite3_close(database->connection);
    if (database->folder >= 0)
        close(database->folder);
    free(database->path);
}
