#include "server/replication/packet.h"

#include <stdatomic.h>

// RFC 6455, section 5.2.
enum { CONTINUATION = 0, TEXT = 1, BINARY = 2, PING = 9, FINAL = 0x80, SIXTEEN_BIT_SIZE = 126 };

enum { FRAGMENT_SIZE = MOST_WRITE_SIZE - 4 }; // without its header

const uint8_t ping_frame[PING_SIZE] = {FINAL | PING, 1, 0};

static atomic_size_t total_size;

static void add_fragment(Buffer *framed, uint8_t opcode, const uint8_t *bytes, size_t size)
{
    bool small = size < SIXTEEN_BIT_SIZE;
    const uint8_t header[] = {opcode, small ? (uint8_t)size : SIXTEEN_BIT_SIZE, (uint8_t)(size >> 8), (uint8_t)size};
    buffer_append(framed, header, small ? 2 : 4);
    buffer_append(framed, bytes, size);
}

void packet_add_part(Packet **packet, const void *bytes, size_t size, Encoding format, MessagePart part)
{
    if (!*packet)
        *packet = packet_retain(heap_new(Packet, 1));
    Buffer *framed = &(*packet)->bytes;
    size_t before = framed->count;
    array_reserve(framed, before + size + 4 * (size / FRAGMENT_SIZE + 1) + PING_SIZE);

    uint8_t opcode = !(part & MESSAGE_START) ? CONTINUATION : format == ENCODING_JSON ? TEXT : BINARY;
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

Packet *packet_retain(Packet *packet)
{
    packet->references++;
    return packet;
}

void packet_release(Packet *packet)
{
    if (!packet || --packet->references)
        return;
    total_size -= packet->bytes.count;
    array_free(&packet->bytes);
    free(packet);
}

size_t packet_next_write(const Packet *packet, size_t offset)
{
    size_t left = packet->bytes.count - offset, size = 0;
    if (left <= MOST_WRITE_SIZE)
        return left;
    for (;;) {
        const uint8_t *header = packet->bytes.items + offset + size;
        size_t frame = header[1] < SIXTEEN_BIT_SIZE ? 2U + header[1] : 4U + (header[2] << 8 | header[3]);
        if (size + frame > MOST_WRITE_SIZE)
            return size;
        size += frame;
    }
}

size_t packet_total_size(void)
{
    return total_size;
}
