#include "simulation/scene/state_tree.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>

typedef ARRAY(StateMember) EntryList;

StateTree *state_retain(StateTree *tree)
{
    if (tree)
        atomic_fetch_add(&tree->references, 1);
    return tree;
}

static void release_entries(const StateMember *entries, size_t count)
{
    for (size_t i = 0; i < count; i++)
        state_release(state_as_tree(entries[i].value));
}

void state_release(StateTree *tree)
{
    if (!tree || atomic_fetch_sub(&tree->references, 1) > 1)
        return;
    release_entries(tree->entries, tree->count);
    free(tree);
}

// A StateMember starts with its key, so this orders both.
static int compare_keys(const void *first, const void *second)
{
    const StateKey *a = first, *b = second;
    if (a->text && b->text)
        return strcmp(a->text, b->text);
    if (a->text || b->text)
        return a->text ? 1 : -1;
    return (a->integer > b->integer) - (a->integer < b->integer);
}

const StateMember *state_find(const StateTree *tree, StateKey key)
{
    return tree ? bsearch(&key, tree->entries, tree->count, sizeof(StateMember), compare_keys) : NULL;
}

StateValue state_get(const StateTree *tree, const char *key)
{
    const StateMember *entry = state_find(tree, (StateKey){.text = key});
    return entry ? entry->value : (StateValue){.type = VALUE_NULL};
}

StateTree *state_as_tree(StateValue value)
{
    return value.type == VALUE_MAP ? value.tree : NULL;
}

double state_as_number(StateValue value, double otherwise)
{
    return value.type == VALUE_INTEGER ? (double)value.integer : value.type == VALUE_REAL ? value.real : otherwise;
}

static bool needs_escape(const char *text)
{
    return text[0] == '[' || strcmp(text, "__proto__") == 0;
}

const char *state_key_text(StateKey key, char *buffer)
{
    if (key.text && !needs_escape(key.text))
        return key.text;
    if (key.text)
        (void)snprintf(buffer, strlen(key.text) + 2, "[%s", key.text);
    else
        (void)snprintf(buffer, STATE_KEY_EXTRA, "[%" PRId64 "]", key.integer);
    return buffer;
}

static StateKey read_key(const char *text)
{
    if (text[0] != '[')
        return (StateKey){.text = text};
    if (needs_escape(text + 1))
        return (StateKey){.text = text + 1};
    char *end = NULL;
    errno = 0;
    int64_t integer = strtoll(text + 1, &end, 10);
    return end > text + 1 && strcmp(end, "]") == 0 && !errno ? (StateKey){.integer = integer}
                                                             : (StateKey){.text = text};
}

static const char *keep_text(const char *text, char **pool)
{
    char *copy = *pool;
    *pool = stpcpy(copy, text) + 1;
    return copy;
}

// Copies the entries' text, and takes their references over.
static StateTree *make_tree(const EntryList *entries)
{
    size_t size = sizeof(StateTree) + entries->count * sizeof(StateMember);
    array_each (const StateMember, entry, entries)
        size += (entry->key.text ? strlen(entry->key.text) + 1 : 0) +
                (entry->value.type == VALUE_STRING ? strlen(entry->value.text) + 1 : 0);
    StateTree *tree = heap_allocate(1, size);
    atomic_init(&tree->references, 1);
    tree->bytes = size;
    char *pool = (char *)(tree->entries + entries->count);
    array_each (const StateMember, entry, entries) {
        StateMember *kept = &tree->entries[tree->count++];
        *kept = *entry;
        if (entry->key.text)
            kept->key.text = keep_text(entry->key.text, &pool);
        else
            tree->length += entry->key.integer == tree->length + 1;
        if (entry->value.type == VALUE_STRING)
            kept->value.text = keep_text(entry->value.text, &pool);
        tree->bytes += state_tree_bytes(state_as_tree(entry->value));
    }
    return tree;
}

static StateTree *merge(const StateTree *tree, const Value *patch, unsigned depth, carom_error *error);

static bool merge_value(const StateMember *old, const Value *patch, unsigned depth, StateValue *value,
                        carom_error *error)
{
    *value = (StateValue){.type = patch->type};
    switch (patch->type) {
    case VALUE_NULL:
        return true;
    case VALUE_BOOLEAN:
        value->boolean = patch->boolean;
        return true;
    case VALUE_INTEGER:
        value->integer = patch->integer;
        return true;
    case VALUE_STRING:
        value->text = patch->text;
        return true;
    case VALUE_REAL:
        value->real = patch->real;
        return isfinite(patch->real) || fail(error, CAROM_ERROR_INVALID, "", "is NaN or infinite, which JSON is not");
    case VALUE_BYTES:
        return fail(error, CAROM_ERROR_INVALID, "", "is binary, which JSON cannot hold");
    default:
        value->type = VALUE_MAP;
        value->tree = merge(old ? state_as_tree(old->value) : NULL, patch, depth + 1, error);
        return value->tree;
    }
}

// The new value of each key that the patch has, in the order of the keys.
static bool read_changes(const StateTree *tree, const Value *patch, unsigned depth, EntryList *changes,
                         carom_error *error)
{
    bool is_map = patch->type == VALUE_MAP;
    ListCursor cursor = {.list = patch};
    for (uint32_t i = 0; i < patch->count; i++) {
        StateMember change = {.key = is_map ? read_key(patch->members[i].key) : (StateKey){.integer = i + 1}};
        if (!merge_value(state_find(tree, change.key), is_map ? &patch->members[i].content : list_next(&cursor), depth,
                         &change.value, error))
            return is_map ? error_within(error, "%s", patch->members[i].key) : error_within(error, "[%u]", i);
        array_push(changes, change);
    }
    if (is_map && changes->count > 1)
        qsort(changes->items, changes->count, sizeof(StateMember), compare_keys);
    for (uint32_t i = 1; i < changes->count; i++)
        if (compare_keys(&changes->items[i - 1], &changes->items[i]) == 0)
            return fail(error, CAROM_ERROR_INVALID, "", "has a key twice; keep one");
    return true;
}

static StateTree *apply_changes(const StateTree *tree, const EntryList *changes)
{
    EntryList entries = {0};
    uint32_t count = tree ? tree->count : 0;
    array_reserve(&entries, count + changes->count);
    for (uint32_t old = 0, next = 0; old < count || next < changes->count;) {
        int order = old == count             ? 1
                    : next == changes->count ? -1
                                             : compare_keys(&tree->entries[old], &changes->items[next]);
        StateMember entry = order < 0 ? tree->entries[old] : changes->items[next++];
        old += order <= 0;
        if (order < 0)
            state_retain(state_as_tree(entry.value));
        if (entry.value.type != VALUE_NULL)
            array_push(&entries, entry);
    }
    StateTree *made = make_tree(&entries);
    array_free(&entries);
    return made;
}

static StateTree *merge(const StateTree *tree, const Value *patch, unsigned depth, carom_error *error)
{
    assert(patch->type == VALUE_MAP || value_is_list(patch));
    if (depth == STATE_DEPTH_LIMIT) {
        fail(error, CAROM_ERROR_LIMIT, "", "nests deeper than the limit of %d", STATE_DEPTH_LIMIT);
        return NULL;
    }
    if (patch->count > STATE_SIZE_LIMIT / sizeof(StateMember) * 2) { // enough to remove every key and add as many
        fail(error, CAROM_ERROR_LIMIT, "", "has %u entries, which is over the limit of %d bytes", patch->count,
             STATE_SIZE_LIMIT);
        return NULL;
    }
    tree = patch->type == VALUE_MAP ? tree : NULL;
    EntryList changes = {0};
    StateTree *made = read_changes(tree, patch, depth, &changes, error) ? apply_changes(tree, &changes) : NULL;
    if (!made)
        release_entries(changes.items, changes.count);
    array_free(&changes);
    return made;
}

StateTree *state_merge(const StateTree *tree, const Value *patch, carom_error *error)
{
    StateTree *made = merge(tree, patch, 0, error);
    if (state_tree_bytes(made) <= STATE_SIZE_LIMIT)
        return made;
    fail(error, CAROM_ERROR_LIMIT, "", "would take %zu bytes, over the limit of %d", made->bytes, STATE_SIZE_LIMIT);
    state_release(made);
    return NULL;
}

void state_write_key(Writer *out, StateKey key)
{
    char *buffer = heap_new(char, (key.text ? strlen(key.text) : 0) + STATE_KEY_EXTRA);
    write_key(out, state_key_text(key, buffer));
    free(buffer);
}

void state_write(Writer *out, const StateTree *tree)
{
    write_map(out);
    for (uint32_t i = 0; tree && i < tree->count; i++) {
        state_write_key(out, tree->entries[i].key);
        state_write_value(out, tree->entries[i].value);
    }
    write_end(out);
}

void state_write_value(Writer *out, StateValue value)
{
    if (value.type == VALUE_BOOLEAN) {
        write_boolean(out, value.boolean);
    } else if (value.type == VALUE_INTEGER) {
        write_integer(out, value.integer);
    } else if (value.type == VALUE_REAL) {
        write_real(out, value.real);
    } else if (value.type == VALUE_STRING) {
        write_string(out, value.text);
    } else if (value.type == VALUE_NULL) {
        write_null(out);
    } else if (value.tree->length < value.tree->count) {
        state_write(out, value.tree);
    } else {
        write_array(out);
        for (uint32_t i = 0; i < value.tree->count; i++)
            state_write_value(out, value.tree->entries[i].value);
        write_end(out);
    }
}
