// Snapshots: a world's serialised state, which the API calls its image, with references to the shapes and soft models
// that it leaves out.
#include "base/error.h"
#include "snapshot/serialize.h"
#include "snapshot/validation/validation.h"
#include "world/world.h"

struct carom_snapshot {
    ByteSpan serialized;
    char *buffer; // holds that, unless it is borrowed
    size_t capacity;
    StateStamps stamps;
    ARRAY(BodyAssets) assets;
    SoftModels models;
    EventArray pending_events; // of edits since the last step
    UserTable user_data;
};

typedef struct {
    const carom_world *world;
    carom_snapshot *snapshot;
} SnapshotRequest;

typedef struct {
    const BodyAssets *items;
    uint32_t count;
} AssetSpan;

// Makes the `held` assets of a block the `wanted` ones, for which they have room. Most are the same already.
static void assign_assets(BodyAssets *held, uint32_t held_count, AssetSpan wanted, uint32_t block)
{
    uint32_t end = minu((block + 1) * SLOTS_A_BLOCK, maxu(held_count, wanted.count));
    for (uint32_t body = block * SLOTS_A_BLOCK; body < end; body++) {
        BodyAssets before = body < held_count ? held[body] : (BodyAssets){0};
        BodyAssets after = body < wanted.count ? wanted.items[body] : (BodyAssets){0};
        if (memcmp(&before, &after, sizeof before) != 0) {
            body_assets_retain(after);
            body_assets_release(before);
        }
        held[body] = after;
    }
}

// All memory is reserved before any of the snapshot changes.
static carom_status take_snapshot(void *context)
{
    SnapshotRequest *request = context;
    const carom_world *world = request->world;
    carom_snapshot *snapshot = request->snapshot = request->snapshot ? request->snapshot : allocate(carom_snapshot, 1);
    size_t size = serialized_size(&world->state);
    array_reserve(&snapshot->assets, world->bodies.assets.count);
    array_reserve(&snapshot->models, world->soft.state.models.count);
    array_reserve(&snapshot->pending_events, world->events.list.count);
    array_reserve(&snapshot->user_data.entries, world->user_data.living.entries.count);
    state_stamps_reserve(&snapshot->stamps, &world->state);
    if (size > snapshot->capacity) {
        char *larger = memory_reserve(size, 1);
        memory_free(snapshot->buffer);
        snapshot->buffer = larger;
        snapshot->capacity = size;
    }

    snapshot->serialized = serialize_state(&world->state, snapshot->buffer);
    state_stamps_take(&snapshot->stamps, &world->state);
    AssetSpan assets = {world->bodies.assets.items, world->bodies.assets.count};
    for (uint32_t block = 0; block < blocks_for(maxu(snapshot->assets.count, assets.count)); block++)
        assign_assets(snapshot->assets.items, snapshot->assets.count, assets, block);
    snapshot->assets.count = assets.count;
    soft_models_assign(&snapshot->models, &world->soft.state.models);
    copy_events(&snapshot->pending_events, &world->events.list);
    user_table_assign(&snapshot->user_data, &world->user_data.living);
    return CAROM_OK;
}

carom_snapshot *carom_snapshot_create(const carom_world *world)
{
    SnapshotRequest request = {world, NULL};
    if (guarded(take_snapshot, &request, NULL) == CAROM_OK)
        return request.snapshot;
    carom_snapshot_destroy(request.snapshot);
    return NULL;
}

carom_status carom_snapshot_retake(carom_snapshot *snapshot, const carom_world *world)
{
    return guarded(take_snapshot, &(SnapshotRequest){world, snapshot}, NULL);
}

void carom_snapshot_destroy(carom_snapshot *snapshot)
{
    if (!snapshot)
        return;
    array_each (const BodyAssets, assets, &snapshot->assets)
        body_assets_release(*assets);
    soft_models_free(&snapshot->models);
    array_free(&snapshot->pending_events);
    array_free(&snapshot->user_data.entries);
    array_free(&snapshot->assets);
    state_stamps_free(&snapshot->stamps);
    memory_free(snapshot->buffer);
    memory_free(snapshot);
}

const void *carom_snapshot_image(const carom_snapshot *snapshot, size_t *size)
{
    *size = snapshot->serialized.size;
    return snapshot->serialized.bytes;
}

typedef struct {
    carom_world *world;
    const carom_snapshot *from;
} Restoration;

// Replaces the stale blocks, and mends the contact table and the trees for those alone.
static void replace_stale_blocks(carom_world *world, const carom_snapshot *from)
{
    const Bitset *bodies = &world->stale.of[SLOTS_OF_BODIES], *contacts = &world->stale.of[SLOTS_OF_CONTACTS];
    uint32_t slots = from->stamps.slots[SLOTS_OF_CONTACTS];
    bool keeps_table = slots <= world->contacts.buckets.count && 2 * bitset_count(contacts) < blocks_for(slots);
    bitset_each_in (block, contacts, 0, keeps_table ? contacts->count : 0)
        contacts_unlist_block(&world->contacts, block);
    deserialize_state(from->serialized, &world->state, &world->stale);
    state_stamps_restore(&from->stamps, &world->state);
    bitset_each (block, bodies)
        assign_assets(world->bodies.assets.items, world->bodies.assets.count,
                      (AssetSpan){from->assets.items, from->assets.count}, block);
    world->bodies.assets.count = from->assets.count;

    array_resize(&world->contacts.chains, slots);
    bitset_each_in (block, contacts, 0, keeps_table ? contacts->count : 0)
        contacts_list_block(&world->contacts, block);
    if (!keeps_table)
        contacts_rebuild_table(&world->contacts);
    bitset_each (block, bodies)
        for (uint32_t body = block * SLOTS_A_BLOCK; body < (block + 1) * SLOTS_A_BLOCK; body++)
            broad_phase_refresh(&world->broad_phase, &world->bodies, body);
}

// All memory is reserved before any of the state changes.
static carom_status restore_state(void *context)
{
    carom_world *world = ((const Restoration *)context)->world;
    const carom_snapshot *from = ((const Restoration *)context)->from;
    serialized_state_reserve(from->serialized, &world->state);
    array_reserve(&world->bodies.assets, from->assets.count);
    array_reserve(&world->soft.state.models, from->models.count);
    array_reserve(&world->events.list, from->pending_events.count);
    array_reserve(&world->user_data.living.entries, from->user_data.entries.count);
    find_stale_blocks(&world->stale, &world->state, &from->stamps);

    replace_stale_blocks(world, from);
    soft_models_assign(&world->soft.state.models, &from->models);

    copy_events(&world->events.list, &from->pending_events);
    world->events.published.count = 0;
    user_table_assign(&world->user_data.living, &from->user_data);
    user_data_begin_step(&world->user_data);
    carom_world_report_contacts(world, world->events.reports_contacts);
    soft_bounds_rebuild(&world->soft_bounds, &world->soft.state);
    return CAROM_OK;
}

carom_status carom_world_restore(carom_world *world, const carom_snapshot *snapshot)
{
    return guarded(restore_state, &(Restoration){world, snapshot}, NULL);
}

static carom_status borrow_assets(carom_world *trial, const carom_world *lender, carom_error *error)
{
    array_reserve(&trial->bodies.assets, trial->bodies.traits.count);
    array_each (const BodyTraits, traits, &trial->bodies.traits) {
        uint32_t body = traits->id ? find_body(lender, traits->id, "", error) : 0;
        if (body == NONE)
            return CAROM_ERROR_NOT_FOUND;
        BodyAssets assets = traits->id ? lender->bodies.assets.items[body] : (BodyAssets){0};
        body_assets_retain(assets);
        array_push(&trial->bodies.assets, assets);
    }
    SoftState *soft = &trial->soft.state;
    array_reserve(&soft->models, soft->records.count);
    array_each (const SoftRecord, record, &soft->records) {
        uint32_t index = soft_find(&lender->soft.state, record->id);
        if (index == NONE)
            return error_set(error, CAROM_ERROR_NOT_FOUND, "", "there is no soft body with the id %u", record->id);
        array_push(&soft->models, soft_model_retain(lender->soft.state.models.items[index]));
    }
    return CAROM_OK;
}

typedef struct {
    carom_world *world;
    carom_world *trial; // the state is validated in this, so that an invalid one changes nothing
    ByteSpan serialized;
    carom_error *error;
} DeserializeRequest;

static carom_status restore_if_valid(void *context)
{
    const DeserializeRequest *request = context;
    carom_world *trial = request->trial;
    serialized_state_reserve(request->serialized, &trial->state);
    deserialize_state(request->serialized, &trial->state, NULL);
    carom_status status = borrow_assets(trial, request->world, request->error);
    if (status != CAROM_OK)
        return status;
    const char *part = find_invalid_part(&trial->state);
    if (part)
        return error_set(request->error, CAROM_ERROR_INVALID, part,
                         "the image is damaged, or is of other shapes: no world could have its %s", part);
    array_each (const UserEntry, entry, &request->world->user_data.living.entries)
        if (carom_world_kind(trial, entry->id) != CAROM_KIND_NONE)
            user_table_put(&trial->user_data.living, entry->id, entry->data);
    carom_snapshot valid = {request->serialized,
                            .assets = {trial->bodies.assets.items, .count = trial->bodies.assets.count},
                            .models = trial->soft.state.models, .user_data = trial->user_data.living};
    state_stamps_take(&valid.stamps, &trial->state); // it has none, so all is copied
    return restore_state(&(Restoration){request->world, &valid});
}

carom_status carom_world_restore_image(carom_world *world, const void *image, size_t size, carom_error *error)
{
    DeserializeRequest request = {world, NULL, {image, size}, error};
    carom_status status = serialized_state_check_frame(request.serialized, error);
    if (status != CAROM_OK)
        return status;
    carom_world_def empty = carom_world_defaults();
    request.trial = carom_world_create(&empty, error);
    status = request.trial ? guarded(restore_if_valid, &request, error) : CAROM_ERROR_MEMORY;
    carom_world_destroy(request.trial);
    return status;
}
