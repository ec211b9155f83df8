#include "snapshot/serialize.h"

#include "base/error.h"
#include "base/hash.h"

typedef struct {
    uint64_t layout;   // a digest of the core's headers, which the build supplies
    uint64_t checksum; // of all that follows
} SerializedHeader;

static size_t padded(size_t size)
{
    return (size + 7) / 8 * 8;
}

static ByteSpan entries_of(ByteSpan serialized)
{
    return (ByteSpan){serialized.bytes + sizeof(SerializedHeader), serialized.size - sizeof(SerializedHeader)};
}

static uint64_t checksum_of(ByteSpan serialized)
{
    ByteSpan entries = entries_of(serialized);
    return hash_of(0, entries.bytes, entries.size);
}

void serialized_state_seal(char *bytes, size_t size)
{
    SerializedHeader header = {CAROM_LAYOUT, checksum_of((ByteSpan){bytes, size})};
    memcpy(bytes, &header, sizeof header);
}

size_t serialized_size(const WorldState *state)
{
    size_t size = sizeof(SerializedHeader);
    for (size_t i = 0; i < state_table_count; i++)
        size += sizeof(uint64_t) + padded(state_bytes(state, &state_table[i]).size);
    return size;
}

ByteSpan serialize_state(const WorldState *state, char *image)
{
    char *next = image + sizeof(SerializedHeader);
    for (size_t i = 0; i < state_table_count; i++) {
        ByteSpan span = state_bytes(state, &state_table[i]);
        memcpy(next, &(uint64_t){span.size}, sizeof(uint64_t));
        next += sizeof(uint64_t);
        if (span.size)
            memcpy(next, span.bytes, span.size);
        memset(next + span.size, 0, padded(span.size) - span.size);
        next += padded(span.size);
    }
    serialized_state_seal(image, (size_t)(next - image));
    return (ByteSpan){image, (size_t)(next - image)};
}

// Takes the next entry's bytes off the front of `rest`, and returns false if they do not fit it.
static bool read_entry(ByteSpan *rest, const StateEntry *entry, ByteSpan *span)
{
    uint64_t size;
    if (rest->size < sizeof size)
        return false;
    memcpy(&size, rest->bytes, sizeof size);
    size_t capacity = rest->size - sizeof size;
    if (size > capacity || padded(size) > capacity || (entry->is_array ? size % entry->size : size != entry->size))
        return false;
    *span = (ByteSpan){rest->bytes + sizeof size, size};
    *rest = (ByteSpan){span->bytes + padded(size), capacity - padded(size)};
    return true;
}

carom_status serialized_state_check_frame(ByteSpan serialized, carom_error *error)
{
    SerializedHeader header = {0};
    if (serialized.size >= sizeof header)
        memcpy(&header, serialized.bytes, sizeof header);
    // The layout comes first, as another build may have another kind of checksum.
    if (serialized.size >= sizeof header && header.layout != CAROM_LAYOUT)
        return error_set(error, CAROM_ERROR_INVALID, "", "the image is from another build");
    if (serialized.size < sizeof header || header.checksum != checksum_of(serialized))
        return error_set(error, CAROM_ERROR_INVALID, "", "the image is damaged or cut short");
    ByteSpan rest = entries_of(serialized), span;
    size_t read = 0;
    while (read < state_table_count && read_entry(&rest, &state_table[read], &span))
        read++;
    if (read < state_table_count || rest.size > 0)
        return error_set(error, CAROM_ERROR_INVALID, "", "the image is damaged: the sizes of its parts do not add up");
    return CAROM_OK;
}

void serialized_state_reserve(ByteSpan serialized, const WorldState *state)
{
    ByteSpan rest = entries_of(serialized), span;
    for (size_t i = 0; i < state_table_count && read_entry(&rest, &state_table[i], &span); i++)
        reserve_state(state, &state_table[i], span.size);
}

void deserialize_state(ByteSpan serialized, const WorldState *state, const StaleBlocks *stale)
{
    ByteSpan rest = entries_of(serialized), span;
    for (size_t i = 0; i < state_table_count && read_entry(&rest, &state_table[i], &span); i++) {
        if (stale)
            update_state_bytes(state, &state_table[i], span, stale);
        else
            set_state_bytes(state, &state_table[i], span);
    }
}
