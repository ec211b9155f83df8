// `serve --watch`: gives a world, and a game's open rooms, their rules anew whenever the file changes.
#pragma once

#include "server/rooms/host.h"

typedef struct RulesFile RulesFile;

// A zeroed one watches nothing.
typedef ARRAY(RulesFile *) RulesWatch;

// `name` is what errors call the rules.
void rules_watch_add(RulesWatch *watch, Host *host, const char *world, const char *path, const char *name);

// Call it before the host stops.
void rules_watch_close(RulesWatch *watch);
