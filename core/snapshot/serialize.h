// A world's state as bytes: a header, then each entry of the state table as its size and its bytes, padded to eight.
#pragma once

#include "snapshot/state_table.h"

size_t serialized_size(const WorldState *state);

// `image` has room for that many bytes.
ByteSpan serialize_state(const WorldState *state, char *image);

// Writes the header for the bytes that follow it, which must begin with space for one.
void serialized_state_seal(char *bytes, size_t size);

// Whether it is whole, of this build, and cut up as the state table says. What its entries hold is not looked at.
carom_status serialized_state_check_frame(ByteSpan serialized, carom_error *error);

// For bytes that passed that check. Deserialising cannot fail once memory is reserved, and leaves the assets alone.
void serialized_state_reserve(ByteSpan serialized, const WorldState *state);

// `stale` is NULL to copy all of it.
void deserialize_state(ByteSpan serialized, const WorldState *state, const StaleBlocks *stale);
