// A journal is recorded in one scene and resumed from the checkpoint of a slightly different one. To the journal, that
// is the same as other physics: things break, leave and are evicted at other ticks, or not at all.
#include "simulation/fixture.h"
#include "simulation/history/changes.h"
#include "simulation/history/checkpoint.h"
#include "simulation/history/journal.h"
#include "simulation/history/resume.h"

TestSuite(recovery, .fini = close_world);

enum { MEMORY = 64 << 20, JOURNAL_VERSIONS = 2 };

static bool fetch(void *context, uint64_t position, EncodedValue *bytes, carom_error *error)
{
    (void)position, (void)error;
    const Buffer *checkpoint = context;
    *bytes = (EncodedValue){checkpoint->items, checkpoint->count};
    return true;
}

// Version 1 of the journal does not say which ids an operation gave.
static Buffer in_version(Buffer journal, int version)
{
    Writer out = {.format = ENCODING_MESSAGEPACK};
    Arena arena = {0};
    carom_error error;
    for (size_t offset = 0; offset < journal.count;) {
        JournalRecord record;
        cr_assert(journal_read((EncodedValue){journal.items, journal.count}, &offset, &arena, &record, &error));
        record.next_id = version == 1 ? 0 : record.next_id;
        if (record.type == RECORD_STEP)
            write_integer(&out, record.motion_hash);
        else
            journal_add(&out.bytes, history_simulation(tested), record);
    }
    arena_free(&arena);
    return out.bytes;
}

// Replaces the tested world by its journal, played from the start of `scene`. Returns how many parts were left out.
static size_t resume_in(const char *scene, int version)
{
    HistoryChanges changes = {0};
    cr_assert(history_take_changes(tested, 0, SAVE_EVERYTHING, &changes));
    open_world(scene);
    Snapshot *snapshot = snapshot_take(history_simulation(tested));
    Buffer journal = in_version(changes.journal, version), checkpoint;
    StoredHistory stored = {.origin = {changes.origin.items, changes.origin.count},
                            .journal = {journal.items, journal.count},
                            .fetch_checkpoint = fetch,
                            .context = &checkpoint};
    checkpoint = checkpoint_encode(snapshot, &stored.meshes);
    array_push(&stored.checkpoints, (CheckpointIndex){0});
    ResumeReport report = {0};
    carom_error error = {0};
    history_destroy(tested);
    tested = history_resume(&stored, &(SimulationOptions){.limits = WIDEST_LIMITS}, MEMORY, &report, &error);
    cr_assert_not_null(tested, "%s: %s", error.path, error.message);
    cr_assert(report.loss.code && report.lost_history.count, "the two scenes moved alike");
    array_free(&report.lost_history);
    array_free(&stored.checkpoints);
    mesh_list_free(&stored.meshes);
    array_free(&journal);
    array_free(&checkpoint);
    snapshot_release(snapshot);
    history_changes_free(&changes);
    return report.skipped_parts;
}

// The key of a body, given by its name in quotes or by its id.
static const char *key_of(const char *body, const char *key)
{
    const Value *bodies = at(current_scene(), "bodies");
    for (uint32_t i = 0; i < bodies->count; i++)
        if (strcmp(text_at(&bodies->items[i], *body == '\'' ? "name" : "id"), body) == 0)
            return text_at(&bodies->items[i], key);
    return "no such body";
}

static const char *spawn_ball(const char *name, int x)
{
    const char *message =
        json("{'op': 'spawn', 'bodies': [{'name': '%s', " BALL ", 'position': [%d, 0.5, 9]}]}", name, x);
    return text_at(expect_ok(ALICE, message), "ids.0");
}

// The vase has the id 2, and its pieces the next five. It lands with an impulse of about 100 N·s for each m/s.
static const char *vase_scene(double height, double speed)
{
    return json("{'gravity': [0,0,0], 'bodies': [" FLOOR ", {'name': 'vase', 'shape': {'type': 'box', 'size': [1,1,1]},"
                "'mass': 100, 'position': [0,%g,0], 'velocity': [0,%g,0], 'break_impulse': 400, 'pieces': 5}]}",
                height, -speed);
}

// `spawns_first` puts a spawn between the break and the first operation on a piece.
static void check_operations_on_pieces(const char *other_scene, int version, bool spawns_first)
{
    open_world(vase_scene(0.7, 10));
    advance(10);
    if (spawns_first)
        spawn_ball("ball", 0);
    expect_ok(ALICE, "{'op': 'batch', 'ops': [{'op': 'remove', 'body': 3}, {'op': 'set', 'body': 4, 'data': 1}]}");
    if (!spawns_first)
        spawn_ball("ball", 0);
    cr_assert_str_eq(key_of("'ball'", "id"), "8");
    expect_ok(ALICE, "{'op': 'set', 'body': 8, 'data': 2}");
    advance(30);

    cr_assert_eq(resume_in(other_scene, version), 0);
    cr_assert_str_eq(key_of("'ball'", "id"), "8");
    cr_assert_str_eq(key_of("'ball'", "data"), "2");
    cr_assert_str_eq(key_of("4", "data"), "1");
    cr_assert_str_eq(key_of("3", "id"), "no such body");
    cr_assert_eq(current_tick(), 40);
}

Test(recovery, operations_on_pieces_and_later_ids_hold_if_the_body_is_hit_too_softly)
{
    for (int version = 1; version <= JOURNAL_VERSIONS; version++) {
        check_operations_on_pieces(vase_scene(0.55, 2), version, false);
        check_operations_on_pieces(vase_scene(0.55, 2), version, true);
    }
}

// With a spawn first, version 1 cannot tell whether the id 3 was the ball's or a piece's.
Test(recovery, operations_on_pieces_and_later_ids_hold_if_the_body_is_hit_too_late)
{
    check_operations_on_pieces(vase_scene(4, 10), 1, false);
    check_operations_on_pieces(vase_scene(4, 10), 2, false);
    check_operations_on_pieces(vase_scene(4, 10), 2, true);
}

Test(recovery, a_body_that_is_named_later_does_not_break_first)
{
    for (int version = 1; version <= JOURNAL_VERSIONS; version++) {
        open_world(vase_scene(0.55, 2));
        advance(10);
        const char *id = spawn_ball("ball", 0);
        expect_ok(ALICE, "{'op': 'set', 'body': 'vase', 'data': 'whole'}");
        cr_assert_eq(resume_in(vase_scene(0.7, 10), version), 0);
        cr_assert_str_eq(key_of("'vase'", "data"), "'whole'");
        cr_assert_str_eq(key_of("'ball'", "id"), id);
    }
}

Test(recovery, a_spawn_keeps_its_id_though_nothing_names_it)
{
    for (int broke = 0; broke < 2; broke++) {
        open_world(vase_scene(0.55, broke ? 10 : 2));
        advance(10);
        const char *id = spawn_ball("ball", 0);
        cr_assert_eq(resume_in(vase_scene(0.55, broke ? 2 : 10), JOURNAL_VERSIONS), 0);
        cr_assert_str_eq(key_of("'ball'", "id"), id);
    }
}

static const char *stray_scene(double speed)
{
    return json("{'bounds': [[-20,-20,-20], [20,20,20]], 'bodies': [{'name': 'stray', " BALL
                ", 'velocity': [0,%g,0]}]}",
                -speed);
}

Test(recovery, a_body_that_is_named_later_does_not_leave_the_bounds_first)
{
    open_world(stray_scene(0));
    advance(30);
    expect_ok(ALICE, "{'op': 'spawn', 'bodies': [{'name': 'weight', " BALL "}],"
                     "'joints': [{'type': 'distance', 'name': 'tie', 'a': 'weight', 'b': 'stray'}]}");
    expect_ok(ALICE, "{'op': 'set', 'body': 1, 'data': 'kept'}");
    cr_assert_eq(resume_in(stray_scene(100), 1), 0);
    cr_assert_str_eq(key_of("'stray'", "data"), "'kept'");
    cr_assert_str_eq(text_at(current_scene(), "joints.0.name"), "'tie'");
}

Test(recovery, a_name_that_was_free_is_freed)
{
    open_world(stray_scene(100));
    advance(30);
    const char *id = spawn_ball("stray", 3);
    cr_assert_eq(resume_in(stray_scene(0), 1), 0);
    cr_assert_str_eq(key_of("'stray'", "id"), id);
    cr_assert_eq(at(current_scene(), "bodies")->count, 1);
}

static const char *capped_scene(double gravity)
{
    return json("{'max_spawned': 2, 'gravity': [0,%g,0], 'bounds': [[-20,-20,-20], [20,20,20]]}", -gravity);
}

Test(recovery, a_body_that_is_named_later_is_not_evicted_first)
{
    open_world(capped_scene(10));
    expect_ok(ALICE, "{'op': 'spawn', 'bodies': [{'name': 'old', " BALL ", 'position': [0,15,0]},"
                     "{'name': 'lost', " BALL ", 'position': [0,-19.5,0]}]}");
    advance(30);
    spawn_ball("new", 0);
    expect_ok(ALICE, "{'op': 'set', 'body': 'old', 'data': 'kept'}");
    cr_assert_eq(resume_in(capped_scene(1), 1), 0);
    cr_assert_str_eq(key_of("'old'", "data"), "'kept'");
    cr_assert_str_eq(key_of("'new'", "id"), "3");
}

Test(recovery, only_the_part_that_has_nothing_to_apply_to_is_left_out)
{
    open_world(stray_scene(0));
    advance(1);
    expect_ok(ALICE, "{'op': 'batch', 'ops': [{'op': 'impulse', 'body': 'stray', 'impulse': [1,0,0]},"
                     "{'op': 'spawn', 'bodies': [{'name': 'weight', " BALL ", 'position': [2,0,0]}],"
                     "'joints': [{'type': 'ball', 'a': 'weight', 'b': 'stray'}, {'type': 'ball', 'a': 'weight'}]}]}");
    cr_assert_eq(resume_in("{'next_id': 2}", 1), 2);
    cr_assert_str_eq(key_of("'weight'", "id"), "2");
    cr_assert_eq(at(current_scene(), "joints")->count, 1);
}

Test(recovery, an_operation_on_a_new_piece_is_stored_with_a_checkpoint)
{
    open_world(vase_scene(0.7, 10));
    const char *messages[] = {"{'op': 'ping'}", "{'op': 'configure'}", "{'op': 'remove', 'body': 3}",
                              "{'op': 'remove', 'body': 4}"};
    const bool checkpoints[] = {true, false, true, false};
    for (size_t i = 0; i < count_of(messages); i++) {
        expect_ok(ADMIN, messages[i]);
        HistoryChanges changes = {0};
        cr_assert(history_take_changes(tested, 0, SAVE_JOURNAL, &changes));
        cr_assert_eq(changes.checkpoint != NULL, checkpoints[i], "%s", messages[i]);
        history_changes_free(&changes);
        advance(10);
    }
}

Test(recovery, the_core_shatters_on_demand_only_what_can_break)
{
    open_world(vase_scene(5, 0));
    carom_world *physics = history_simulation(tested)->physics;
    cr_assert_eq(carom_body_shatter(physics, 1, NULL), CAROM_ERROR_INVALID);
    cr_assert_eq(carom_body_shatter(physics, 9, NULL), CAROM_ERROR_NOT_FOUND);
    carom_world_set_max_bodies(physics, 2);
    cr_assert_eq(carom_body_shatter(physics, 2, NULL), CAROM_ERROR_LIMIT);
    carom_world_set_max_bodies(physics, 0);
    cr_assert_eq(carom_body_shatter(physics, 2, NULL), CAROM_OK);
    double mass = 0;
    carom_body_state piece;
    for (carom_id id = 3; carom_body_get(physics, id, &piece) == CAROM_OK; id++)
        mass += piece.mass;
    cr_assert_float_eq(mass, 100, 1e-3);
}
