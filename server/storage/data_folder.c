#define _GNU_SOURCE // for flock and vasprintf
#include "server/storage/data_folder.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/base/heap.h"

static const char *const file_names[STORE_FILE_COUNT] = {"carom.sqlite", "carom.sqlite-wal", "carom.sqlite-shm"};

char *path_format(const char *format, ...)
{
    char *path = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&path, format, arguments);
    va_end(arguments);
    if (length < 0)
        heap_exhausted();
    return path;
}

bool file_has_content(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_size > 0;
}

bool sync_parent_folder(const char *path, carom_error *error)
{
    char *copy = heap_copy_text(path);
    const char *parent = dirname(copy);
    int descriptor = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced = (descriptor >= 0 && fsync(descriptor) == 0) ||
                  fail(error, CAROM_ERROR_STORAGE, "", "cannot write to the folder %s: %s", parent, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    free(copy);
    return synced;
}

DataFolder data_folder_at(const char *path)
{
    DataFolder folder = {heap_copy_text(path), .descriptor = -1};
    for (int kind = 0; kind < STORE_FILE_COUNT; kind++)
        folder.files[kind] = path_format("%s/%s", path, file_names[kind]);
    return folder;
}

void data_folder_free(DataFolder *folder)
{
    if (folder->descriptor >= 0)
        close(folder->descriptor);
    for (int kind = 0; kind < STORE_FILE_COUNT; kind++)
        free(folder->files[kind]);
    free(folder->path);
}

// A parent that cannot be made shows as the failure to make the folder itself.
static bool make_with_parents(const char *path)
{
    char *parent = heap_copy_text(path);
    for (char *slash = parent; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(parent, ACCESSPERMS);
        *slash = '/';
    }
    free(parent);
    return mkdir(path, ACCESSPERMS) == 0 || errno == EEXIST;
}

static bool check_writable(const char *path, carom_error *error)
{
    return access(path, W_OK) == 0 || errno == ENOENT ||
           fail(error, CAROM_ERROR_STORAGE, "", "cannot write to %s (%s); it must not be read-only", path,
                strerror(errno));
}

bool data_folder_lock(DataFolder *folder, carom_error *error)
{
    assert(folder->descriptor < 0);
    if (make_with_parents(folder->path))
        folder->descriptor = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->descriptor < 0)
        return fail(error, CAROM_ERROR_STORAGE, "", "cannot use the folder %s: %s", folder->path, strerror(errno));
    if (flock(folder->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fail(error, CAROM_ERROR_STORAGE, "",
                    "the folder %s is in use: another server has locked it; stop that one, or give each its own",
                    folder->path);
    return check_writable(folder->path, error) && check_writable(folder->files[STORE_FILE_MAIN], error);
}

char *data_folder_set_aside(const DataFolder *folder, StoreFileKind first, const char *prefix, carom_error *error)
{
    assert(folder->descriptor >= 0);
    char *subfolder = path_format("%s/%s-XXXXXX", folder->path, prefix);
    bool moved = mkdtemp(subfolder) ||
                 fail(error, CAROM_ERROR_STORAGE, "", "cannot make a folder in %s: %s", folder->path, strerror(errno));
    for (int kind = first; moved && kind < STORE_FILE_COUNT; kind++) {
        char *target = path_format("%s/%s", subfolder, file_names[kind]);
        if (rename(folder->files[kind], target) == 0)
            moved = sync_parent_folder(target, error);
        else if (errno != ENOENT)
            moved = fail(error, CAROM_ERROR_STORAGE, "", "cannot move %s to %s: %s", folder->files[kind], subfolder,
                         strerror(errno));
        free(target);
    }
    if (moved && sync_parent_folder(subfolder, error))
        return subfolder;
    free(subfolder);
    return NULL;
}
