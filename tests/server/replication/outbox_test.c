#include <criterion/criterion.h>
#include <string.h>

#include "server/replication/outbox.h"

// Keeps what is written, and blocks after every write.
static bool write_and_block(void *socket, const uint8_t *bytes, size_t size)
{
    cr_assert_leq(size, 65536);
    buffer_append(socket, bytes, size);
    return false;
}

static void add(Outbox *outbox, EntryKind kind, uint8_t filling, size_t size)
{
    uint8_t *bytes = memset(heap_new(uint8_t, size + 1), filling, size);
    Packet *packet = NULL;
    packet_add_part(&packet, bytes, size, ENCODING_MESSAGEPACK, MESSAGE_WHOLE);
    outbox_add(outbox, packet, kind, 0);
    packet_release(packet);
    free(bytes);
}

static void flush(Outbox *outbox, Buffer *wire, bool *ping)
{
    outbox->blocked = false;
    outbox_flush(outbox, &(ViewerLink){wire, .write = write_and_block}, ping);
}

// Reads one binary message as RFC 6455 frames it, and returns where it ends.
static size_t expect_message(const Buffer *wire, size_t at, uint8_t filling, size_t size)
{
    size_t total = 0;
    for (bool first = true, final = false; !final; first = false) {
        const uint8_t *head = wire->items + at;
        final = head[0] & 0x80;
        cr_assert_eq(head[0] & 0x7f, first ? 2 : 0);
        size_t length = head[1] == 126 ? (size_t)(head[2] << 8 | head[3]) : head[1];
        at += head[1] == 126 ? 4 : 2;
        cr_assert(length == 0 || (wire->items[at] == filling && wire->items[at + length - 1] == filling));
        at += length;
        total += length;
    }
    cr_assert_eq(total, size);
    return at;
}

Test(outbox, messages_of_every_size_arrive_whole_and_a_ping_follows_the_last)
{
    static const size_t sizes[] = {0, 125, 126, 65528, 65529, 65530, 65536, 200000};
    Outbox outbox = {0};
    Buffer wire = {0};
    for (size_t i = 0; i < count_of(sizes); i++)
        add(&outbox, ENTRY_FRAME, (uint8_t)i, sizes[i]);
    for (bool ping = true; ping;)
        flush(&outbox, &wire, &ping);

    size_t at = 0;
    for (size_t i = 0; i < count_of(sizes); i++)
        at = expect_message(&wire, at, (uint8_t)i, sizes[i]);
    cr_assert_eq(wire.count, at + PING_SIZE);
    cr_assert_eq(wire.items[at], 0x89);
    cr_assert_eq(packet_total_size(), 0);
    outbox_free(&outbox);
    array_free(&wire);
}

Test(outbox, small_packets_go_in_one_write)
{
    Outbox outbox = {0};
    Buffer wire = {0};
    bool ping = true;
    add(&outbox, ENTRY_NOTICE, 1, 10);
    add(&outbox, ENTRY_FRAME, 2, 2000);
    flush(&outbox, &wire, &ping);
    size_t end = expect_message(&wire, expect_message(&wire, 0, 1, 10), 2, 2000);
    cr_assert_eq(wire.count, end + PING_SIZE);
    cr_assert_arr_eq(wire.items + end, ping_frame, PING_SIZE);
    outbox_free(&outbox);
    array_free(&wire);
}

Test(outbox, dropping_frames_spares_other_kinds_and_a_frame_that_is_begun)
{
    Outbox outbox = {0};
    Buffer wire = {0};
    bool ping = false;
    add(&outbox, ENTRY_FRAME, 1, 100000);
    add(&outbox, ENTRY_FRAME, 2, 10);
    add(&outbox, ENTRY_NOTICE, 3, 10);
    flush(&outbox, &wire, &ping);
    cr_assert_eq(outbox_drop(&outbox, ENTRY_FRAME), 1);
    while (outbox.entries.count)
        flush(&outbox, &wire, &ping);
    cr_assert_eq(expect_message(&wire, expect_message(&wire, 0, 1, 100000), 3, 10), wire.count);
    outbox_free(&outbox);
    array_free(&wire);
}
