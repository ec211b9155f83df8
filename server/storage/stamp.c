#define _GNU_SOURCE // for memmem
#include "server/storage/stamp.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "server/storage/format.h"

enum {
    FIRST_STAMPED_VERSION = 2,
    HEAD_RANDOM_BYTES = 16,
    SCHEMA_COOKIE_OFFSET = 40, // of a big-endian 32-bit number in SQLite's file header
};

// Reads past the log, through SQLite's own descriptor: closing one of ours would drop its POSIX locks. Bytes beyond the
// file's end read as zeros.
static void read_file(Database *database, void *bytes, int size, int64_t offset)
{
    sqlite3_file *file = NULL;
    if (!database_is_ok(database) ||
        !database_check(database, sqlite3_file_control(database->connection, NULL, SQLITE_FCNTL_FILE_POINTER, &file)))
        return;
    int status = file->pMethods->xRead(file, bytes, size, offset);
    if (status != SQLITE_OK && status != SQLITE_IOERR_SHORT_READ)
        fail(&database->error, CAROM_ERROR_STORAGE, "", "cannot read %s: %s", database->path, sqlite3_errstr(status));
}

static Buffer read_page(Database *database, int64_t page)
{
    Buffer bytes = {0};
    int64_t size = database_number(database, "PRAGMA page_size");
    array_resize(&bytes, size + 1); // so that it is allocated even after an error
    array_zero(&bytes);
    bytes.count--;
    read_file(database, bytes.items, (int)size, (page - 1) * size);
    return bytes;
}

static int64_t find_page(Database *database)
{
    return database_number(database, "SELECT rootpage FROM sqlite_master WHERE name = 'stamp'");
}

Stamp stamp_read(Database *database)
{
    Stamp stamp = {0};
    if (format_version(database) < FIRST_STAMPED_VERSION)
        return stamp;
    stamp.page = find_page(database);
    sqlite3_stmt *rows = database_prepare(database, "SELECT base, head FROM stamp", NULL);
    while (database_next(database, rows)) {
        (void)snprintf(stamp.base.text, sizeof stamp.base.text, "%s", database_text(rows, 0));
        (void)snprintf(stamp.head.text, sizeof stamp.head.text, "%s", database_text(rows, 1));
    }
    return stamp;
}

Stamp stamp_write(Database *database, const Stamp *previous)
{
    assert(!database_is_ok(database) || !sqlite3_get_autocommit(database->connection));
    Stamp stamp = {.page = find_page(database)};
    Buffer page = read_page(database, stamp.page);
    stamp.base = digest_of_bytes(page.items, page.count);
    array_free(&page);
    unsigned char random[HEAD_RANDOM_BYTES];
    sqlite3_randomness(sizeof random, random);
    stamp.head = digest_of_bytes(random, sizeof random);
    EXECUTE(database, "UPDATE stamp SET base = ?, head = ?", TEXT(stamp.base.text), TEXT(stamp.head.text));

    // The first commit of each log also rewrites page 1, which holds the schema. A reader then finds this stamp through
    // the log, whatever file lies under it.
    if (strcmp(stamp.base.text, previous->base.text) != 0) {
        char sql[sizeof "PRAGMA user_version = 2147483647"];
        (void)snprintf(sql, sizeof sql, "PRAGMA user_version = %d", STORE_VERSION);
        database_run(database, sql);
    }
    return stamp;
}

bool stamp_matches_file(Database *database, const Stamp *stamp)
{
    if (!stamp->page)
        return true;
    Buffer page = read_page(database, stamp->page);
    bool matches = memmem(page.items, page.count, stamp->head.text, strlen(stamp->head.text)) ||
                   strcmp(digest_of_bytes(page.items, page.count).text, stamp->base.text) == 0;
    array_free(&page);
    return matches;
}

// Version 1 never changed its schema after making it, so its file has the log's schema cookie, or 0 before the first
// merge. SQLite's `.backup` and `VACUUM INTO` give their copy another cookie.
static bool has_other_schema_cookie(Database *database)
{
    unsigned char bytes[sizeof(uint32_t)] = {0};
    read_file(database, bytes, sizeof bytes, SCHEMA_COOKIE_OFFSET);
    uint32_t cookie = 0;
    for (size_t i = 0; i < sizeof bytes; i++)
        cookie = cookie << 8 | bytes[i];
    return cookie != 0 && cookie != (uint32_t)database_number(database, "PRAGMA schema_version");
}

bool log_is_foreign(Database *database)
{
    if (format_version(database) > STORE_VERSION)
        return false;
    Stamp stamp = stamp_read(database);
    bool foreign = stamp.page ? !stamp_matches_file(database, &stamp) : has_other_schema_cookie(database);
    return foreign && database_is_ok(database);
}
