// The worlds that a server starts with.
#pragma once

#include "server/cli/rules_watch.h"
#include "server/cluster/cluster.h"

// Resumes the stored worlds, then hosts the scene files, or without any the built-in demos. A stored world wins over a
// scene of the same name. Returns false with a message printed.
// A world that the cluster has stored wins over a scene; `cluster` may be NULL.
bool host_open_worlds(Host *host, const Cluster *cluster, WordList scene_files, RulesWatch *watch);
