// The flags that say how to prove oneself to NATS.
#pragma once

#include "server/base/options.h"
#include "server/cli/flags.h"

// For a NatsOptions that lies at `offset` in a command's options.
// clang-format off
#define NATS_FLAGS(offset)                                                                                             \
    {"nats-credentials", FLAG_TEXT, (offset) + offsetof(NatsOptions, credentials), "FILE",                             \
     .help = "A NATS user's .creds file"},                                                                             \
    {"nats-ca", FLAG_TEXT, (offset) + offsetof(NatsOptions, authority), "FILE",                                        \
     .help = "Reaches NATS over TLS, and trusts this PEM certificate"},                                                \
    {"nats-cert", FLAG_TEXT, (offset) + offsetof(NatsOptions, certificate), "FILE",                                    \
     .help = "A PEM certificate to show to NATS"},                                                                     \
    {"nats-key", FLAG_TEXT, (offset) + offsetof(NatsOptions, key), "FILE", .help = "Its PEM private key"}
// clang-format on
