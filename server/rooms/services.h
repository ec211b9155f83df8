// What all the rooms of a server share. Only the loop thread uses it, apart from the constant `settings`.
#pragma once

#include "protocol/messages/error.h"
#include "server/identity/secret.h"
#include "server/rooms/usage.h"
#include "server/rooms/workers.h"
#include "server/runner/runner.h"

typedef struct {
    uv_loop_t *loop;
    RunnerSettings settings;
    Workers *runner_pool;      // runs work items
    Workers *preparation_pool; // parses large messages, and builds meshes and trees
    UsageTable usage_table;
    TicketSecret ticket_secret;
    uint32_t last_client;              // the id of the latest; never 0 once there has been one
    uint64_t errors[ERROR_CODE_COUNT]; // refusals so far, by code
    bool stopping;
} Services;

#define assert_on_loop(services) assert(is_loop_thread(&(services)->settings))
