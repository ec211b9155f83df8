#define _DEFAULT_SOURCE // for mkstemp and DEFFILEMODE
#include "server/storage/backup.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/storage/format.h"
#include "server/storage/store_file.h"

// Opens a store for reading, within a transaction, so that a running server's commits do not show.
static bool open_source(Database *source, const char *path)
{
    *source = (Database){0};
    if (!file_has_content(path))
        return fail(&source->error, CAROM_ERROR_NOT_FOUND, "", "there is no store at %s", path);
    database_open(source, path, DATABASE_READ_ONLY);
    database_run(source, "BEGIN");
    if (log_is_foreign(source) && is_store_without_log(path)) {
        database_close(source, false);
        database_open(source, path, DATABASE_WITHOUT_LOG);
    }
    return format_check(source);
}

// The copy gets no write-ahead log, so it stays one file whoever reads it.
static bool copy_pages(Database *source, const char *path, carom_error *error)
{
    Database copy;
    if (database_open(&copy, path, DATABASE_READ_WRITE)) {
        sqlite3_backup *backup = sqlite3_backup_init(copy.connection, "main", source->connection, "main");
        int status = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(copy.connection);
        sqlite3_backup_finish(backup);
        database_check(&copy, status);
    }
    database_run(&copy, "PRAGMA journal_mode = DELETE");
    *error = copy.error;
    database_close(&copy, true);
    return error->code == CAROM_OK;
}

// Copies the source to a temporary name beside `target`.
// Returns that name for the caller to free, or NULL on failure.
static char *copy_beside(Database *source, const char *target, carom_error *error)
{
    char *temporary = path_format("%s.partial-XXXXXX", target);
    int descriptor = mkstemp(temporary);
    if (descriptor < 0) {
        fail(error, CAROM_ERROR_STORAGE, "", "cannot write to %s: %s", target, strerror(errno));
        free(temporary);
        return NULL;
    }
    close(descriptor);
    if (copy_pages(source, temporary, error))
        return temporary;
    unlink(temporary);
    free(temporary);
    return NULL;
}

// Gives the file the owner and the read and write permissions of `model`, as far as this user may. A store that root
// restores must stay open to the server's user.
static void copy_access(const char *model, const char *path)
{
    struct stat status;
    if (stat(model, &status) == 0 && (chown(path, status.st_uid, status.st_gid) == 0 || errno == EPERM))
        chmod(path, (status.st_mode & DEFFILEMODE) | S_IRUSR | S_IWUSR);
}

static bool move_into_place(const char *temporary, const char *target, carom_error *error)
{
    return rename(temporary, target) == 0
               ? sync_parent_folder(target, error)
               : fail(error, CAROM_ERROR_STORAGE, "", "cannot write to %s: %s", target, strerror(errno));
}

bool backup_write(Database *source, const char *backup_path, carom_error *error)
{
    if (access(backup_path, F_OK) == 0)
        return fail(error, CAROM_ERROR_CONFLICT, "", "%s exists already; give the name of a new file", backup_path);
    char *temporary = copy_beside(source, backup_path, error);
    if (!temporary)
        return false;
    copy_access(source->path, temporary);
    bool written = move_into_place(temporary, backup_path, error);
    if (!written)
        unlink(temporary);
    free(temporary);
    return written;
}

bool store_back_up(const char *folder_path, const char *backup_path, carom_error *error)
{
    DataFolder folder = data_folder_at(folder_path);
    Database source;
    bool opened = open_source(&source, folder.files[STORE_FILE_MAIN]);
    *error = source.error;
    bool written = opened && backup_write(&source, backup_path, error);
    if (written && !format_check_rows(&source)) // the other worlds are still worth having
        written = fail(error, CAROM_ERROR_STORAGE, "", "%s is written, but a checksum in it does not match, as in %s",
                       backup_path, source.path);
    database_close(&source, false);
    data_folder_free(&folder);
    return written;
}

// The old store moves only once the new one is whole on the disk.
static bool replace_store(Database *source, const DataFolder *folder, char **set_aside, carom_error *error)
{
    const char *path = folder->files[STORE_FILE_MAIN];
    char *temporary = copy_beside(source, path, error);
    database_close(source, false);
    if (!temporary)
        return false;
    copy_access(file_has_content(path) ? path : folder->path, temporary);
    bool has_store = file_has_content(path) || file_has_content(folder->files[STORE_FILE_LOG]);
    if (has_store)
        *set_aside = data_folder_set_aside(folder, STORE_FILE_MAIN, "replaced", error);
    bool replaced = (!has_store || *set_aside) && move_into_place(temporary, path, error);
    if (!replaced)
        unlink(temporary);
    free(temporary);
    return replaced;
}

bool backup_open(Database *source, const char *backup_path, carom_error *error)
{
    bool sound = open_source(source, backup_path) && format_check_rows(source);
    *error = source->error;
    return sound;
}

bool store_restore(const char *backup_path, const char *folder_path, char **set_aside, carom_error *error)
{
    *set_aside = NULL;
    DataFolder folder = data_folder_at(folder_path);
    Database source;
    bool restored = backup_open(&source, backup_path, error) && data_folder_lock(&folder, error) &&
                    replace_store(&source, &folder, set_aside, error);
    database_close(&source, false);
    data_folder_free(&folder);
    return restored;
}
