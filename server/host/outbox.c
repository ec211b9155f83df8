#include "server/host/outbox.h"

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

size_t outbox_flush(outbox *box, const viewer_link *link, bool *ping)
{
    size_t done = 0, total = 0;
    while (done < box->parcels.count && !box->blocked) {
        const parcel *next = &box->parcels.items[done];
        const buffer *bytes = &next->bundle->bytes;
        if (box->written == 0)
            box->sizes[next->kind] -= bytes->count;
        size_t size = packet_next_write(next->bundle, box->written);
        bool ends = box->written + size == bytes->count;
        if (ends && done + 1 == box->parcels.count && *ping) {
            size += PING_SIZE;
            *ping = false;
        }
        box->blocked = !link->write(link->socket, bytes->items + box->written, size);
        box->written = ends ? 0 : box->written + size;
        total += size;
        if (ends)
            packet_release(box->parcels.items[done++].bundle);
    }
    if (done)
        list_erase(&box->parcels, 0, done);
    return total;
}
