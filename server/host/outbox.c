#include "server/host/outbox.h"

#include <string.h>

void outbox_free(outbox *box)
{
    list_each (parcel, each, &box->parcels) {
        packet_release(each->bundle);
    }
    list_free(&box->parcels);
}

void outbox_add(outbox *box, packet *bundle, parcel_kind kind, double now)
{
    if (!bundle)
        return;
    list_push(&box->parcels, (parcel){packet_retain(bundle), kind, now});
    box->sizes[kind] += bundle->bytes.count;
}

size_t outbox_drop(outbox *box, parcel_kind kind)
{
    size_t count = box->parcels.count, kept = box->written > 0;
    for (size_t i = kept; i < count; i++) {
        if (box->parcels.items[i].kind == kind)
            packet_release(box->parcels.items[i].bundle);
        else
            box->parcels.items[kept++] = box->parcels.items[i];
    }
    box->parcels.count = kept;
    box->sizes[kind] = 0;
    return count - kept;
}

double outbox_wait(const outbox *box, parcel_kind kind, double now)
{
    for (size_t i = box->written > 0; box->sizes[kind] && i < box->parcels.count; i++) {
        if (box->parcels.items[i].kind == kind)
            return now - box->parcels.items[i].queued_at;
    }
    return 0;
}

// Takes the next piece of a parcel, and moves `*index` on if that was its last.
static const uint8_t *take_piece(outbox *box, size_t *index, size_t *size)
{
    const parcel *next = &box->parcels.items[*index];
    const buffer *bytes = &next->bundle->bytes;
    if (box->written == 0)
        box->sizes[next->kind] -= bytes->count;
    const uint8_t *piece = bytes->items + box->written;
    *size = packet_next_write(next->bundle, box->written);
    box->written += *size;
    if (box->written == bytes->count) {
        box->written = 0;
        ++*index;
    }
    return piece;
}

static bool next_fits(const outbox *box, size_t index, size_t used)
{
    return box->written == 0 && index < box->parcels.count &&
           used + box->parcels.items[index].bundle->bytes.count <= MOST_WRITE_SIZE;
}

// A lone packet is written from where it lies. Several small ones are copied together, as a write costs far more.
size_t outbox_flush(outbox *box, const viewer_link *link, bool *ping)
{
    uint8_t joined[MOST_WRITE_SIZE + PING_SIZE];
    size_t done = 0, total = 0;
    while (done < box->parcels.count && !box->blocked) {
        size_t size = 0;
        const uint8_t *bytes = take_piece(box, &done, &size);
        if (next_fits(box, done, size))
            bytes = memcpy(joined, bytes, size);
        for (size_t more = 0; next_fits(box, done, size); size += more) {
            const uint8_t *piece = take_piece(box, &done, &more);
            memcpy(joined + size, piece, more + PING_SIZE);
        }
        if (*ping && done == box->parcels.count) {
            size += PING_SIZE;
            *ping = false;
        }
        box->blocked = !link->write(link->socket, bytes, size);
        total += size;
    }
    for (size_t i = 0; i < done; i++)
        packet_release(box->parcels.items[i].bundle);
    if (done)
        list_erase(&box->parcels, 0, done);
    return total;
}
