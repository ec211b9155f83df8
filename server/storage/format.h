// The store's tables, in each version of the format. docs/storage.md describes them.
#pragma once

#include "server/storage/database.h"

enum { STORE_VERSION = 2 };

// The version of the format; 0 for an empty database.
int64_t format_version(Database *database);

bool format_is_empty(Database *database);

// Checks that it is a store which this release reads, and that SQLite's pages are consistent.
bool format_check(Database *database);

// Checks the checksum of every row.
bool format_check_rows(Database *database);

// Creates the tables, or brings older ones up to date, within the caller's transaction.
void format_migrate(Database *database);

// Whether the row's first column is the checksum of its second.
bool row_matches_checksum(sqlite3_stmt *row);
