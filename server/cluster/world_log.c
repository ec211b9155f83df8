#define SQLITE_ENABLE_SESSION
#include "server/cluster/world_log.h"

#include <stdio.h>

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/base/world_name.h"
#include "server/identity/secret.h"
#include "server/storage/format.h"
#include "server/storage/rows.h"

enum { LOG_VERSION = 1 };

// A record is an SQLite patchset in one or more messages.
enum {
    FIRST_CHUNK = 1,
    LAST_CHUNK = 2,
    IS_BASE = 4,  // it applies to empty tables, so nothing before it counts
    NO_WORLD = 8, // it leaves none
};

// Starts each message.
typedef struct {
    uint8_t version, store_version, flags, unused[5];
    uint64_t writer;   // a random number for each time that a server has the world
    uint64_t epoch;    // 0 in the writer's first message
    uint64_t previous; // the message before it that counts
} Header;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "headers are little-endian");

// A new base is written after this many records, or once they outweigh the last. That bounds the time of a takeover.
enum { MAX_RECORDS = 256, LEAST_RECORD_BYTES = 1 << 20 };

// Seconds for which NATS may lack a message that it has acknowledged, as a new leader does until it has caught up.
static const double CATCH_UP_PATIENCE = 3;

struct WorldLog {
    const Nats *nats;
    char name[MAX_WORLD_NAME_LENGTH + 1], subject[sizeof WORLD_LOG_PREFIX + MAX_WORLD_NAME_LENGTH];
    Database database;
    uint64_t writer;
    uint64_t last;       // the subject's last message, as far as is known
    uint64_t committed;  // the end of the last record that counts; 0 while it has written or read none
    bool is_in_doubt;    // messages after that one may have been stored
    bool has_world;      // as of that one
    bool needs_base;     // NATS has lost messages, so its records no longer add up to the tables
    double behind_since; // when NATS was first seen to lack the last message, or 0
    size_t records, record_bytes, base_bytes;
    _Atomic uint64_t epoch;
    atomic_bool is_lost;
};

static void open_tables(Database *database, const char *name)
{
    database_open(database, name, DATABASE_IN_MEMORY);
    database_run(database, "PRAGMA foreign_keys = ON; BEGIN");
    format_migrate(database);
    database_run(database, "COMMIT");
}

WorldLog *world_log_create(const Nats *nats, const char *name)
{
    WorldLog *log = heap_new(WorldLog, 1);
    log->nats = nats;
    (void)snprintf(log->name, sizeof log->name, "%s", name);
    (void)snprintf(log->subject, sizeof log->subject, WORLD_LOG_PREFIX "%s", name);
    random_bytes(&log->writer, sizeof log->writer);
    open_tables(&log->database, log->subject);
    return log;
}

uint64_t world_log_epoch(const WorldLog *log)
{
    return log->epoch;
}

bool world_log_is_lost(const WorldLog *log)
{
    return log->is_lost;
}

// ---- Reading

// A missing message reads as the end of a deleted world.
static bool read_message(const WorldLog *log, uint64_t sequence, StoredMessage *message, Header *header,
                         carom_error *error)
{
    *header = (Header){LOG_VERSION, STORE_VERSION, .flags = NO_WORLD};
    if (!nats_read(log->nats, log->subject, sequence, message, error))
        return false;
    if (message->sequence ? message->bytes.count < sizeof *header : sequence != 0)
        return fail(error, CAROM_ERROR_STORAGE, "", "the message %llu of %s is missing or damaged",
                    (unsigned long long)sequence, log->subject);
    if (message->sequence)
        memcpy(header, message->bytes.items, sizeof *header);
    header->epoch = header->epoch ? header->epoch : message->sequence;
    return (header->version == LOG_VERSION && header->store_version == STORE_VERSION) ||
           fail(error, CAROM_ERROR_STORAGE, "", "%s was written by a newer Carom", log->subject);
}

static bool read_last(const WorldLog *log, uint64_t *sequence, Header *header, carom_error *error)
{
    StoredMessage message = {0};
    bool read = read_message(log, 0, &message, header, error);
    *sequence = message.sequence;
    array_free(&message.bytes);
    return read;
}

static int refuse_conflict(void *context, int conflict, sqlite3_changeset_iter *change)
{
    (void)context, (void)conflict, (void)change;
    return SQLITE_CHANGESET_ABORT;
}

typedef ARRAY(Buffer) ChunkList;

// The chunks are of whole records, and the newest comes first.
static bool apply_chunks(WorldLog *log, const ChunkList *chunks, carom_error *error)
{
    Database *database = &log->database;
    Buffer record = {0};
    database_run(database, "PRAGMA foreign_keys = OFF"); // a patchset has the rows that a cascade deleted
    for (size_t i = chunks->count; i-- > 0;) {
        const Buffer *chunk = &chunks->items[i];
        buffer_append(&record, chunk->items + sizeof(Header), chunk->count - sizeof(Header));
        if (!(chunk->items[offsetof(Header, flags)] & LAST_CHUNK))
            continue;
        if (sqlite3changeset_apply(database->connection, (int)record.count, record.items, NULL, refuse_conflict, NULL))
            database_fail_damaged(database, "its records do not fit together");
        *(log->records++ ? &log->record_bytes : &log->base_bytes) += record.count;
        record.count = 0;
    }
    array_free(&record);
    database_run(database, "PRAGMA foreign_keys = ON");
    *error = database_take_error(database);
    return error->code == CAROM_OK;
}

// Goes back from a message to the last base. A record that lacks its last chunk was never acknowledged.
static bool read_records(WorldLog *log, uint64_t sequence, carom_error *error)
{
    ChunkList chunks = {0};
    bool read = true, is_whole = false;
    for (bool has_base = false; read && !has_base && sequence;) {
        StoredMessage message = {0};
        Header header;
        read = read_message(log, sequence, &message, &header, error) &&
               (header.previous < sequence || fail(error, CAROM_ERROR_STORAGE, "", "%s is damaged", log->subject));
        is_whole |= header.flags & LAST_CHUNK;
        if (read && is_whole)
            array_push(&chunks, message.bytes);
        else
            array_free(&message.bytes);
        has_base = is_whole && header.flags & FIRST_CHUNK && header.flags & IS_BASE;
        is_whole &= !(header.flags & FIRST_CHUNK);
        sequence = header.previous;
    }
    read = read && apply_chunks(log, &chunks, error);
    array_each (Buffer, chunk, &chunks)
        array_free(chunk);
    array_free(&chunks);
    log->has_world = database_number(&log->database, "SELECT count(*) FROM worlds");
    return read;
}

bool world_log_read(WorldLog *log, carom_error *error)
{
    Header header;
    uint64_t last = 0;
    return read_last(log, &last, &header, error) && read_records(log, last, error);
}

// ---- Writing

// Until its last chunk is stored, a record leaves the world as there or not there as it was.
static bool append(WorldLog *log, const uint8_t *bytes, size_t size, bool is_base, bool has_world, carom_error *error)
{
    Buffer message = {0};
    uint64_t previous = log->committed, first = 0;
    size_t offset = 0;
    log->is_in_doubt = true;
    do {
        size_t length = size - offset < NATS_CHUNK_SIZE ? size - offset : NATS_CHUNK_SIZE;
        bool is_last = offset + length == size;
        Header header = {LOG_VERSION,
                         STORE_VERSION,
                         (offset ? 0 : FIRST_CHUNK) | (is_last ? LAST_CHUNK : 0) | (is_base ? IS_BASE : 0) |
                             ((is_last ? has_world : log->has_world) ? 0 : NO_WORLD),
                         .writer = log->writer,
                         .epoch = log->epoch,
                         .previous = previous};
        message.count = 0;
        buffer_append(&message, &header, sizeof header);
        if (length)
            buffer_append(&message, bytes + offset, length);
        previous = nats_append(log->nats, log->subject, log->last, &message, error);
        log->last = previous ? previous : log->last;
        log->epoch = log->epoch ? log->epoch : previous;
        first = first ? first : previous;
        offset += length;
    } while (previous && offset < size);
    array_free(&message);
    if (!previous)
        return false;
    log->is_in_doubt = false;
    log->committed = previous;
    log->has_world = has_world;
    log->records = is_base ? 1 : log->records + 1;
    log->record_bytes = is_base ? 0 : log->record_bytes + size;
    log->base_bytes = is_base ? size : log->base_bytes;
    if (is_base)
        nats_purge(log->nats, log->subject, first);
    return true;
}

ClaimResult world_log_claim(WorldLog *log, uint64_t *epoch, carom_error *error)
{
    Header header;
    if (!read_last(log, &log->last, &header, error))
        return CLAIM_FAILED;
    if (header.flags & NO_WORLD)
        return CLAIM_NO_WORLD;
    if (header.epoch != *epoch) {
        *epoch = header.epoch;
        return CLAIM_OUTDATED;
    }
    log->committed = log->last;
    log->has_world = true;
    if (!append(log, NULL, 0, false, true, error))
        return CLAIM_FAILED;
    *epoch = log->epoch;
    log->records = 0;
    return read_records(log, log->committed, error) ? CLAIM_TAKEN : CLAIM_FAILED;
}

static WriteResult lose(WorldLog *log, carom_error *error)
{
    log->is_lost = true;
    fail(error, CAROM_ERROR_UNAVAILABLE, "", "another server has taken the world over");
    return WRITE_LOST;
}

// Runs `write` in a transaction, which is committed if its patchset is stored.
static bool write_record(WorldLog *log, Database *database, WriteFunction *write, void *context, bool is_base,
                         carom_error *error)
{
    sqlite3_session *session = NULL;
    void *patchset = NULL;
    int size = 0;
    if (sqlite3session_create(database->connection, "main", &session) || sqlite3session_attach(session, NULL))
        heap_exhausted();
    database_run(database, "BEGIN");
    write(database, context);
    bool has_world = database_number(database, "SELECT count(*) FROM worlds");
    database_check(database, sqlite3session_patchset(session, &size, &patchset));
    sqlite3session_delete(session);
    *error = database_take_error(database);
    bool stored = !error->code && append(log, patchset, (size_t)size, is_base, has_world, error);
    sqlite3_free(patchset);
    database_run(database, stored ? "COMMIT" : "ROLLBACK");
    database_take_error(database);
    return stored;
}

static void copy_rows(Database *copy, void *context)
{
    WorldLog *log = context;
    rows_copy(&log->database, copy, log->name);
}

// Whether it is stored or not, the tables are the same.
static bool write_base(WorldLog *log)
{
    Database copy;
    carom_error error;
    open_tables(&copy, log->subject);
    bool stored = write_record(log, &copy, copy_rows, log, true, &error);
    database_close(&copy, false);
    return stored;
}

// Whether NATS has lacked this writer's last message for so long that it must have lost it.
static bool has_lost_messages(WorldLog *log)
{
    log->behind_since = log->behind_since ? log->behind_since : clock_now();
    return clock_now() > log->behind_since + CATCH_UP_PATIENCE;
}

// Finds whether the subject is still this writer's, or was never its and is free. If it is, and a record is in doubt,
// an empty one that skips it makes sure that it never counts.
static WriteResult settle(WorldLog *log, carom_error *error)
{
    Header header;
    uint64_t last = 0;
    if (!read_last(log, &last, &header, error))
        return log->is_in_doubt ? WRITE_IN_DOUBT : WRITE_FAILED;
    if (last < log->last && last && header.writer == log->writer) {
        if (!has_lost_messages(log))
            return WRITE_IN_DOUBT;
        log_line(LOG_ERROR, "world %s: NATS has lost changes that it had stored, so all is stored again", log->name);
        log->needs_base = true;
        log->committed = last;
    }
    log->behind_since = 0;
    bool is_free = !log->committed && !log->is_in_doubt && header.flags & NO_WORLD;
    if (header.writer != log->writer && last != log->last && !is_free)
        return lose(log, error);
    log->last = last;
    if (log->needs_base) {
        log->needs_base = !write_base(log);
        return log->needs_base ? WRITE_IN_DOUBT : WRITE_COMMITTED;
    }
    return !log->is_in_doubt || append(log, NULL, 0, !log->committed, log->has_world, error) ? WRITE_COMMITTED
                                                                                             : WRITE_IN_DOUBT;
}

static WriteResult write_to_log(void *medium, WriteFunction *write, void *context, carom_error *error)
{
    WorldLog *log = medium;
    if (log->is_lost)
        return lose(log, error);
    if (!nats_is_connected(log->nats)) {
        fail(error, CAROM_ERROR_UNAVAILABLE, "", "NATS is out of reach, so nothing can be stored; try again");
        return log->is_in_doubt && !write ? WRITE_IN_DOUBT : WRITE_FAILED;
    }
    WriteResult result = !write || !log->committed || log->is_in_doubt ? settle(log, error) : WRITE_COMMITTED;
    if (result != WRITE_COMMITTED || !write)
        return result == WRITE_IN_DOUBT && write ? WRITE_FAILED : result;
    if (!write_record(log, &log->database, write, context, !log->committed, error)) {
        result = settle(log, error);
        return result == WRITE_COMMITTED ? WRITE_FAILED : result;
    }
    if (log->records > MAX_RECORDS || log->record_bytes > log->base_bytes + LEAST_RECORD_BYTES)
        write_base(log);
    return WRITE_COMMITTED;
}

StoreMedium world_log_medium(WorldLog *log)
{
    return (StoreMedium){&log->database, write_to_log, log};
}

// A demo that was deleted keeps its last record, so that it stays deleted.
void world_log_destroy(WorldLog *log)
{
    if (log->committed && !log->has_world && !log->is_lost && nats_is_connected(log->nats) &&
        !database_number(&log->database, "SELECT count(*) FROM retired_demos"))
        nats_purge(log->nats, log->subject, log->committed + 1);
    database_close(&log->database, false);
    free(log);
}
