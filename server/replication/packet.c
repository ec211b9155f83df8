#include "server/replication/packet.h"

#include <assert.h>
#include <stdatomic.h>

// RFC 6455, section 5.2.
enum { CONTINUATION = 0, TEXT = 1, BINARY = 2, PING = 9, FINAL = 0x80, SIXTEEN_BIT_SIZE = 126 };

enum { SHORT_HEADER_SIZE = 2, LONG_HEADER_SIZE = 4 };

// A longer message is split, so that every write ends between two frames, where a ping or a Close frame may follow.
enum { FRAGMENT_SIZE = MAX_WRITE_SIZE - LONG_HEADER_SIZE };

const uint8_t ping_frame[PING_SIZE] = {FINAL | PING, 1, 0};

static atomic_size_t total_size;

static void add_fragment(Buffer *framed, uint8_t opcode, const uint8_t *bytes, size_t size)
{
    assert(size <= FRAGMENT_SIZE);
    bool small = size < SIXTEEN_BIT_SIZE;
    const uint8_t header[] = {opcode, small ? (uint8_t)size : SIXTEEN_BIT_SIZE, (uint8_t)(size >> 8), (uint8_t)size};
    buffer_append(framed, header, small ? SHORT_HEADER_SIZE : LONG_HEADER_SIZE);
    buffer_append(framed, bytes, size);
}

void packet_add_part(Packet **packet, const void *bytes, size_t size, Encoding encoding, MessagePart part)
{
    if (!*packet)
        *packet = packet_retain(heap_new(Packet, 1));
    assert((*packet)->references == 1); // a shared packet never changes
    Buffer *framed = &(*packet)->bytes;
    size_t before = framed->count;
    array_reserve(framed, before + size + LONG_HEADER_SIZE * (size / FRAGMENT_SIZE + 1) + PING_SIZE);

    uint8_t opcode = !(part & MESSAGE_START) ? CONTINUATION : encoding == ENCODING_JSON ? TEXT : BINARY;
    const uint8_t *rest = bytes;
    for (; size > FRAGMENT_SIZE; rest += FRAGMENT_SIZE, size -= FRAGMENT_SIZE, opcode = CONTINUATION)
        add_fragment(framed, opcode, rest, FRAGMENT_SIZE);
    add_fragment(framed, opcode | (part & MESSAGE_END ? FINAL : 0), rest, size);

    buffer_append(framed, ping_frame, PING_SIZE);
    framed->count -= PING_SIZE;
    total_size += framed->count - before;
}

void packet_add(Packet **packet, Writer *message)
{
    packet_add_part(packet, message->bytes.items, message->bytes.count, message->format, MESSAGE_WHOLE);
    array_free(&message->bytes);
}

Packet *packet_of_frames(const void *bytes, size_t size)
{
    Packet *packet = packet_retain(heap_new(Packet, 1));
    array_reserve(&packet->bytes, size + PING_SIZE);
    buffer_append(&packet->bytes, bytes, size);
    buffer_append(&packet->bytes, ping_frame, PING_SIZE);
    packet->bytes.count -= PING_SIZE;
    total_size += size;
    return packet;
}

Packet *packet_retain(Packet *packet)
{
    packet->references++;
    return packet;
}

void packet_release(Packet *packet)
{
    assert(!packet || packet->references > 0);
    if (!packet || --packet->references)
        return;
    total_size -= packet->bytes.count;
    array_free(&packet->bytes);
    free(packet);
}

size_t packet_next_write(const Packet *packet, size_t offset)
{
    assert(offset < packet->bytes.count);
    size_t left = packet->bytes.count - offset, size = 0;
    if (left <= MAX_WRITE_SIZE)
        return left;
    for (;;) {
        const uint8_t *header = packet->bytes.items + offset + size;
        size_t frame = header[1] < SIXTEEN_BIT_SIZE ? SHORT_HEADER_SIZE + header[1]
                                                    : LONG_HEADER_SIZE + (header[2] << 8 | header[3]);
        if (size + frame > MAX_WRITE_SIZE)
            return size;
        size += frame;
    }
}

size_t packet_total_size(void)
{
    return total_size;
}
