#include "server/cluster/transfer.h"

#include "server/cluster/world_log.h"
#include "server/storage/backup.h"
#include "server/storage/format.h"
#include "server/storage/rows.h"

// An owner that writes a new base drops the records that a reader may be in the middle of.
enum { READING_TRIES = 3 };

static WorldLog *read_world(const Nats *nats, const char *name, carom_error *error)
{
    for (int tries = 0; tries < READING_TRIES; tries++) {
        WorldLog *log = world_log_create(nats, name);
        if (world_log_read(log, error))
            return log;
        world_log_destroy(log);
    }
    return NULL;
}

static bool gather_worlds(const Nats *nats, Database *all, carom_error *error)
{
    SubjectList names = {0};
    bool read = nats_list(nats, WORLD_LOG_PREFIX, &names, error);
    database_run(all, "BEGIN");
    format_migrate(all);
    for (size_t i = 0; read && i < names.count; i++) {
        WorldLog *log = read_world(nats, names.items[i], error);
        read = log;
        if (log) {
            rows_copy(world_log_medium(log).database, all, names.items[i]);
            world_log_destroy(log);
        }
    }
    database_run(all, "COMMIT");
    subject_list_free(&names);
    if (read)
        *error = all->error;
    return error->code == CAROM_OK;
}

bool cluster_back_up(const NatsOptions *options, const char *path, carom_error *error)
{
    Nats nats;
    Database all;
    database_open(&all, path, DATABASE_IN_MEMORY);
    bool written =
        nats_open(&nats, options, error) && gather_worlds(&nats, &all, error) && backup_write(&all, path, error);
    database_close(&all, false);
    nats_close(&nats);
    return written;
}

typedef struct {
    Database *source;
    const char *name;
} RestoredWorld;

static void copy_world(Database *database, void *context)
{
    const RestoredWorld *world = context;
    rows_copy(world->source, database, world->name);
}

static bool check_free(const Nats *nats, const char *name, carom_error *error)
{
    WorldLog *log = read_world(nats, name, error);
    if (!log)
        return false;
    bool is_taken = database_number(world_log_medium(log).database, "SELECT count(*) FROM worlds");
    world_log_destroy(log);
    return !is_taken || fail(error, CAROM_ERROR_CONFLICT, "",
                             "the cluster has a world \"%s\" already, so nothing was restored; delete it first", name);
}

static bool restore_world(const Nats *nats, RestoredWorld world, carom_error *error)
{
    WorldLog *log = world_log_create(nats, world.name);
    StoreMedium medium = world_log_medium(log);
    bool written = medium.write(log, copy_world, &world, error) == WRITE_COMMITTED;
    world_log_destroy(log);
    return written;
}

bool cluster_restore(const NatsOptions *options, const char *path, carom_error *error)
{
    Database source;
    Nats nats = {0};
    SubjectList names = {0};
    bool restored = backup_open(&source, path, error) && nats_open(&nats, options, error);
    sqlite3_stmt *rows = database_prepare(&source, "SELECT name FROM worlds", NULL);
    while (database_next(&source, rows))
        array_push(&names, heap_copy_text(database_text(rows, 0)));
    for (size_t i = 0; restored && i < names.count; i++)
        restored = check_free(&nats, names.items[i], error);
    for (size_t i = 0; restored && i < names.count; i++)
        restored = restore_world(&nats, (RestoredWorld){&source, names.items[i]}, error);
    subject_list_free(&names);
    database_close(&source, false);
    nats_close(&nats);
    return restored;
}
