#include "server/cluster/directory.h"

#include <stdio.h>

#include "base/hash.h"
#include "server/rooms/seating.h"

// The index of the first entry whose name is not before `name`.
static size_t position_of(const Directory *directory, const char *name)
{
    size_t low = 0, high = directory->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(directory->items[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

DirectoryEntry *directory_find(const Directory *directory, const char *name)
{
    size_t position = position_of(directory, name);
    bool found = position < directory->count && strcmp(directory->items[position].name, name) == 0;
    return found ? &directory->items[position] : NULL;
}

DirectoryEntry *directory_include(Directory *directory, const char *name)
{
    size_t position = position_of(directory, name);
    if (!directory_find(directory, name)) {
        DirectoryEntry entry = {0};
        (void)snprintf(entry.name, sizeof entry.name, "%s", name);
        array_insert(directory, position, entry);
    }
    return &directory->items[position];
}

void directory_remove(Directory *directory, DirectoryEntry *entry)
{
    array_free(&entry->listing);
    array_erase(directory, (size_t)(entry - directory->items), 1);
}

void directory_free(Directory *directory)
{
    array_each (DirectoryEntry, entry, directory)
        array_free(&entry->listing);
    array_free(directory);
}

ServerId directory_owner(const DirectoryEntry *entry, const Bus *bus)
{
    return entry && bus->echoes < entry->stale_at && bus_is_alive(bus, entry->owner) ? entry->owner : 0;
}

// Several servers may offer a world that none has stored yet, such as a demo. All then go to the same one.
bool directory_note_owner(Directory *directory, const Bus *bus, const char *name, ServerId owner, uint64_t epoch)
{
    DirectoryEntry *entry = directory_include(directory, name);
    ServerId rival = directory_owner(entry, bus);
    bool wins = entry->is_deleted || epoch > entry->epoch || (epoch == entry->epoch && (!rival || owner <= rival));
    if (wins) {
        entry->owner = owner;
        entry->epoch = epoch;
        entry->stale_at = bus->echoes + DIRECTORY_PATIENCE;
        entry->is_deleted = false;
    }
    return wins;
}

const Peer *directory_place(const Directory *directory, const Bus *bus, const char *name, const uint32_t *extra)
{
    char game[MAX_WORLD_NAME_LENGTH + 1];
    (void)snprintf(game, sizeof game, "%.*s", (int)match_game_length(name), name);
    ServerId keeper = directory_owner(directory_find(directory, game), bus);
    const Peer *best = NULL;
    uint64_t least = UINT64_MAX;
    for (uint32_t i = 0; i < bus->peers.count; i++) {
        const Peer *peer = &bus->peers.items[i];
        // Ties go by a hash, so that a burst of new worlds is spread before any load shows.
        uint64_t load = (uint64_t)peer->load + (extra ? extra[i] : 0);
        uint64_t rank = peer->id == keeper ? 0 : (load + 1) << 32 | (uint32_t)hash_of(peer->id, name, strlen(name));
        if (peer->is_alive && !peer->is_draining && rank < least) {
            best = peer;
            least = rank;
        }
    }
    return best;
}
