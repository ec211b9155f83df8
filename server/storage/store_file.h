// The open store of a locked folder, and transactions on it whose outcome is known.
#pragma once

#include <sys/types.h>

#include "server/storage/data_folder.h"
#include "server/storage/medium.h"
#include "server/storage/stamp.h"

typedef struct {
    dev_t device;
    ino_t inode; // 0 if there is no such file
} FileIdentity;

typedef struct {
    DataFolder folder;
    Database database;
    Stamp stamp; // of the last commit
    FileIdentity main_identity, log_identity;
    bool is_accepted; // it passed the checks on opening
} StoreFile;

// Locks the folder, and creates or checks its store. A store that it refuses is left as it was. Close it also on
// failure.
bool store_file_open(StoreFile *file, const char *folder, carom_error *error);
void store_file_close(StoreFile *file);

// Runs `write` in one transaction. With NULL the transaction holds only a new stamp.
WriteResult store_file_write(StoreFile *file, WriteFunction *write, void *context, carom_error *error);

// Whether the file at `path` is a sound store by itself, without any log beside it.
bool is_store_without_log(const char *path);
