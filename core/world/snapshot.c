// An image is a header, then each entry of the state table as its size and its bytes, padded to eight.
#include "base/error.h"
#include "world/state_table.h"

typedef struct {
    uint64_t layout;   // a digest of the core's headers, which the build supplies
    uint64_t checksum; // of all that follows
} image_header;

struct carom_snapshot {
    char *image;
    size_t size;
    body_assets *assets;
    uint32_t body_slots;
    soft_models models;
};

static size_t padded(size_t size)
{
    return (size + 7) / 8 * 8;
}

static uint64_t checksum_of(byte_span image)
{
    return hash_bytes(0, (byte_span){image.bytes + sizeof(image_header), image.size - sizeof(image_header)});
}

static void write_image(const carom_world *world, carom_snapshot *snapshot)
{
    snapshot->size = sizeof(image_header);
    for (size_t i = 0; i < state_table_count; i++)
        snapshot->size += sizeof(uint64_t) + padded(state_bytes(world, &state_table[i]).size);
    snapshot->image = memory_reserve(snapshot->size, 1);
    char *next = snapshot->image + sizeof(image_header);
    for (size_t i = 0; i < state_table_count; i++) {
        byte_span span = state_bytes(world, &state_table[i]);
        memcpy(next, &(uint64_t){span.size}, sizeof(uint64_t));
        next += sizeof(uint64_t);
        if (span.size)
            memcpy(next, span.bytes, span.size);
        memset(next + span.size, 0, padded(span.size) - span.size);
        next += padded(span.size);
    }
    image_header header = {CAROM_LAYOUT, checksum_of((byte_span){snapshot->image, snapshot->size})};
    memcpy(snapshot->image, &header, sizeof header);
}

typedef struct {
    const carom_world *world;
    carom_snapshot *snapshot;
} snapshot_request;

static carom_status take_snapshot(void *context)
{
    snapshot_request *request = context;
    const body_set *bodies = &request->world->bodies;
    carom_snapshot *snapshot = request->snapshot = allocate(carom_snapshot, 1);
    write_image(request->world, snapshot);
    snapshot->assets = duplicate(body_assets, bodies->assets.items, bodies->assets.count);
    for (; snapshot->body_slots < bodies->assets.count; snapshot->body_slots++)
        body_assets_retain(snapshot->assets[snapshot->body_slots]);
    array_reserve(&snapshot->models, request->world->soft.state.models.count);
    soft_models_assign(&snapshot->models, &request->world->soft.state.models);
    return CAROM_OK;
}

carom_snapshot *carom_snapshot_create(const carom_world *world)
{
    snapshot_request request = {world, NULL};
    if (guarded(take_snapshot, &request, NULL) == CAROM_OK)
        return request.snapshot;
    carom_snapshot_destroy(request.snapshot);
    return NULL;
}

void carom_snapshot_destroy(carom_snapshot *snapshot)
{
    if (!snapshot)
        return;
    for (uint32_t body = 0; body < snapshot->body_slots; body++)
        body_assets_release(snapshot->assets[body]);
    soft_models_free(&snapshot->models);
    memory_free(snapshot->assets);
    memory_free(snapshot->image);
    memory_free(snapshot);
}

const void *carom_snapshot_image(const carom_snapshot *snapshot, size_t *size)
{
    *size = snapshot->size;
    return snapshot->image;
}

// Takes the next entry's bytes off the front of `rest`, and returns false if they do not fit it.
static bool read_entry(byte_span *rest, const state_entry *entry, byte_span *span)
{
    uint64_t size;
    if (rest->size < sizeof size)
        return false;
    memcpy(&size, rest->bytes, sizeof size);
    size_t room = rest->size - sizeof size;
    if (size > room || padded(size) > room || (entry->is_array ? size % entry->size : size != entry->size))
        return false;
    *span = (byte_span){rest->bytes + sizeof size, size};
    *rest = (byte_span){span->bytes + padded(size), room - padded(size)};
    return true;
}

static byte_span entries_of(byte_span image)
{
    return (byte_span){image.bytes + sizeof(image_header), image.size - sizeof(image_header)};
}

typedef struct {
    carom_world *world;
    byte_span image;
    const body_assets *assets; // for each of the image's slots
    uint32_t body_slots;
    soft_models models;
    carom_error *error;
} restoration;

// Room is made for everything before anything changes.
static carom_status restore_state(void *context)
{
    const restoration *from = context;
    carom_world *world = from->world;
    byte_span rest = entries_of(from->image), span;
    for (size_t i = 0; i < state_table_count && read_entry(&rest, &state_table[i], &span); i++)
        reserve_state(world, &state_table[i], span.size);
    array_reserve(&world->bodies.assets, from->body_slots);
    array_reserve(&world->soft.state.models, from->models.count);

    rest = entries_of(from->image);
    for (size_t i = 0; i < state_table_count && read_entry(&rest, &state_table[i], &span); i++)
        set_state_bytes(world, &state_table[i], span);
    for (uint32_t body = 0; body < from->body_slots; body++)
        body_assets_retain(from->assets[body]);
    array_each (const body_assets, assets, &world->bodies.assets)
        body_assets_release(*assets);
    world->bodies.assets.count = 0;
    for (uint32_t body = 0; body < from->body_slots; body++)
        array_push(&world->bodies.assets, from->assets[body]);
    soft_models_assign(&world->soft.state.models, &from->models);

    world->events.list.count = world->events.of_last_step = 0;
    carom_world_report_contacts(world, world->events.reports_contacts);
    contacts_rebuild_table(&world->contacts);
    broad_phase_rebuild(&world->broad, &world->bodies);
    return CAROM_OK;
}

carom_status carom_world_restore(carom_world *world, const carom_snapshot *snapshot)
{
    restoration from = {
        world, {snapshot->image, snapshot->size}, snapshot->assets, snapshot->body_slots, snapshot->models, NULL};
    return guarded(restore_state, &from, NULL);
}

static carom_status check_image(byte_span image, carom_error *error)
{
    image_header header = {0};
    if (image.size >= sizeof header)
        memcpy(&header, image.bytes, sizeof header);
    if (image.size < sizeof header || header.checksum != checksum_of(image))
        return fail(error, CAROM_ERROR_INVALID, "", "the image is damaged");
    byte_span rest = entries_of(image), span;
    size_t read = 0;
    while (read < state_table_count && read_entry(&rest, &state_table[read], &span))
        read++;
    if (header.layout != CAROM_LAYOUT || read < state_table_count || rest.size > 0)
        return fail(error, CAROM_ERROR_INVALID, "", "the image is from another build");
    return CAROM_OK;
}

static carom_status borrow_models(restoration *from, byte_span records)
{
    const soft_state *soft = &from->world->soft.state;
    for (size_t at = 0; at < records.size; at += sizeof(soft_record)) {
        soft_record record;
        memcpy(&record, records.bytes + at, sizeof record);
        uint32_t index = soft_find(soft, record.id);
        if (index == NONE || soft->records.items[index].vector_count != record.vector_count ||
            soft->records.items[index].rotation_count != record.rotation_count)
            return fail(from->error, CAROM_ERROR_NOT_FOUND, "", "there is no such soft body with the id %u", record.id);
        array_push(&from->models, soft->models.items[index]);
    }
    return CAROM_OK;
}

static carom_status borrow_assets(void *context)
{
    restoration *from = context;
    byte_span rest = entries_of(from->image), traits = {0}, records = {0};
    read_entry(&rest, &state_table[0], &traits);
    read_entry(&rest, &state_table[1], &records);
    from->body_slots = (uint32_t)(traits.size / sizeof(body_traits));
    body_assets *assets = allocate(body_assets, from->body_slots);
    from->assets = assets;
    for (uint32_t slot = 0; slot < from->body_slots; slot++) {
        carom_id id;
        memcpy(&id, traits.bytes + slot * sizeof(body_traits) + offsetof(body_traits, id), sizeof id);
        uint32_t body = id ? find_body(from->world, id, "", from->error) : 0;
        if (body == NONE)
            return CAROM_ERROR_NOT_FOUND;
        assets[slot] = id ? from->world->bodies.assets.items[body] : (body_assets){0};
    }
    carom_status status = borrow_models(from, records);
    return status == CAROM_OK ? restore_state(from) : status;
}

carom_status carom_world_restore_image(carom_world *world, const void *image, size_t size, carom_error *error)
{
    restoration from = {.world = world, .image = {image, size}, .error = error};
    carom_status status = check_image(from.image, error);
    if (status == CAROM_OK)
        status = guarded(borrow_assets, &from, error);
    memory_free(from.assets);
    array_free(&from.models);
    return status;
}
