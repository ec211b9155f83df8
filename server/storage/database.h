// A connection to an SQLite file, with cached statements and a sticky error.
#pragma once

#include <sqlite3.h>

#include "protocol/base/buffer.h"
#include "protocol/messages/error.h"

typedef struct {
    const char *sql;
    sqlite3_stmt *statement;
} CachedStatement;

// While `error` is set, every statement does nothing. So a caller runs many, and checks once at the end.
typedef struct {
    char *path;
    sqlite3 *connection;
    ARRAY(CachedStatement) statements;
    carom_error error; // the first failure
    int status;        // SQLite's extended code for that failure, if it was SQLite's
} Database;

typedef enum {
    DATABASE_READ_WRITE, // creates the file if it is missing
    DATABASE_READ_ONLY,
    DATABASE_WITHOUT_LOG, // reads the file alone, and ignores any write-ahead log beside it
    DATABASE_IN_MEMORY,   // the path only names it in errors
} DatabaseMode;

// Close it also on failure.
bool database_open(Database *database, const char *path, DatabaseMode mode);

// Leaves the write-ahead log as it is, unless `merges_log` asks to move it into the file and delete it.
void database_close(Database *database, bool merges_log);

typedef struct {
    enum { PARAMETER_END, PARAMETER_INTEGER, PARAMETER_TEXT, PARAMETER_BLOB } type;
    int64_t integer; // or a blob's size
    const void *bytes;
} Parameter;

#define INTEGER(number) ((Parameter){PARAMETER_INTEGER, .integer = (int64_t)(number)})
#define TEXT(text) ((Parameter){PARAMETER_TEXT, .bytes = (text)})
#define BLOB(buffer) ((Parameter){PARAMETER_BLOB, (int64_t)(buffer).count, (buffer).items})

// `sql` must be a literal, because the cache finds its statement by address. The parameters must outlive the rows.
sqlite3_stmt *database_prepare(Database *database, const char *sql, const Parameter *parameters);

// Returns whether there is another row.
bool database_next(Database *database, sqlite3_stmt *rows);

// Runs a statement to its end, and returns the first column of its last row, or 0.
int64_t database_finish(Database *database, sqlite3_stmt *rows);

#define QUERY(database, sql, ...) database_prepare(database, sql, (const Parameter[]){__VA_ARGS__, {0}})
#define EXECUTE(database, sql, ...) database_finish(database, QUERY(database, sql, __VA_ARGS__))

// The number that a query with no parameters gives. `sql` must be a literal.
int64_t database_number(Database *database, const char *sql);

// The text in a column, or "" for NULL. It lasts until the next row.
const char *database_text(sqlite3_stmt *row, int column);

// Runs statements that have no parameters.
void database_run(Database *database, const char *sql);

// Records the failure, if `status` is one. Returns whether the database is still free of errors.
bool database_check(Database *database, int status);

// Records that the file's content makes no sense. Returns false.
bool database_fail_damaged(Database *database, const char *detail);

bool database_is_ok(const Database *database);

// Returns the error, and lets statements run again.
carom_error database_take_error(Database *database);
