// A chain of packed frames, each predicted from those before it. docs/packed-stream.md specifies the bytes.
#pragma once

#include "protocol/stream/picture.h"

typedef struct packed_chain packed_chain;

packed_chain *packed_create(bool velocities);
void packed_destroy(packed_chain *chain);

// Fills `data` with the chain's next frame. Every viewer of the chain must get it.
void packed_encode(packed_chain *chain, const picture *moved, buffer *data);

// Fills `data` with a key frame, after which a viewer can follow the chain from its next frame on.
void packed_encode_key(const packed_chain *chain, const picture *everything, buffer *data);
