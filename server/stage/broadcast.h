// Turns what happened in a world's turn into the packets of a bulletin.
#pragma once

#include "server/base/options.h"
#include "server/stage/chains.h"
#include "server/stage/feeds.h"

// Start with `name` and `options` set, and the rest zeroed.
typedef struct {
    const char *name;
    const serve_options *options;
    chain_set chains;
    feed_state feeds;
    bool paused, overloaded; // as viewers were last told
    double welcome_at;       // no hello or key frame is made before then
} broadcast;

void broadcast_clear(broadcast *cast);

// Returns when it next has something to send, even if nothing happens.
double broadcast_publish(broadcast *cast, history *past, const outcome *result, bulletin *news);

// The end of a hello, which is each viewer's own.
packet *hello_end(encoding format, actor viewer);
