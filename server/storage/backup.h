// Copies a store out of its folder, and back in.
#pragma once

#include "server/storage/database.h"

// Writes the store as one new file, as it stood at one commit. A server may be running on the folder.
bool store_back_up(const char *folder_path, const char *backup_path, carom_error *error);

// Makes a copy of the backup the folder's store. No server may be running on the folder. If the folder held a store,
// `set_aside` becomes the path of the subfolder where that is now, for the caller to free.
bool store_restore(const char *backup_path, const char *folder_path, char **set_aside, carom_error *error);

// Copies an open store into a new file.
bool backup_write(Database *source, const char *backup_path, carom_error *error);

// Opens a backup for reading, and checks all of it. Close it also on failure.
bool backup_open(Database *source, const char *backup_path, carom_error *error);
