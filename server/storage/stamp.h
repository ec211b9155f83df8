// Ties SQLite's write-ahead log to the file that it extends. SQLite itself applies any log that it finds beside a file.
//
// Every commit rewrites the one row of the table `stamp`. Its `head` is a new random value. Its `base` is the digest of
// that row's page as the file itself, without the log, holds it at that moment. The file changes only when the log is
// merged into it, and its page then holds `head`. So the log's own file has a page that matches `base` or holds `head`,
// and a backup made at any other commit has neither.
#pragma once

#include "protocol/base/digest.h"
#include "server/storage/database.h"

// A zeroed one stands for a store that has no stamp yet.
typedef struct {
    int64_t page; // counts from 1
    Digest base, head;
} Stamp;

// The stamp of the last commit.
Stamp stamp_read(Database *database);

// Stamps the caller's transaction. `previous` is the stamp of the last commit.
Stamp stamp_write(Database *database, const Stamp *previous);

// Whether the file is the one that this stamp's commit extended.
bool stamp_matches_file(Database *database, const Stamp *stamp);

// Whether the log shows that it was written for another file. It also knows logs of version 1, which have no stamp.
bool log_is_foreign(Database *database);
