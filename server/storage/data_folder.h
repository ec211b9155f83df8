// The folder that holds a store: the paths in it, and the lock that keeps a second writer out.
#pragma once

#include "protocol/messages/error.h"

// The files that SQLite keeps for one database.
typedef enum { STORE_FILE_MAIN, STORE_FILE_LOG, STORE_FILE_LOG_INDEX, STORE_FILE_COUNT } StoreFileKind;

typedef struct {
    char *path;
    char *files[STORE_FILE_COUNT]; // their paths
    int descriptor;                // holds the lock; -1 without one
} DataFolder;

// Only works out the paths.
DataFolder data_folder_at(const char *path);

// Releases the lock too.
void data_folder_free(DataFolder *folder);

// Creates the folder if it is missing, locks it, and checks that it and its store can be written.
bool data_folder_lock(DataFolder *folder, carom_error *error);

// Moves the store's files from `first` on into a new subfolder whose name starts with `prefix`. Returns the subfolder's
// path for the caller to free, or NULL on failure.
char *data_folder_set_aside(const DataFolder *folder, StoreFileKind first, const char *prefix, carom_error *error);

// Whether the file exists and is not empty.
bool file_has_content(const char *path);

// A path, as printf would write it, for the caller to free.
char *path_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Flushes the folder that holds `path`, so that a new name in it survives a power cut.
bool sync_parent_folder(const char *path, carom_error *error);
