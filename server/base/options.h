// The flags of `carom serve`. They never change, so any thread may read them.
#pragma once

#include "server/base/word_list.h"
#include "simulation/world/simulation.h"

// The files may be NULL.
typedef struct {
    const char *url; // one or more, with commas between; NULL for a server that stands alone
    const char *credentials, *authority, *certificate, *key;
} NatsOptions;

typedef struct {
    const char *host;
    uint64_t port, threads;
    const char *data;
    NatsOptions nats;
    const char *tokens[ROLE_ADMIN + 1]; // by role; NULL where there is none
    const char *ticket_secret;
    WordList allowed_origins, allowed_hosts;
    bool trust_proxy, watch;
    const char *certificate, *key;
    int log_level;

    uint64_t message_size, operation_rate;
    uint64_t connections, address_connections, worlds;
    WorldLimits limits;
    uint64_t total_size;  // of all worlds; 0 picks it from the machine's memory
    double stall_timeout; // s
    uint64_t rewind_memory, history_size;
} ServeOptions;
