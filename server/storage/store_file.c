#include "server/storage/store_file.h"

#include <assert.h>
#include <sys/stat.h>

#include "server/base/log.h"
#include "server/storage/format.h"

// A commit is flushed to the disk before it counts. The log is cut back to 8 MiB after a large commit.
static const char SETTINGS[] = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
                               "PRAGMA secure_delete = OFF; PRAGMA journal_size_limit = 8388608;";

static FileIdentity identify(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (FileIdentity){status.st_dev, status.st_ino} : (FileIdentity){0};
}

static bool check_identity(const char *path, FileIdentity *expected, carom_error *error)
{
    FileIdentity found = identify(path);
    if (!expected->inode) // SQLite creates the log only when it first needs one
        *expected = found;
    return (found.device == expected->device && found.inode == expected->inode) ||
           fail(error, CAROM_ERROR_STORAGE, "",
                "%s was %s while the server was running; put it back, or restart the server", path,
                found.inode ? "replaced" : "removed or renamed");
}

// Moves the log's commits into the file, as far as the disk and any readers allow.
static void merge_log(StoreFile *file)
{
    sqlite3_wal_checkpoint(file->database.connection, NULL);
}

// Writes to an open file succeed even after it has lost its name, but the next start would not find them.
static bool check_in_place(StoreFile *file)
{
    Database *database = &file->database;
    char *const *paths = file->folder.files;
    if (!stamp_matches_file(database, &file->stamp) && database_is_ok(database))
        return fail(&database->error, CAROM_ERROR_STORAGE, "",
                    "%s was overwritten while the server was running; restart the server to use it",
                    paths[STORE_FILE_MAIN]);
    if (!database_is_ok(database))
        return false;
    if (check_identity(paths[STORE_FILE_MAIN], &file->main_identity, &database->error) &&
        check_identity(paths[STORE_FILE_LOG], &file->log_identity, &database->error))
        return true;
    merge_log(file); // the file is then whole by itself, wherever it has gone
    return false;
}

// A commit counts once its last frame is in the log. A write that fails leaves that frame incomplete. Any other failure
// of COMMIT, such as that of the flush, may come after the frame was written.
static bool may_have_committed(int status)
{
    return status != SQLITE_FULL && status != SQLITE_IOERR_WRITE;
}

static WriteResult transact(StoreFile *file, WriteFunction *write, void *context)
{
    Database *database = &file->database;
    assert(database_is_ok(database) && sqlite3_get_autocommit(database->connection));
    database_run(database, "BEGIN IMMEDIATE");
    format_migrate(database);
    if (write)
        write(database, context);
    Stamp stamp = stamp_write(database, &file->stamp);
    bool reached_commit = database_is_ok(database);
    database_run(database, "COMMIT");
    if (database_is_ok(database)) {
        file->stamp = stamp;
        return WRITE_COMMITTED;
    }
    if (!sqlite3_get_autocommit(database->connection))
        sqlite3_exec(database->connection, "ROLLBACK", NULL, NULL, NULL);
    return reached_commit && may_have_committed(database->status) ? WRITE_IN_DOUBT : WRITE_FAILED;
}

WriteResult store_file_write(StoreFile *file, WriteFunction *write, void *context, carom_error *error)
{
    bool in_place = check_in_place(file);
    WriteResult result = in_place ? transact(file, write, context) : WRITE_FAILED;
    *error = database_take_error(&file->database);
    if (result == WRITE_COMMITTED || !in_place)
        return result;

    // The next commit overwrites the failed one's frames in the log, after which no restart can find them.
    if (write && transact(file, NULL, NULL) == WRITE_COMMITTED)
        result = WRITE_FAILED;
    database_take_error(&file->database);
    merge_log(file); // a log that starts again needs no new space
    return result;
}

bool is_store_without_log(const char *path)
{
    Database database;
    bool sound = database_open(&database, path, DATABASE_WITHOUT_LOG) && format_check(&database);
    database_close(&database, false);
    return sound;
}

static bool has_foreign_log(const DataFolder *folder)
{
    const char *path = folder->files[STORE_FILE_MAIN];
    if (!file_has_content(folder->files[STORE_FILE_LOG]))
        return false;
    if (!file_has_content(path)) // SQLite would delete the log
        return true;
    Database database;
    bool foreign = database_open(&database, path, DATABASE_READ_WRITE) && log_is_foreign(&database);
    database_close(&database, false);

    // A power cut in the middle of a merge can tear the stamp's page. Such a file needs its log.
    return foreign && is_store_without_log(path);
}

static bool set_log_aside(const DataFolder *folder, carom_error *error)
{
    char *subfolder = data_folder_set_aside(folder, STORE_FILE_LOG, "foreign-log", error);
    if (!subfolder)
        return false;
    log_line(LOG_WARN, "%s belongs to another file than the present %s, so it is not used; it is kept in %s",
             folder->files[STORE_FILE_LOG], folder->files[STORE_FILE_MAIN], subfolder);
    free(subfolder);
    return true;
}

static bool check_existing(StoreFile *file, carom_error *error)
{
    char *const *paths = file->folder.files;
    bool newer = format_version(&file->database) > STORE_VERSION;
    if (format_check(&file->database))
        return true;
    *error = file->database.error;
    if (!newer && file_has_content(paths[STORE_FILE_LOG]) && is_store_without_log(paths[STORE_FILE_MAIN]))
        fail(error, CAROM_ERROR_STORAGE, "",
             "%s does not fit the file beside it, which is sound by itself; if that file is a backup, move the log "
             "away",
             paths[STORE_FILE_LOG]);
    return false;
}

bool store_file_open(StoreFile *file, const char *folder, carom_error *error)
{
    *file = (StoreFile){.folder = data_folder_at(folder)};
    Database *database = &file->database;
    if (!data_folder_lock(&file->folder, error) ||
        (has_foreign_log(&file->folder) && !set_log_aside(&file->folder, error)))
        return false;
    database_open(database, file->folder.files[STORE_FILE_MAIN], DATABASE_READ_WRITE);
    bool is_new = format_is_empty(database);
    if (!is_new && !check_existing(file, error))
        return false;
    database_run(database, SETTINGS);
    if (!database_is_ok(database)) {
        *error = database->error;
        return false;
    }
    file->is_accepted = true;

    // A new stamp, merged at once, makes the file differ from every copy that was made while no server ran. An existing
    // store opens even if the disk is too full for that.
    merge_log(file);
    if (store_file_write(file, NULL, NULL, error) != WRITE_COMMITTED && is_new)
        return false;
    merge_log(file);
    *error = (carom_error){0};
    return true;
}

// SQLite deletes the log by its name, which must therefore still be ours.
void store_file_close(StoreFile *file)
{
    database_close(&file->database, file->is_accepted && check_in_place(file));
    data_folder_free(&file->folder);
}
