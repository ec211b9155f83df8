// The store's SQLite file: its folder, its lock, its schema and its statements.
#pragma once

#include <sqlite3.h>

#include "protocol/base/list.h"
#include "protocol/base/problem.h"

typedef struct {
    char *path;
    int folder; // its descriptor holds the lock
    sqlite3 *connection;
    LIST(struct cached_statement) statements;
    problem fault; // the first failure; while there is one, statements do nothing
} database;

// Locks the folder, and makes or checks the file. A file that it refuses is left as it was. Close it also on failure.
bool database_open(database *file, const char *folder);
void database_close(database *file);

typedef struct {
    enum { PARAMETER_END, PARAMETER_INTEGER, PARAMETER_TEXT, PARAMETER_BLOB } type;
    int64_t integer; // or a blob's size
    const void *bytes;
} parameter;

#define INTEGER(number) ((parameter){PARAMETER_INTEGER, .integer = (int64_t)(number)})
#define TEXT(text) ((parameter){PARAMETER_TEXT, .bytes = (text)})
#define BLOB(content) ((parameter){PARAMETER_BLOB, (int64_t)(content).count, (content).items})

// `sql` must be a literal, as its address finds the prepared statement. The parameters must outlive the rows.
sqlite3_stmt *database_prepare(database *file, const char *sql, const parameter *parameters);

// Returns whether there is another row.
bool database_next(database *file, sqlite3_stmt *rows);

// Runs a statement to its end, and returns the first column of its last row, or 0.
int64_t database_finish(database *file, sqlite3_stmt *rows);

#define QUERY(file, sql, ...) database_prepare(file, sql, (const parameter[]){__VA_ARGS__, {0}})
#define EXECUTE(file, sql, ...) database_finish(file, QUERY(file, sql, __VA_ARGS__))

// Runs statements that have no parameters.
void database_run(database *file, const char *sql);

// Notes that what was read makes no sense. Returns false.
bool database_damaged(database *file, const char *detail);

bool database_is_sound(const database *file);
