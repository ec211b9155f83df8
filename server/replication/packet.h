// Messages framed for the WebSocket once, then shared by every viewer that is to get them. A server's frames are not
// masked, so the same bytes suit every socket. One thread at a time may use a packet.
#pragma once

#include "protocol/encoding/writer.h"

// A WebSocket ping. One follows every packet's bytes in memory, so a viewer can be probed in the same write.
enum { PING_SIZE = 3 };
extern const uint8_t ping_frame[PING_SIZE];

// The most bytes in one write. With a ping that is 64 KiB, which bounds what a blocked connection has to keep.
enum { MAX_WRITE_SIZE = 65536 - PING_SIZE };

typedef struct {
    size_t references;
    Buffer bytes; // whole WebSocket frames
} Packet;

typedef enum { MESSAGE_END = 1, MESSAGE_START = 2, MESSAGE_WHOLE = MESSAGE_START | MESSAGE_END } MessagePart;

// Appends a message or a part of one. A NULL `*packet` becomes a new packet.
void packet_add_part(Packet **packet, const void *bytes, size_t size, Encoding encoding, MessagePart part);

// Appends the writer's message, and frees the writer's bytes.
void packet_add(Packet **packet, Writer *message);

// A new packet with the bytes of another.
Packet *packet_of_frames(const void *bytes, size_t size);

Packet *packet_retain(Packet *packet);
// NULL is allowed.
void packet_release(Packet *packet);

// How many bytes from `offset` on to write at once: whole frames, up to MAX_WRITE_SIZE.
size_t packet_next_write(const Packet *packet, size_t offset);

// The bytes that all the packets in the process hold. Any thread may call it.
size_t packet_total_size(void);
