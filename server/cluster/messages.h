// The messages between servers, in MessagePack. A key that is missing, or of the wrong type, reads as zero or empty.
#pragma once

#include "server/replication/output_batch.h"
#include "server/runner/request.h"

typedef enum {
    // From a world's owner to all.
    MESSAGE_OWNED = 1, // `epoch`, `listing`
    MESSAGE_RELEASED,  // it is for another server to take
    MESSAGE_DELETED,

    // From a relay to the owner. Each has the `link`, which is new each time that a relay turns to an owner.
    MESSAGE_OPEN, // `creates`
    MESSAGE_WISHES,
    MESSAGE_REQUEST, // of one `connection`
    MESSAGE_CLOSE,

    // From the owner to a relay, with the `link` too.
    MESSAGE_BATCH,
    MESSAGE_REPLY,
    MESSAGE_ENDED, // `is_clean`: no request that it has not answered was performed
} MessageType;

// Opens the map, which the caller ends.
void message_begin(Writer *out, MessageType type, const char *world, uint64_t link);

uint64_t number_at(const Value *map, const char *key);
double real_at(const Value *map, const char *key);
const char *text_at(const Value *map, const char *key);
EncodedValue bytes_at(const Value *map, const char *key);
void write_number(Writer *out, const char *key, uint64_t number);

void write_refusal(Writer *out, const carom_error *error);
void read_refusal(const Value *map, carom_error *error);

void write_identity(Writer *out, const Identity *identity);
Identity read_identity(const Value *map);

void write_view(Writer *out, const View *view);
View read_view_at(const Value *map);

// What a relay's viewers want, into an open map; and that again, in an empty batch.
void write_wishes(Writer *out, const OutputBatch *wishes);
void read_wishes(const Value *map, OutputBatch *wishes);

// The packets of a batch that a relay has wished for, into an open map. `indices` has, for each perspective of the
// wishes, its index in the batch. Returns whether there was anything.
bool write_packets(Writer *out, const OutputBatch *batch, const OutputBatch *wishes, const uint32_t *indices);
void read_packets(const Value *map, OutputBatch *batch);
