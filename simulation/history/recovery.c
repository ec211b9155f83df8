#include "simulation/history/recovery.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>

#include "simulation/history/mentions.h"
#include "simulation/state/pieces.h"
#include "simulation/state/removal.h"
#include "simulation/state/snapshot.h"

// Each guess at a shattered body plays the journal once more, so their number bounds the time of a start.
enum { MAX_GUESSES = 32 };

static const size_t NEVER = SIZE_MAX; // as the index of an entry

typedef struct {
    JournalRecord record;
    size_t first_mention, mention_end; // its own, in the list of all
    carom_id next_recorded_id;         // that of the next operation from here on; 0 if there is none
} Entry;

// The hardest hit that a breakable body took in one pass.
typedef struct {
    carom_id id;
    double load; // the impulse as a share of the body's `break_impulse`; INFINITY if it broke
    size_t entry;
} Hit;

// A body that is made to shatter just before an entry.
typedef struct {
    carom_id id;
    size_t entry;
} ForcedBreak;

// How well one pass over the journal went.
typedef struct {
    size_t skipped;
    uint64_t missing_ids; // summed over the operations
    size_t first_miss;    // the first entry for which ids were missing
    ARRAY(Hit) hits;
} Pass;

typedef struct {
    Simulation *simulation;
    MeshList *archive;
    Snapshot *start;
    Arena arena;
    ARRAY(Entry) entries;
    MentionList mentions;
    ARRAY(ForcedBreak) forced_breaks;
    Outcome outcome;
} Recovery;

static carom_id next_id_of(const Recovery *recovery)
{
    return carom_world_definition(recovery->simulation->physics).next_id;
}

static Value *parse_message(Arena *arena, EncodedValue message)
{
    carom_error error;
    return value_parse(arena, message.bytes, message.size, ENCODING_MESSAGEPACK, &error);
}

static bool read_entries(Recovery *recovery, EncodedValue journal, carom_error *error)
{
    for (size_t offset = 0; offset < journal.size;) {
        Entry entry = {.first_mention = recovery->mentions.count};
        if (!journal_read(journal, &offset, &recovery->arena, &entry.record, error))
            return false;
        if (entry.record.type == RECORD_OPERATION)
            mentions_collect(parse_message(&recovery->arena, entry.record.message), &recovery->mentions);
        entry.mention_end = recovery->mentions.count;
        array_push(&recovery->entries, entry);
    }
    carom_id next_id = 0;
    for (size_t i = recovery->entries.count; i-- > 0;) {
        Entry *entry = &recovery->entries.items[i];
        next_id = entry->record.type == RECORD_OPERATION ? entry->record.next_id : next_id;
        entry->next_recorded_id = next_id;
    }
    return true;
}

// Whether an operation from that mention on names the thing. A spawn that takes over its name ends the name's claim.
static bool is_named_later(const Recovery *recovery, const Label *label, size_t first_mention)
{
    const char *name = label->name;
    for (size_t i = first_mention; i < recovery->mentions.count; i++) {
        const Mention *mention = &recovery->mentions.items[i];
        bool same_name = name && mention->name && strcmp(name, mention->name) == 0;
        if (mention->id == label->id || (same_name && !mention->is_new))
            return true;
        name = same_name ? NULL : name;
    }
    return false;
}

// The things of `before` that are gone now, though an operation after this entry names them.
static IdList find_missed(const Recovery *recovery, const Snapshot *before, const Entry *entry)
{
    IdList missed = {0};
    array_each (const Entity, entity, &before->entities)
        if (carom_world_kind(recovery->simulation->physics, entity->label.id) == CAROM_KIND_NONE &&
            entity->kind != CAROM_KIND_NONE && is_named_later(recovery, &entity->label, entry->mention_end))
            array_push(&missed, entity->label.id);
    return missed;
}

// Follows an error's path, such as "ops[2].joints[0].a", to the innermost item of a batch or a spawn.
static Value *find_part(Value *message, const char *path, Value **list)
{
    static const char *const lists[] = {"ops[", "bodies[", "joints[", "soft[", "pins["};
    Value *part = NULL;
    for (size_t i = 0; i < count_of(lists); i++) {
        size_t length = strlen(lists[i]);
        if (strncmp(path, lists[i], length) != 0)
            continue;
        char key[sizeof "bodies["], *end = NULL;
        (void)snprintf(key, sizeof key, "%.*s", (int)length - 1, path);
        unsigned long index = strtoul(path + length, &end, 10);
        Value *items = value_get(part ? part : message, key);
        if (!items || items->type != VALUE_ARRAY || index >= items->count)
            break;
        *list = items;
        part = &items->items[index];
        path = end + strspn(end, "].");
    }
    return part;
}

// Removes the things whose names this part of a spawn needs. Returns whether there were any.
static bool free_names(Recovery *recovery, const Value *part)
{
    Simulation *simulation = recovery->simulation;
    const char *name = value_text(value_get(part, "name"));
    if (!name)
        return false;
    size_t length = strlen(name);
    bool numbered = value_get(part, "repeat");
    IdList holders = {0};
    array_each (const Entity, entity, &simulation->entities.all) {
        const char *other = entity->label.name;
        if (other && strncmp(other, name, length) == 0 && other[length] == (numbered ? '.' : '\0') &&
            (!numbered || !other[length + 1 + strspn(other + length + 1, "0123456789")]))
            array_push(&holders, entity->label.id);
    }
    remove_things(simulation, &holders, &recovery->outcome);
    bool removed = holders.count > 0;
    array_free(&holders);
    return removed;
}

// Applies an operation, and clears what stands in its way. Returns how many of its parts had to be left out.
static size_t apply_operation(Recovery *recovery, JournalRecord record)
{
    Simulation *simulation = recovery->simulation;
    WorldLimits limits = simulation->limits;
    Arena arena = {0};
    Value *message = NULL;
    carom_error error;
    size_t skipped = 0;
    bool limits_lifted = false;
    while (!journal_apply(&record, simulation, recovery->archive, NULL, &recovery->outcome, &error)) {
        message = message ? message : parse_message(&arena, record.message);
        Value *list = NULL, *part = find_part(message, error.path, &list);
        if (error.code == CAROM_ERROR_CONFLICT && free_names(recovery, part))
            continue;
        if (error.code != CAROM_ERROR_NOT_FOUND && !limits_lifted) {
            limits_lifted = true;
            simulation->limits = WIDEST_LIMITS;
            simulation->limits.spawned = limits.spawned;
            simulation->limits.oldest_first = limits.oldest_first;
            continue;
        }
        skipped++;
        if (!part)
            break;
        list->count--;
        memmove(part, part + 1, (size_t)(list->items + list->count - part) * sizeof *part);
        record.message = encode_value(&arena, message);
    }
    simulation_set_limits(simulation, limits);
    arena_free(&arena);
    return skipped;
}

static size_t apply_entry(Recovery *recovery, const Entry *entry)
{
    outcome_clear(&recovery->outcome);
    if (entry->record.type == RECORD_OPERATION)
        return apply_operation(recovery, entry->record);
    carom_error error;
    journal_apply(&entry->record, recovery->simulation, recovery->archive, NULL, &recovery->outcome, &error);
    return 0;
}

// Applies an entry with eviction off, and for a step with shattering off too.
static size_t apply_gently(Recovery *recovery, const Entry *entry)
{
    Simulation *simulation = recovery->simulation;
    WorldLimits limits = simulation->limits;
    uint64_t max_spawned = simulation->settings.max_spawned;
    simulation->settings.max_spawned = simulation->limits.spawned = 0;
    carom_world_set_max_bodies(simulation->physics, 1); // a world at its limit shatters nothing
    size_t skipped = apply_entry(recovery, entry);
    if (!simulation->settings.max_spawned) // unless the entry set one
        simulation->settings.max_spawned = max_spawned;
    simulation_set_limits(simulation, limits);
    return skipped;
}

// Stops a body that is about to leave the bounds, and moves it inwards by more than it can fall in one tick.
static void hold_back(Simulation *simulation, carom_id id)
{
    carom_world_def world = carom_world_definition(simulation->physics);
    carom_body_def body;
    if (carom_body_definition(simulation->physics, id, &body) != CAROM_OK)
        return;
    double fall = (fabs(world.gravity.x) + fabs(world.gravity.y) + fabs(world.gravity.z)) / (world.rate * world.rate);
    carom_vector low = world.bounds[0], high = world.bounds[1], *position = &body.pose.position;
    position->x = fmax(low.x + fall, fmin(position->x, high.x - fall));
    position->y = fmax(low.y + fall, fmin(position->y, high.y - fall));
    position->z = fmax(low.z + fall, fmin(position->z, high.z - fall));
    body.velocity = body.angular_velocity = (carom_vector){0};
    carom_body_set(simulation->physics, id, CAROM_SET_POSITION | CAROM_SET_VELOCITY | CAROM_SET_ANGULAR_VELOCITY, &body,
                   NULL);
}

// Applies an entry. If that loses a thing that is named later, or takes ids that a later operation was given, it goes
// back and applies the entry gently. Returns how many parts were left out.
static size_t apply_guarded(Recovery *recovery, const Entry *entry)
{
    Simulation *simulation = recovery->simulation;
    bool is_step = entry->record.type == RECORD_STEP;
    carom_id id_limit = is_step ? entry->next_recorded_id : 0;
    if ((!is_step && entry->record.type != RECORD_OPERATION) ||
        (entry->mention_end == recovery->mentions.count && !id_limit))
        return apply_entry(recovery, entry);

    Snapshot *before = snapshot_take(simulation);
    size_t skipped = apply_entry(recovery, entry);
    IdList missed = find_missed(recovery, before, entry);
    if (missed.count || (id_limit && next_id_of(recovery) > id_limit)) {
        snapshot_restore(simulation, before);
        skipped = apply_gently(recovery, entry);
        array_free(&missed);
        missed = find_missed(recovery, before, entry);
    }
    if (missed.count && is_step) { // neither shattered nor evicted, so they left the bounds
        snapshot_restore(simulation, before);
        array_each (const carom_id, id, &missed)
            hold_back(simulation, *id);
        apply_gently(recovery, entry);
    }
    array_free(&missed);
    snapshot_release(before);
    return skipped;
}

static void note_hit(Pass *pass, Hit hit)
{
    array_each (Hit, known, &pass->hits)
        if (known->id == hit.id) {
            *known = hit.load > known->load ? hit : *known;
            return;
        }
    array_push(&pass->hits, hit);
}

static void note_hits(const Recovery *recovery, size_t index, Pass *pass)
{
    array_each (const WorldEvent, event, &recovery->outcome.events) {
        const carom_event *details = &event->details;
        // A body that broke before any id was missing cannot be the one that is sought.
        if (event->pieces.count)
            note_hit(pass, (Hit){details->a, INFINITY, pass->first_miss == NEVER ? NEVER : index});
        const carom_id ids[] = {details->a, details->b};
        carom_body_def body;
        for (size_t i = 0; details->type == CAROM_EVENT_CONTACT && i < count_of(ids); i++)
            if (carom_body_definition(recovery->simulation->physics, ids[i], &body) == CAROM_OK &&
                body.break_impulse > 0)
                note_hit(pass, (Hit){ids[i], details->impulse / body.break_impulse, index});
    }
}

// The pieces take after the body as they do in a step.
static void force_break(Recovery *recovery, carom_id id)
{
    Simulation *simulation = recovery->simulation;
    carom_id first = next_id_of(recovery);
    IdList attachments = attachments_of(simulation, id), gone = {0};
    if (carom_body_shatter(simulation->physics, id, NULL) == CAROM_OK) {
        for (carom_id piece = first; piece < next_id_of(recovery); piece++)
            add_piece(simulation, id, piece);
        array_push(&attachments, id);
        array_each (const carom_id, each, &attachments)
            if (carom_world_kind(simulation->physics, *each) == CAROM_KIND_NONE)
                array_push(&gone, *each);
        forget_things(simulation, &gone, &recovery->outcome);
    }
    array_free(&attachments);
    array_free(&gone);
}

// Makes `next_id` the next id, by creating and removing a body with the one before it.
static void skip_ids(Recovery *recovery, carom_id next_id)
{
    carom_shape_def sphere = {.type = CAROM_SHAPE_SPHERE, .radius = 1};
    carom_body_def body = carom_body_defaults();
    body.id = next_id - 1;
    body.shape = carom_shape_create(&sphere, NULL);
    carom_world_set_max_bodies(recovery->simulation->physics, 0);
    if (carom_body_create(recovery->simulation->physics, &body, NULL))
        carom_world_remove(recovery->simulation->physics, body.id);
    simulation_set_limits(recovery->simulation, recovery->simulation->limits);
    carom_shape_release(body.shape);
}

static void note_missing_ids(Pass *pass, size_t index, uint64_t count)
{
    pass->missing_ids += count;
    pass->first_miss = count && pass->first_miss == NEVER ? index : pass->first_miss;
}

// By how many ids the highest that the entry names lies beyond those given so far.
static uint64_t count_ids_ahead(const Recovery *recovery, const Entry *entry)
{
    uint64_t next_id = next_id_of(recovery), end = next_id;
    for (size_t i = entry->first_mention; i < entry->mention_end; i++) {
        uint64_t id = recovery->mentions.items[i].id;
        end = id >= end ? id + 1 : end;
    }
    return end - next_id;
}

static Pass play_pass(Recovery *recovery)
{
    Pass pass = {.first_miss = NEVER};
    snapshot_restore(recovery->simulation, recovery->start);
    for (size_t index = 0; index < recovery->entries.count; index++) {
        const Entry *entry = &recovery->entries.items[index];
        array_each (const ForcedBreak, forced, &recovery->forced_breaks)
            if (forced->entry == index)
                force_break(recovery, forced->id);
        if (entry->record.next_id > next_id_of(recovery)) {
            note_missing_ids(&pass, index, entry->record.next_id - next_id_of(recovery));
            skip_ids(recovery, entry->record.next_id);
        }
        pass.skipped += apply_guarded(recovery, entry);
        note_missing_ids(&pass, index, count_ids_ahead(recovery, entry));
        note_hits(recovery, index, &pass);
    }
    return pass;
}

// Picks the body that came nearest to breaking, of those that are not tried yet. It breaks where it was hit, or at the
// latest where ids were first missing. A body that is named after that cannot have broken.
static bool guess_break(const Recovery *recovery, const Pass *pass, IdList *tried, ForcedBreak *guess)
{
    double most = -1;
    array_each (const Hit, hit, &pass->hits) {
        if (hit->entry == NEVER || hit->load <= most || id_list_has(tried, hit->id))
            continue;
        size_t index = hit->entry < pass->first_miss ? hit->entry + 1 : pass->first_miss;
        const Entity *entity = entities_find(&recovery->simulation->entities, hit->id);
        Label label = entity ? entity->label : (Label){.id = hit->id};
        if (is_named_later(recovery, &label, recovery->entries.items[index].first_mention))
            continue;
        most = hit->load;
        *guess = (ForcedBreak){hit->id, index};
    }
    if (most >= 0)
        array_push(tried, guess->id);
    return most >= 0;
}

// Plays the journal, and again with one more forced break for as long as ids are missing. A guess stays only if it
// helps. Returns how many parts were left out.
static size_t play_best(Recovery *recovery)
{
    Pass best = play_pass(recovery);
    IdList tried = {0};
    ForcedBreak guess;
    bool world_is_best = true;
    while (best.missing_ids && tried.count < MAX_GUESSES && guess_break(recovery, &best, &tried, &guess)) {
        array_push(&recovery->forced_breaks, guess);
        Pass pass = play_pass(recovery);
        world_is_best = pass.missing_ids < best.missing_ids;
        array_free(world_is_best ? &best.hits : &pass.hits);
        if (world_is_best)
            best = pass;
        else
            recovery->forced_breaks.count--;
    }
    if (!world_is_best) {
        array_free(&best.hits);
        best = play_pass(recovery);
    }
    array_free(&best.hits);
    array_free(&tried);
    return best.skipped;
}

bool recovery_play(Simulation *simulation, EncodedValue journal, MeshList *archive, size_t *skipped, carom_error *error)
{
    assert(simulation->physics);
    Recovery recovery = {simulation, archive, snapshot_take(simulation), .outcome = {.silent = true}};
    bool reports_contacts = simulation->reports_contacts, read = read_entries(&recovery, journal, error);
    simulation_report_contacts(simulation, true);
    *skipped = read ? play_best(&recovery) : 0;
    simulation_report_contacts(simulation, reports_contacts);
    rules_truncate_queue(simulation, 0); // what those hooks did is in the journal
    snapshot_release(recovery.start);
    arena_free(&recovery.arena);
    array_free(&recovery.entries);
    array_free(&recovery.mentions);
    array_free(&recovery.forced_breaks);
    outcome_clear(&recovery.outcome);
    return read;
}
