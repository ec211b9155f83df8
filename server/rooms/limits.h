// The limits on what one connection, and one address, may ask of the server. docs/deployment.md states them.
#pragma once

#include "server/base/options.h"
#include "server/base/token_bucket.h"

typedef enum {
    QUOTA_MESSAGES,         // requests of any kind; past the limit they are refused
    QUOTA_BULK,             // units of `request_bulk`; while it is overdrawn, bulk requests are refused
    QUOTA_WORLD_TIME,       // seconds of a world's own thread; while it is overdrawn, requests wait
    QUOTA_PREPARATION_TIME, // seconds of the background threads; while it is overdrawn, slow requests wait
    QUOTA_STEP_TIME, // seconds by which spawned things made steps late; while it is overdrawn, spawns are refused
    QUOTA_KIND_COUNT,
} QuotaKind;

typedef struct {
    TokenBucket buckets[QUOTA_KIND_COUNT];
} Quota;

// An admin can delete a world outright, so nothing is gained by holding one to more than a rate of messages.
Quota quota_of_connection(const ServeOptions *options, Role role);
Quota quota_of_address(const ServeOptions *options, Role role);

// Whether it is as good as new, so that to forget it gives nothing away.
bool quota_is_full(const Quota *quota, double now);

// The most bytes in a message or an HTTP body.
uint64_t message_size_limit(const ServeOptions *options, Role role);

bool check_message_size(const ServeOptions *options, Role role, uint64_t size, carom_error *error);

// Takes one message from both quotas, or from neither.
bool take_message(Quota *connection, Quota *address, double now, carom_error *error);
