// The store's SQLite file: its folder, its lock, its schema and its statements.
#pragma once

#include <sqlite3.h>

#include "protocol/base/buffer.h"
#include "protocol/messages/error.h"

typedef struct {
    char *path;
    int folder; // its descriptor holds the lock
    sqlite3 *connection;
    ARRAY(struct cached_statement) statements;
    carom_error fault; // the first failure; while there is one, statements do nothing
} Database;

// Locks the folder, and makes or checks the file. A file that it refuses is left as it was. Close it also on failure.
bool database_open(Database *database, const char *folder);
void database_close(Database *database);

typedef struct {
    enum { PARAMETER_END, PARAMETER_INTEGER, PARAMETER_TEXT, PARAMETER_BLOB } type;
    int64_t integer; // or a blob's size
    const void *bytes;
} Parameter;

#define INTEGER(number) ((Parameter){PARAMETER_INTEGER, .integer = (int64_t)(number)})
#define TEXT(text) ((Parameter){PARAMETER_TEXT, .bytes = (text)})
#define BLOB(content) ((Parameter){PARAMETER_BLOB, (int64_t)(content).count, (content).items})

// `sql` must be a literal, as its address finds the prepared statement. The parameters must outlive the rows.
sqlite3_stmt *database_prepare(Database *file, const char *sql, const Parameter *parameters);

// Returns whether there is another row.
bool database_next(Database *database, sqlite3_stmt *rows);

// Runs a statement to its end, and returns the first column of its last row, or 0.
int64_t database_finish(Database *database, sqlite3_stmt *rows);

#define QUERY(file, sql, ...) database_prepare(file, sql, (const Parameter[]){__VA_ARGS__, {0}})
#define EXECUTE(file, sql, ...) database_finish(file, QUERY(file, sql, __VA_ARGS__))

// Runs statements that have no parameters.
void database_run(Database *file, const char *sql);

// Notes that what was read makes no sense. Returns false.
bool database_damaged(Database *database, const char *detail);

bool database_is_sound(const Database *database);
