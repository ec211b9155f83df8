#include "server/replication/outbox.h"

#include <string.h>

void outbox_free(Outbox *outbox)
{
    array_each (Parcel, each, &outbox->parcels) {
        packet_release(each->bundle);
    }
    array_free(&outbox->parcels);
}

void outbox_add(Outbox *outbox, Packet *packet, ParcelKind kind, double now)
{
    if (!packet)
        return;
    array_push(&outbox->parcels, (Parcel){packet_retain(packet), kind, now});
    outbox->sizes[kind] += packet->bytes.count;
}

size_t outbox_drop(Outbox *outbox, ParcelKind kind)
{
    size_t count = outbox->parcels.count, kept = outbox->written > 0;
    for (size_t i = kept; i < count; i++) {
        if (outbox->parcels.items[i].kind == kind)
            packet_release(outbox->parcels.items[i].bundle);
        else
            outbox->parcels.items[kept++] = outbox->parcels.items[i];
    }
    outbox->parcels.count = kept;
    outbox->sizes[kind] = 0;
    return count - kept;
}

size_t outbox_size(const Outbox *outbox, ParcelKind kind)
{
    const Parcel *begun = outbox->written > 0 ? &outbox->parcels.items[0] : NULL;
    return outbox->sizes[kind] + (begun && begun->kind == kind ? begun->bundle->bytes.count : 0);
}

double outbox_wait(const Outbox *outbox, ParcelKind kind, double now)
{
    for (size_t i = outbox->written > 0; outbox->sizes[kind] && i < outbox->parcels.count; i++) {
        if (outbox->parcels.items[i].kind == kind)
            return now - outbox->parcels.items[i].queued_at;
    }
    return 0;
}

// Takes the next piece of a parcel, and moves `*index` on if that was its last.
static const uint8_t *take_piece(Outbox *outbox, size_t *index, size_t *size)
{
    const Parcel *next = &outbox->parcels.items[*index];
    const Buffer *bytes = &next->bundle->bytes;
    if (outbox->written == 0)
        outbox->sizes[next->kind] -= bytes->count;
    const uint8_t *piece = bytes->items + outbox->written;
    *size = packet_next_write(next->bundle, outbox->written);
    outbox->written += *size;
    if (outbox->written == bytes->count) {
        outbox->written = 0;
        ++*index;
    }
    return piece;
}

static bool next_fits(const Outbox *outbox, size_t index, size_t used)
{
    return outbox->written == 0 && index < outbox->parcels.count &&
           used + outbox->parcels.items[index].bundle->bytes.count <= MOST_WRITE_SIZE;
}

// A lone packet is written from where it lies. Several small ones are copied together, as a write costs far more.
size_t outbox_flush(Outbox *outbox, const ViewerLink *link, bool *ping)
{
    uint8_t joined[MOST_WRITE_SIZE + PING_SIZE];
    size_t done = 0, total = 0;
    while (done < outbox->parcels.count && !outbox->blocked) {
        size_t size = 0;
        const uint8_t *bytes = take_piece(outbox, &done, &size);
        if (next_fits(outbox, done, size))
            bytes = memcpy(joined, bytes, size);
        for (size_t more = 0; next_fits(outbox, done, size); size += more) {
            const uint8_t *piece = take_piece(outbox, &done, &more);
            memcpy(joined + size, piece, more + PING_SIZE);
        }
        if (*ping && done == outbox->parcels.count) {
            size += PING_SIZE;
            *ping = false;
        }
        outbox->blocked = !link->write(link->socket, bytes, size);
        total += size;
    }
    for (size_t i = 0; i < done; i++)
        packet_release(outbox->parcels.items[i].bundle);
    if (done)
        array_erase(&outbox->parcels, 0, done);
    return total;
}
