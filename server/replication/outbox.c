#include "server/replication/outbox.h"

#include <assert.h>
#include <string.h>

// About what an entry and its packet take besides the bytes to send.
enum { ENTRY_OVERHEAD = 128 };

void outbox_free(Outbox *outbox)
{
    array_each (OutboxEntry, entry, &outbox->entries) {
        packet_release(entry->packet);
    }
    array_free(&outbox->entries);
}

void outbox_add(Outbox *outbox, Packet *packet, EntryKind kind, double now)
{
    if (!packet)
        return;
    array_push(&outbox->entries, (OutboxEntry){packet_retain(packet), kind, now});
    outbox->counts[kind]++;
    outbox->sizes[kind] += packet->bytes.count;
}

size_t outbox_drop(Outbox *outbox, EntryKind kind)
{
    assert(kind != ENTRY_HELLO && kind != ENTRY_REPLY);
    size_t count = outbox->entries.count, kept = outbox->written > 0;
    for (size_t i = kept; i < count; i++) {
        if (outbox->entries.items[i].kind == kind)
            packet_release(outbox->entries.items[i].packet);
        else
            outbox->entries.items[kept++] = outbox->entries.items[i];
    }
    outbox->entries.count = kept;
    outbox->counts[kind] -= count - kept;
    outbox->sizes[kind] = 0;
    return count - kept;
}

size_t outbox_memory(const Outbox *outbox, EntryKind kind)
{
    const OutboxEntry *begun = outbox->written > 0 ? &outbox->entries.items[0] : NULL;
    return outbox->sizes[kind] + ENTRY_OVERHEAD * outbox->counts[kind] +
           (begun && begun->kind == kind ? begun->packet->bytes.count : 0);
}

double outbox_wait(const Outbox *outbox, EntryKind kind, double now)
{
    for (size_t i = outbox->written > 0; outbox->sizes[kind] && i < outbox->entries.count; i++) {
        if (outbox->entries.items[i].kind == kind)
            return now - outbox->entries.items[i].queued_at;
    }
    return 0;
}

// Takes the next piece of a entry, and moves `*index` on if that was its last.
static const uint8_t *take_piece(Outbox *outbox, size_t *index, size_t *size)
{
    const OutboxEntry *next = &outbox->entries.items[*index];
    const Buffer *bytes = &next->packet->bytes;
    assert(outbox->written < bytes->count && (outbox->written > 0 || outbox->sizes[next->kind] >= bytes->count));
    if (outbox->written == 0)
        outbox->sizes[next->kind] -= bytes->count;
    const uint8_t *piece = bytes->items + outbox->written;
    *size = packet_next_write(next->packet, outbox->written);
    outbox->written += *size;
    if (outbox->written == bytes->count) {
        outbox->written = 0;
        outbox->counts[next->kind]--;
        ++*index;
    }
    return piece;
}

static bool next_fits(const Outbox *outbox, size_t index, size_t used)
{
    return outbox->written == 0 && index < outbox->entries.count &&
           used + outbox->entries.items[index].packet->bytes.count <= MAX_WRITE_SIZE;
}

// A single packet is written straight from its shared bytes. Several small ones are first copied into one buffer, since
// a system call costs far more than the copy. A ping needs no copy, as one follows every packet in memory.
size_t outbox_flush(Outbox *outbox, const ViewerLink *link, bool *ping)
{
    uint8_t joined[MAX_WRITE_SIZE + PING_SIZE];
    size_t done = 0, total = 0;
    while (done < outbox->entries.count && !outbox->blocked) {
        size_t size = 0;
        const uint8_t *bytes = take_piece(outbox, &done, &size);
        if (next_fits(outbox, done, size))
            bytes = memcpy(joined, bytes, size);
        for (size_t more = 0; next_fits(outbox, done, size); size += more) {
            const uint8_t *piece = take_piece(outbox, &done, &more);
            memcpy(joined + size, piece, more + PING_SIZE);
        }
        if (*ping && done == outbox->entries.count) {
            size += PING_SIZE;
            *ping = false;
        }
        outbox->blocked = !link->write(link->socket, bytes, size);
        total += size;
    }
    for (size_t i = 0; i < done; i++)
        packet_release(outbox->entries.items[i].packet);
    if (done)
        array_erase(&outbox->entries, 0, done);
    return total;
}
