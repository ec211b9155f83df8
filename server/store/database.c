#define _DEFAULT_SOURCE // for flock
#include "server/store/database.h"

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

bool database_is_sound(const database *file)
{
    return file->fault.code == PROBLEM_NONE;
}

bool database_damaged(database *file, const char *detail)
{
    return database_is_sound(file) &&
           refuse(&file->fault, PROBLEM_STORAGE, "",
                  "%s is damaged (%s), and is left as it is; restore it from a backup, or move it away", file->path,
                  detail);
}

static bool succeeded(database *file, int status)
{
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE || !database_is_sound(file))
        return database_is_sound(file);
    const char *cause = sqlite3_errmsg(file->connection);
    if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB || status == SQLITE_ERROR)
        return database_damaged(file, cause);
    if (status == SQLITE_FULL || status == SQLITE_IOERR)
        return refuse(&file->fault, PROBLEM_STORAGE, "", "cannot write to %s: %s; is the disk full? Free some space",
                      file->path, cause);
    return refuse(&file->fault, PROBLEM_STORAGE, "", "cannot write to %s: %s", file->path, cause);
}

static sqlite3_stmt *cached(database *file, const char *sql)
{
    list_each (struct cached_statement, entry, &file->statements)
        if (entry->sql == sql) {
            sqlite3_reset(entry->statement);
            return entry->statement;
        }
    sqlite3_stmt *statement = NULL;
    if (succeeded(file, sqlite3_prepare_v2(file->connection, sql, -1, &statement, NULL)))
        list_push(&file->statements, (struct cached_statement){sql, statement});
    return statement;
}

sqlite3_stmt *database_prepare(database *file, const char *sql, const parameter *parameters)
{
    sqlite3_stmt *statement = database_is_sound(file) ? cached(file, sql) : NULL;
    for (int i = 1; statement && parameters && parameters->type != PARAMETER_END; i++, parameters++) {
        if (parameters->type == PARAMETER_INTEGER)
            succeeded(file, sqlite3_bind_int64(statement, i, parameters->integer));
        else if (parameters->type == PARAMETER_TEXT)
            succeeded(file, sqlite3_bind_text(statement, i, parameters->bytes, -1, SQLITE_STATIC));
        else
            succeeded(file, sqlite3_bind_blob64(statement, i, parameters->bytes, (uint64_t)parameters->integer,
                                                SQLITE_STATIC));
    }
    return statement;
}

bool database_next(database *file, sqlite3_stmt *rows)
{
    int status = database_is_sound(file) ? sqlite3_step(rows) : SQLITE_DONE;
    if (status == SQLITE_ROW)
        return true;
    succeeded(file, status);
    sqlite3_reset(rows);
    return false;
}

int64_t database_finish(database *file, sqlite3_stmt *rows)
{
    int64_t number = 0;
    while (database_next(file, rows))
        number = sqlite3_column_int64(rows, 0);
    return number;
}

void database_run(database *file, const char *sql)
{
    if (database_is_sound(file))
        succeeded(file, sqlite3_exec(file->connection, sql, NULL, NULL, NULL));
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

static bool lock_folder(database *file, const char *folder)
{
    make_folders(folder);
    if ((mkdir(folder, 0777) != 0 && errno != EEXIST) ||
        (file->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return refuse(&file->fault, PROBLEM_STORAGE, "", "cannot use the folder %s: %s", folder, strerror(errno));
    if (flock(file->folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return refuse(&file->fault, PROBLEM_STORAGE, "",
                      "the folder %s is in use: another server has locked it; stop that one, or give each its own",
                      folder);
    const char *closed = access(folder, W_OK) != 0 ? folder : NULL;
    closed = !closed && access(file->path, W_OK) != 0 && errno != ENOENT ? file->path : closed;
    return !closed || refuse(&file->fault, PROBLEM_STORAGE, "", "cannot write to %s (%s); it must not be read-only",
                             closed, strerror(errno));
}

static int64_t ask(database *file, const char *sql)
{
    return database_finish(file, database_prepare(file, sql, NULL));
}

static bool check_file(database *file)
{
    int64_t version = ask(file, "PRAGMA user_version");
    if (database_is_sound(file) && version > STORE_VERSION)
        return refuse(&file->fault, PROBLEM_STORAGE, "",
                      "%s has format version %lld, which is newer than this release's %d; get a newer Carom",
                      file->path, (long long)version, STORE_VERSION);
    if (ask(file, "PRAGMA application_id") != APPLICATION_ID || version < 1)
        return database_damaged(file, "it is not a store of Carom's");
    sqlite3_stmt *rows = database_prepare(file, "PRAGMA integrity_check(1)", NULL);
    while (database_next(file, rows)) {
        const char *verdict = (const char *)sqlite3_column_text(rows, 0);
        if (strcmp(verdict, "ok") != 0)
            database_damaged(file, "its pages do not agree");
    }
    return database_is_sound(file);
}

bool database_open(database *file, const char *folder)
{
    size_t size = strlen(folder) + sizeof "/carom.sqlite";
    *file = (database){heap_allocate(size, 1), .folder = -1};
    (void)snprintf(file->path, size, "%s/carom.sqlite", folder);
    if (!lock_folder(file, folder) || !succeeded(file, sqlite3_open(file->path, &file->connection)))
        return false;
    sqlite3_busy_timeout(file->connection, 2000);
    sqlite3_db_config(file->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    bool is_new = ask(file, "PRAGMA user_version") == 0 && ask(file, "SELECT count(*) FROM sqlite_master") == 0;
    if (!is_new && !check_file(file))
        return false;
    database_run(file, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
                       "PRAGMA secure_delete = OFF; PRAGMA journal_size_limit = 8388608;");
    if (is_new) {
        char schema[sizeof SCHEMA + 32];
        (void)snprintf(schema, sizeof schema, SCHEMA, APPLICATION_ID, STORE_VERSION);
        database_run(file, schema);
    }
    return database_is_sound(file);
}

// Only a sound file takes its log in.
void database_close(database *file)
{
    list_each (struct cached_statement, entry, &file->statements)
        sqlite3_finalize(entry->statement);
    list_free(&file->statements);
    if (file->connection && database_is_sound(file))
        sqlite3_db_config(file->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    sqlite3_close(file->connection);
    if (file->folder >= 0)
        close(file->folder);
    free(file->path);
}
