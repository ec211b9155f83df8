// Moves worlds between a cluster and a backup file.
#pragma once

#include "protocol/messages/error.h"
#include "server/base/options.h"

// The servers may be running. The file must be new.
bool cluster_back_up(const NatsOptions *options, const char *path, carom_error *error);

// It refuses, before it writes anything, if the cluster has a world of any of the file's names.
bool cluster_restore(const NatsOptions *options, const char *path, carom_error *error);
