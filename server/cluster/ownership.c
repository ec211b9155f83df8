#include "server/cluster/ownership.h"

#include <stdio.h>

#include "server/base/assets.h"
#include "server/base/log.h"
#include "server/cluster/messages.h"

// A world's past is written again with each base, and read at each takeover, so a cluster keeps less of it.
enum { MAX_HISTORY_SIZE = 4 << 20 };

// Echoes that a server waits before it claims a world again, or for a new owner that it has learned of to speak.
enum { CLAIM_REST = BEATS_PER_SECOND / 2, NEW_OWNER_GRACE = BEATS_PER_SECOND };

struct OwnedWorld {
    Ownership *ownership;
    char name[MAX_WORLD_NAME_LENGTH + 1];
    WorldLog *log;
    Store *store;
    LinkSet links; // its `room` is NULL while it is claimed or closed
    bool is_announced;
    uint64_t epoch; // as announced, or as a claim expects

    // Claiming and closing wait for NATS, on libuv's threads.
    uv_work_t work;
    ClaimResult claim;
    History *history;
    carom_error error;
};

static OwnedWorld *find_owned(const Ownership *ownership, const char *name)
{
    array_each (OwnedWorld *, world, &ownership->worlds)
        if (strcmp((*world)->name, name) == 0)
            return *world;
    return NULL;
}

static OwnedWorld *add_owned(Ownership *ownership, const char *name)
{
    OwnedWorld *world = heap_new(OwnedWorld, 1);
    *world = (OwnedWorld){ownership, .log = world_log_create(ownership->nats, name), .work.data = world};
    (void)snprintf(world->name, sizeof world->name, "%s", name);
    array_push(&ownership->worlds, world);
    bus_self(ownership->bus)->load = ownership->worlds.count;
    return world;
}

static void open_store(OwnedWorld *world)
{
    Host *host = &world->ownership->host;
    uint64_t size = host->services.settings.options->history_size;
    StoreOptions options = {.history_size = size < MAX_HISTORY_SIZE ? size : MAX_HISTORY_SIZE,
                            .committed = host_signal_commit,
                            .context = host,
                            .medium = world_log_medium(world->log)};
    world->store = store_open(&options, &world->error);
    if (!world->store) // its tables are in memory
        heap_exhausted();
}

// ---- Announcing

static void tell_all(const OwnedWorld *world, MessageType type)
{
    Writer out, listing = {.format = ENCODING_MESSAGEPACK};
    message_begin(&out, type, world->name, 0);
    write_number(&out, "epoch", world->epoch);
    if (type == MESSAGE_OWNED) {
        room_write_listing(world->links.room, &listing);
        write_bytes(write_key(&out, "listing"), listing.bytes.items, listing.bytes.count);
        array_free(&listing.bytes);
    }
    write_end(&out);
    bus_send_to_all(world->ownership->bus, &out);
}

static void announce(OwnedWorld *world, bool anyway)
{
    const Room *room = world->links.room;
    if (!room || room->is_leaving)
        return;
    bool exists = room_has_world(room);
    uint64_t epoch = world_log_epoch(world->log);
    bool is_news = exists != world->is_announced || (exists && epoch != world->epoch);
    world->is_announced = exists;
    world->epoch = epoch;
    if (is_news || (exists && anyway))
        tell_all(world, exists ? MESSAGE_OWNED : MESSAGE_DELETED);
}

void ownership_announce(Ownership *ownership, bool everything)
{
    array_each (OwnedWorld *, world, &ownership->worlds)
        announce(*world, everything);
}

static void announce_changes(void *ownership)
{
    ownership_announce(ownership, false);
}

// ---- Letting go

static void let_go(OwnedWorld *world)
{
    world->links.is_draining = world->links.room->is_leaving = true;
    links_end(&world->links, 0);
    room_wake(world->links.room);
}

// Call it whenever its store or its links may have changed.
static void review(OwnedWorld *world)
{
    if (!world->links.room || world->links.room->is_leaving)
        return;
    if (world_log_is_lost(world->log)) {
        log_line(LOG_WARN, "world %s: another server has it now", world->name);
        let_go(world);
    } else if (world->links.is_draining && links_are_idle(&world->links)) {
        let_go(world);
    }
}

void ownership_yield(Ownership *ownership, const char *name, uint64_t epoch)
{
    OwnedWorld *world = find_owned(ownership, name);
    if (!world || !world->links.room || world->links.room->is_leaving || epoch <= world_log_epoch(world->log))
        return;
    log_line(world->epoch ? LOG_WARN : LOG_DEBUG, "world %s: another server has it now", name);
    let_go(world);
}

static void close_store(uv_work_t *work)
{
    OwnedWorld *world = work->data;
    if (world->store)
        store_close(world->store);
    world->epoch = world_log_epoch(world->log);
    history_destroy(world->history);
    world_log_destroy(world->log);
}

static void forget(uv_work_t *work, int status)
{
    (void)status;
    OwnedWorld *world = work->data;
    Ownership *ownership = world->ownership;
    if (world->is_announced)
        tell_all(world, MESSAGE_RELEASED);
    size_t index = 0;
    while (ownership->worlds.items[index] != world)
        index++;
    array_erase(&ownership->worlds, index, 1);
    bus_self(ownership->bus)->load = ownership->worlds.count;
    array_free(&world->links.all);
    free(world);
    if (ownership->drained && !ownership->worlds.count)
        ownership->drained(ownership->context);
}

static void close_owned(OwnedWorld *world)
{
    world->links.room = NULL;
    uv_queue_work(world->ownership->host.services.loop, &world->work, close_store, forget);
}

void ownership_drain(Ownership *ownership, void (*drained)(void *context), void *context)
{
    ownership->drained = drained;
    ownership->context = context;
    bus_self(ownership->bus)->is_draining = true;
    bus_beat(ownership->bus);
    array_each (OwnedWorld *, world, &ownership->worlds) {
        (*world)->links.is_draining = true;
        review(*world);
    }
    if (!ownership->worlds.count)
        drained(context);
}

// ---- Rooms

static double order(void *context, OutputBatch *batch, double welcome_at, double now)
{
    OwnedWorld *world = context;
    world->links.room->runner.broadcast.epoch = world_log_epoch(world->log);
    return links_order(&world->links, batch, welcome_at, now);
}

static void deliver(void *context, const OutputBatch *batch)
{
    OwnedWorld *world = context;
    announce(world, false);
    links_deliver(&world->links, batch);
}

static void after_replies(void *world)
{
    review(world);
}

static bool may_add_room(void *context, const char *name)
{
    const Ownership *ownership = context;
    return !ownership->drained && !find_owned(ownership, name);
}

static void on_room_added(void *context, Room *room)
{
    Ownership *ownership = context;
    OwnedWorld *world = ownership->arriving ? ownership->arriving : add_owned(ownership, room->name);
    if (!world->store)
        open_store(world);
    world->links =
        (LinkSet){ownership->bus, &ownership->host, room, world->log, announce_changes, .context = ownership};
    room->runner.writer.store = world->store;
    room->audience = (RoomAudience){order, deliver, after_replies, world};
}

static void on_room_removed(void *context, const Room *room)
{
    OwnedWorld *world = find_owned(context, room->name);
    announce(world, false);
    close_owned(world);
}

bool ownership_start(Ownership *ownership, uv_loop_t *loop, const ServeOptions *options, const char *simd,
                     carom_error *error)
{
    bool started = host_start(&ownership->host, loop, options, simd, error);
    ownership->host.observer = (HostObserver){may_add_room, on_room_added, on_room_removed, ownership};
    return started;
}

// ---- Taking over

static void claim(uv_work_t *work)
{
    OwnedWorld *world = work->data;
    const RunnerSettings *settings = &world->ownership->host.services.settings;
    world->claim = world_log_claim(world->log, &world->epoch, &world->error);
    if (world->claim != CLAIM_TAKEN)
        return;
    open_store(world);
    world->history =
        store_load(world->store, world->name, &settings->loading, settings->options->rewind_memory, &world->error);
}

static void resume(OwnedWorld *world)
{
    Ownership *ownership = world->ownership;
    Services *services = &ownership->host.services;
    if (services->last_client < store_last_client(world->store))
        services->last_client = store_last_client(world->store);
    ownership->arriving = world;
    Room *room = host_add_stored(&ownership->host, world->name);
    ownership->arriving = NULL;
    if (world->history) {
        room_open(room, world->history);
        room->is_demo = asset_find_demo(world->name) && !store_demo_is_retired(world->store, world->name);
        log_line(LOG_INFO, "world %s: taken over at tick %llu", world->name, (unsigned long long)room->status.tick);
    } else {
        room_open_failed(room, &world->error);
        log_line(LOG_ERROR, "%s", world->error.message);
    }
    world->history = NULL;
    announce(world, true);
}

static void finish_claim(uv_work_t *work, int status)
{
    (void)status;
    OwnedWorld *world = work->data;
    Ownership *ownership = world->ownership;
    if (world->claim == CLAIM_TAKEN && !ownership->drained) {
        resume(world);
        return;
    }
    DirectoryEntry *entry = directory_find(ownership->directory, world->name);
    if (world->claim == CLAIM_FAILED)
        log_line(world->error.code == CAROM_ERROR_STORAGE ? LOG_ERROR : LOG_DEBUG, "world %s: cannot be taken over: %s",
                 world->name, world->error.message);
    if (world->claim == CLAIM_NO_WORLD) {
        world->epoch = entry ? entry->epoch : 0;
        tell_all(world, MESSAGE_DELETED);
    }
    if (entry && !directory_owner(entry, ownership->bus)) {
        // Only a server that had a world when this one last heard of it needs time to say that it still does.
        bool may_be_owned = world->claim == CLAIM_OUTDATED && entry->epoch;
        entry->owner = 0;
        entry->epoch = world->epoch > entry->epoch ? world->epoch : entry->epoch;
        entry->stale_at = ownership->bus->echoes + (may_be_owned                     ? NEW_OWNER_GRACE
                                                    : world->claim == CLAIM_OUTDATED ? 0
                                                                                     : CLAIM_REST);
    }
    close_owned(world);
}

static bool is_orphan(const DirectoryEntry *entry, const Bus *bus)
{
    return (!entry->is_deleted || entry->may_be_back) && !directory_owner(entry, bus) &&
           (entry->owner || bus->echoes >= entry->stale_at);
}

// Every server works the same placement out. If two disagree for a moment, the log lets only one of them have the
// world.
void ownership_claim_orphans(Ownership *ownership)
{
    const Bus *bus = ownership->bus;
    uint32_t *extra = heap_new(uint32_t, bus->peers.count);
    ARRAY(DirectoryEntry *) mine = {0};
    array_each (DirectoryEntry, entry, ownership->directory) {
        const Peer *peer = is_orphan(entry, bus) && !bus_is_cut_off(bus) && !find_owned(ownership, entry->name)
                               ? directory_place(ownership->directory, bus, entry->name, extra)
                               : NULL;
        if (peer)
            extra[peer - bus->peers.items]++;
        if (peer == bus_self(bus))
            array_push(&mine, entry);
    }
    array_each (DirectoryEntry *, entry, &mine) {
        (*entry)->may_be_back = false;
        OwnedWorld *world = add_owned(ownership, (*entry)->name);
        world->epoch = (*entry)->epoch;
        uv_queue_work(ownership->host.services.loop, &world->work, claim, finish_claim);
    }
    array_free(&mine);
    free(extra);
}

void ownership_beat(Ownership *ownership)
{
    ownership->beats++;
    for (size_t i = 0; i < ownership->worlds.count; i++) {
        review(ownership->worlds.items[i]);
        announce(ownership->worlds.items[i], (ownership->beats + i) % BEATS_PER_SECOND == 0);
    }
    ownership_claim_orphans(ownership);
}

// ---- Relays

void ownership_receive(Ownership *ownership, ServerId sender, const Value *message)
{
    const char *name = text_at(message, "world");
    carom_error error = {0};
    if (number_at(message, "creates") && may_add_room(ownership, name) && !host_add(&ownership->host, name, &error))
        log_line(LOG_WARN, "world %s: cannot be made, as %s", name, error.message);
    OwnedWorld *world = find_owned(ownership, name);
    links_receive(world && world->links.room ? &world->links : NULL, ownership->bus, sender, message);
}

void ownership_break(Ownership *ownership, ServerId server)
{
    array_each (OwnedWorld *, world, &ownership->worlds)
        if ((*world)->links.room)
            links_end(&(*world)->links, server);
}

bool ownership_is_failing(const Ownership *ownership)
{
    array_each (OwnedWorld *, world, &ownership->worlds)
        if ((*world)->links.room && !(*world)->links.room->is_leaving && store_is_failing((*world)->store, NULL))
            return true;
    return false;
}
