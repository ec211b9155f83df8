#include "server/cluster/cluster.h"

#include "server/base/log.h"
#include "server/cluster/messages.h"

// Beats between looks at NATS, and those for which a world that one finds has to be announced before it is claimed.
enum { SCAN_PERIOD = 5 * BEATS_PER_SECOND, SCAN_GRACE = BEATS_PER_SECOND };

bool cluster_has_stored(const Cluster *cluster, const char *name)
{
    return directory_find(&cluster->directory, name);
}

bool cluster_has_world(const Cluster *cluster, const char *name)
{
    const DirectoryEntry *entry = directory_find(&cluster->directory, name);
    return entry && !entry->is_deleted;
}

size_t cluster_size(const Cluster *cluster)
{
    size_t count = 0;
    array_each (const Peer, peer, &cluster->bus.peers)
        count += peer->is_alive;
    return count;
}

void cluster_write_listings(const Cluster *cluster, const char *only, Writer *out)
{
    array_each (const DirectoryEntry, entry, &cluster->directory)
        if (!entry->is_deleted && entry->listing.count && (!only || strcmp(only, entry->name) == 0))
            write_encoded(out, entry->listing.items, entry->listing.count);
}

static void wake_relays(const Cluster *cluster)
{
    array_each (Room *, room, &cluster->front->rooms)
        room_wake(*room);
}

// ---- The directory

static void take_announcement(Cluster *cluster, ServerId sender, const char *name, const Value *message)
{
    uint64_t type = number_at(message, "type"), epoch = number_at(message, "epoch");
    DirectoryEntry *entry = directory_find(&cluster->directory, name);
    ServerId before = directory_owner(entry, &cluster->bus);
    if (type == MESSAGE_OWNED && directory_note_owner(&cluster->directory, &cluster->bus, name, sender, epoch)) {
        EncodedValue listing = bytes_at(message, "listing");
        entry = directory_find(&cluster->directory, name);
        entry->listing.count = 0;
        buffer_append(&entry->listing, listing.bytes, listing.size);
        if (sender != bus_self(&cluster->bus)->id)
            ownership_yield(&cluster->ownership, name, epoch);
    } else if (type != MESSAGE_OWNED && entry && epoch >= entry->epoch && (!before || before == sender)) {
        entry->owner = 0;
        entry->epoch = epoch;
        entry->stale_at = 0;
        entry->is_deleted = type == MESSAGE_DELETED;
        ownership_claim_orphans(&cluster->ownership);
    }
    Room *relay = host_find(cluster->front, name);
    if (relay && directory_owner(directory_find(&cluster->directory, name), &cluster->bus) != before)
        room_wake(relay);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void take_scan(Cluster *cluster)
{
    Directory *directory = &cluster->directory;
    SubjectList *names = &cluster->scanned;
    if (names->count)
        qsort((void *)names->items, names->count, sizeof *names->items, compare_names);
    for (size_t i = directory->count; i-- > 0;) {
        const char *name = directory->items[i].name;
        if (directory->items[i].is_deleted && !(names->count && bsearch((const void *)&name, (const void *)names->items,
                                                                        names->count, sizeof name, compare_names)))
            directory_remove(directory, &directory->items[i]);
    }
    array_each (char *, name, names) {
        DirectoryEntry *entry = directory_find(directory, *name);
        if (entry)
            entry->may_be_back = entry->is_deleted;
        else if (is_world_name(*name))
            directory_include(directory, *name)->stale_at = cluster->bus.echoes + SCAN_GRACE;
    }
    subject_list_free(names);
}

static void scan(uv_work_t *work)
{
    Cluster *cluster = work->data;
    nats_list(&cluster->nats, WORLD_LOG_PREFIX, &cluster->scanned, &(carom_error){0});
}

static void finish_stopping_part(void *context, bool saved);

static void finish_scan(uv_work_t *work, int status)
{
    (void)status;
    Cluster *cluster = work->data;
    cluster->is_scanning = false;
    take_scan(cluster);
    if (cluster->stopped)
        finish_stopping_part(cluster, true);
}

// ---- The bus

static void on_message(void *context, ServerId sender, const Value *message)
{
    Cluster *cluster = context;
    uint64_t type = number_at(message, "type");
    const char *name = text_at(message, "world");
    if (!is_world_name(name))
        return;
    if (type <= MESSAGE_DELETED)
        take_announcement(cluster, sender, name, message);
    else if (type <= MESSAGE_CLOSE)
        ownership_receive(&cluster->ownership, sender, message);
    else if (host_find(cluster->front, name))
        relay_receive(host_find(cluster->front, name), sender, message);
}

static void on_joined(void *context, ServerId peer)
{
    Cluster *cluster = context;
    log_line(LOG_INFO, "server %016llx is in the cluster", (unsigned long long)peer);
    ownership_announce(&cluster->ownership, true);
}

static void on_broken(void *context, ServerId peer)
{
    Cluster *cluster = context;
    log_line(LOG_INFO, "server %016llx: %s", (unsigned long long)peer,
             bus_is_alive(&cluster->bus, peer) ? "messages from it were lost" : "has gone");
    ownership_break(&cluster->ownership, peer);
    array_each (Room *, room, &cluster->front->rooms)
        relay_break(*room, peer);
    ownership_claim_orphans(&cluster->ownership);
}

static void on_beat(void *context)
{
    Cluster *cluster = context;
    bool is_cut_off = bus_is_cut_off(&cluster->bus);
    if (is_cut_off != cluster->was_cut_off) {
        log_line(is_cut_off ? LOG_ERROR : LOG_INFO, is_cut_off ? "NATS is out of reach" : "NATS is within reach again");
        wake_relays(cluster);
    }
    cluster->was_cut_off = is_cut_off;
    ownership_beat(&cluster->ownership);
    if (cluster->ownership.beats % SCAN_PERIOD == 0 && !is_cut_off && !cluster->is_scanning && !cluster->stopped) {
        cluster->is_scanning = true;
        uv_queue_work(cluster->front->services.loop, &cluster->scan, scan, finish_scan);
    }
}

// ---- Starting and stopping

static void make_relay(void *context, Room *room)
{
    relay_start(room, &((Cluster *)context)->relays);
}

// Without a secret from the operator, all servers sign tickets with the one that the first made up.
static bool share_ticket_secret(Cluster *cluster, carom_error *error)
{
    TicketSecret *secret = &cluster->front->services.ticket_secret;
    if (!secret->given && !nats_agree(&cluster->nats, "carom.store.secret", secret->made_up, error))
        return false;
    cluster->ownership.host.services.ticket_secret = *secret;
    return true;
}

bool cluster_start(Cluster *cluster, Host *front, const ServeOptions *options, const char *simd, carom_error *error)
{
    static const BusHandlers handlers = {on_message, on_joined, on_broken, on_beat};
    cluster->front = front;
    cluster->scan.data = cluster;
    if (!nats_open(&cluster->nats, &options->nats, error))
        return false;
    cluster->is_open = true;
    bus_open(&cluster->bus, front->services.loop, &cluster->nats, &handlers, cluster);
    cluster->relays = (RelayContext){&cluster->bus, .directory = &cluster->directory};
    cluster->ownership = (Ownership){&cluster->nats, &cluster->bus, .directory = &cluster->directory};
    front->observer = (HostObserver){.added = make_relay, .context = cluster};
    if (!ownership_start(&cluster->ownership, front->services.loop, options, simd, error) ||
        !share_ticket_secret(cluster, error) || !nats_list(&cluster->nats, WORLD_LOG_PREFIX, &cluster->scanned, error))
        return false;
    take_scan(cluster);
    return true;
}

void cluster_announce(Cluster *cluster)
{
    array_each (Room *, room, &cluster->ownership.host.rooms)
        directory_note_owner(&cluster->directory, &cluster->bus, (*room)->name, bus_self(&cluster->bus)->id, 0);
    ownership_announce(&cluster->ownership, true);
}

static void finish_stopping_part(void *context, bool saved)
{
    (void)saved; // a world that could not be stored has all that was acknowledged
    Cluster *cluster = context;
    if (--cluster->stopping_parts)
        return;
    if (cluster->is_open)
        bus_close(&cluster->bus);
    cluster->stopped(cluster->stop_context, true);
}

static void stop_owner(void *context)
{
    Cluster *cluster = context;
    host_stop(&cluster->ownership.host, finish_stopping_part, cluster);
}

void cluster_stop(Cluster *cluster, void (*stopped)(void *context, bool saved), void *context)
{
    cluster->stopped = stopped;
    cluster->stop_context = context;
    cluster->stopping_parts = 1 + cluster->is_open + cluster->is_scanning;
    if (cluster->is_open)
        ownership_drain(&cluster->ownership, stop_owner, cluster);
    host_stop(cluster->front, finish_stopping_part, cluster);
}

void cluster_free(Cluster *cluster)
{
    nats_close(&cluster->nats);
    if (cluster->is_open)
        bus_free(&cluster->bus);
    directory_free(&cluster->directory);
    subject_list_free(&cluster->scanned);
    array_free(&cluster->ownership.worlds);
}
