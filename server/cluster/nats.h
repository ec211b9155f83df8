// A connection to NATS, and the JetStream stream that holds a cluster's worlds. Any thread may call these; all but
// `nats_is_connected` wait for the network.
#pragma once

#include <nats/nats.h>

#include "protocol/base/buffer.h"
#include "protocol/messages/error.h"
#include "server/base/options.h"

// NATS takes messages of up to 1 MiB by default.
enum { NATS_CHUNK_SIZE = 512 << 10 };

typedef struct {
    natsConnection *connection;
    jsCtx *stream;
} Nats;

// Creates the stream if it is not there. Close it also on failure.
bool nats_open(Nats *nats, const NatsOptions *options, carom_error *error);
void nats_close(Nats *nats);

bool nats_is_connected(const Nats *nats);

// A subject's messages are named by their sequence numbers, which rise; 0 is none.
typedef struct {
    uint64_t sequence;
    Buffer bytes;
} StoredMessage;

// Stores a message if `last` is still the subject's last. Returns its sequence, or 0 if it may or may not be stored.
uint64_t nats_append(const Nats *nats, const char *subject, uint64_t last, const Buffer *bytes, carom_error *error);

// Reads that message, or with a sequence of 0 the subject's last. If there is none, it succeeds with a sequence of 0.
bool nats_read(const Nats *nats, const char *subject, uint64_t sequence, StoredMessage *message, carom_error *error);

// Drops the subject's messages before that one, as far as it can.
void nats_purge(const Nats *nats, const char *subject, uint64_t first_kept);

typedef ARRAY(char *) SubjectList;

// Lists what follows the prefix in each subject that has messages.
bool nats_list(const Nats *nats, const char *prefix, SubjectList *names, carom_error *error);
void subject_list_free(SubjectList *names);

// The subject's only message, which is `text` unless another server has stored its own first. It has the same length.
bool nats_agree(const Nats *nats, const char *subject, char *text, carom_error *error);
