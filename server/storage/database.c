#include "server/storage/database.h"

#include <assert.h>
#include <ctype.h>

enum {
    BUSY_TIMEOUT = 2000,      // ms that a statement waits for another process's lock
    PRIMARY_CODE_MASK = 0xff, // the low byte of an extended result code is its primary code
};

bool database_is_ok(const Database *database)
{
    return database->error.code == CAROM_OK;
}

carom_error database_take_error(Database *database)
{
    carom_error error = database->error;
    database->error = (carom_error){0};
    database->status = SQLITE_OK;
    return error;
}

bool database_fail_damaged(Database *database, const char *detail)
{
    return database_is_ok(database) &&
           fail(&database->error, CAROM_ERROR_STORAGE, "",
                "%s is damaged (%s), and is left as it is; restore it from a backup, or move it away", database->path,
                detail);
}

bool database_check(Database *database, int status)
{
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE || !database_is_ok(database))
        return database_is_ok(database);
    database->status = status;
    const char *cause = sqlite3_errmsg(database->connection);
    switch (status & PRIMARY_CODE_MASK) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_ERROR: // our statements are valid, so the schema is not what they expect
        return database_fail_damaged(database, cause);
    case SQLITE_FULL:
    case SQLITE_IOERR:
        return fail(&database->error, CAROM_ERROR_STORAGE, "",
                    "cannot write to %s: %s; is the disk full? Free some space", database->path, cause);
    default:
        return fail(&database->error, CAROM_ERROR_STORAGE, "", "cannot use %s: %s", database->path, cause);
    }
}

static sqlite3_stmt *find_or_prepare(Database *database, const char *sql)
{
    array_each (CachedStatement, cached, &database->statements)
        if (cached->sql == sql) {
            sqlite3_reset(cached->statement);
            return cached->statement;
        }
    sqlite3_stmt *statement = NULL;
    if (database_check(database, sqlite3_prepare_v2(database->connection, sql, -1, &statement, NULL)))
        array_push(&database->statements, (CachedStatement){sql, statement});
    return statement;
}

static int bind_parameter(sqlite3_stmt *statement, int index, const Parameter *parameter)
{
    if (parameter->type == PARAMETER_INTEGER)
        return sqlite3_bind_int64(statement, index, parameter->integer);
    if (parameter->type == PARAMETER_TEXT)
        return sqlite3_bind_text(statement, index, parameter->bytes, -1, SQLITE_STATIC);
    assert(parameter->type == PARAMETER_BLOB);
    return sqlite3_bind_blob64(statement, index, parameter->bytes, (uint64_t)parameter->integer, SQLITE_STATIC);
}

sqlite3_stmt *database_prepare(Database *database, const char *sql, const Parameter *parameters)
{
    sqlite3_stmt *statement = database_is_ok(database) ? find_or_prepare(database, sql) : NULL;
    for (int i = 0; statement && parameters && parameters[i].type != PARAMETER_END; i++)
        database_check(database, bind_parameter(statement, i + 1, &parameters[i]));
    return statement;
}

bool database_next(Database *database, sqlite3_stmt *rows)
{
    assert(rows || !database_is_ok(database));
    int status = database_is_ok(database) ? sqlite3_step(rows) : SQLITE_DONE;
    if (status == SQLITE_ROW)
        return true;
    database_check(database, status);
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

int64_t database_number(Database *database, const char *sql)
{
    return database_finish(database, database_prepare(database, sql, NULL));
}

const char *database_text(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}

void database_run(Database *database, const char *sql)
{
    if (database_is_ok(database))
        database_check(database, sqlite3_exec(database->connection, sql, NULL, NULL, NULL));
}

// SQLite takes `immutable` only in a URI. The caller frees it with sqlite3_free.
static char *make_uri(const char *path, DatabaseMode mode)
{
    sqlite3_str *uri = sqlite3_str_new(NULL);
    sqlite3_str_appendall(uri, *path == '/' ? "file:" : "file:./");
    for (const unsigned char *byte = (const unsigned char *)path; *byte; byte++)
        sqlite3_str_appendf(uri, isalnum(*byte) ? "%c" : "%%%02x", *byte);
    sqlite3_str_appendall(uri, mode == DATABASE_WITHOUT_LOG ? "?immutable=1" : "");
    char *text = sqlite3_str_finish(uri);
    if (!text)
        heap_exhausted();
    return text;
}

bool database_open(Database *database, const char *path, DatabaseMode mode)
{
    *database = (Database){.path = heap_copy_text(path)};
    char *uri = make_uri(path, mode);
    bool writes = mode == DATABASE_READ_WRITE || mode == DATABASE_IN_MEMORY;
    int access = writes ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
    int status = sqlite3_open_v2(mode == DATABASE_IN_MEMORY ? ":memory:" : uri, &database->connection,
                                 access | SQLITE_OPEN_URI, NULL);
    sqlite3_free(uri);
    if (!database_check(database, status))
        return false;
    sqlite3_extended_result_codes(database->connection, true);
    sqlite3_busy_timeout(database->connection, BUSY_TIMEOUT);
    return true;
}

void database_close(Database *database, bool merges_log)
{
    array_each (CachedStatement, cached, &database->statements)
        sqlite3_finalize(cached->statement);
    array_free(&database->statements);
    if (database->connection)
        sqlite3_db_config(database->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, !merges_log, NULL);
    sqlite3_close(database->connection);
    free(database->path);
    *database = (Database){0};
}
