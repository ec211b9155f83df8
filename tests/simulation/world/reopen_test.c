// Whatever a world accepts can be saved, stored and opened again. The scenes and operations take their numbers from
// the ends of their ranges.
#include "base/random.h"
#include "simulation/fixture.h"
#include "simulation/history/changes.h"
#include "simulation/history/checkpoint.h"
#include "simulation/history/resume.h"
#include "simulation/state/capacity.h"
TestSuite(reopen, .fini = close_world);

enum { MEMORY = 64 << 20, BODIES = 3, OPERATIONS = 8, TICKS_PER_OPERATION = 2 };

static uint64_t seed;

// One of the choices, which are parted by bars.
static const char *pick(const char *choices)
{
    size_t count = 1;
    for (const char *bar = choices; (bar = strchr(bar, '|')); bar++)
        count++;
    for (size_t skip = random_bits(&seed) % count; skip > 0; skip--)
        choices = strchr(choices, '|') + 1;
    return json("%.*s", (int)strcspn(choices, "|"), choices);
}

static const struct {
    char letter;
    const char *choices;
} GRAMMAR[] = {
    {'L', "0.0001|0.0001|0.3|1|1|1000|1e6"},
    {'X', "0|0|0|1|-2|0.0001|9e4|-9e6|1e7"},
    {'x', "0|0|0.5|1|-1|0.0001"},
    {'P', "[$x,$x,$x]|[$x,$x,$x]|[$X,$X,$X]"},
    {'v', "0|0|1|-30|1e4|-1e6"},
    {'V', "[$v,$v,$v]"},
    {'F', "1e-9|1|100|1e6|1e15"},
    {'Q', "[0,0,0,1]|[1,2,3,4]|[1e9,0,1e-5,0]|[2e-6,0,0,0]"},
    {'R',
     "'type': 'sphere', 'radius': $L|'type': 'box', 'size': [$L,$L,$L]|'type': 'capsule', 'radius': $L, 'length': $L|"
     "'type': 'cylinder', 'radius': $L, 'height': $L"},
    {'S', "$R|$R|$R|$R|'type': 'hull', 'points': [[0,0,0], [$L,0,0], [0,$L,0], [0,0,$L]]|"
          "'type': 'compound', 'parts': [{'shape': {$R}, 'position': [$L,0,0], 'rotation': $Q}, {'shape': {$R}}]|"
          "'type': 'mesh', 'mesh': 'm', 'collider': 'hull', 'scale': $L"},
    {'K',
     "'friction': 1000|'restitution': 1|'mass': $F|'density': 1e12|'density': 1e-6|'force': [$F,0,0]|'torque': "
     "[0,$F,1]|"
     "'gravity_scale': -1e4|'stiffness': $F|'linear_damping': 1e6|'rolling_resistance': 100|'lock': ['x', 'ry']|"
     "'break_impulse': 1e-9, 'pieces': 3|'motion': 'kinematic'|'motion': 'static'|'motion': 'walker', 'walk': [1000,0]|"
     "'motion': 'kinematic', 'path': {'loop': true, 'keys': [{'time': 0}, {'time': $L, 'position': $P, 'rotation': "
     "$Q}]}|"
     "'motion': 'kinematic', 'path': {'keys': [{'time': 0, 'position': $P}]}, 'repeat': {'count': [2,1,1], 'step': "
     "[$L,0,0]}|"
     "'transient': true|'sensor': true|'data': [1]"},
    {'M', "'velocity': $V|'angular_velocity': $V|'rotation': $Q|'color': '#102030'"},
    // The voxels touch nothing: a body a million times their size takes minutes to sweep against them.
    {'G', "{$S}|{$S}|{$S}|{$S}|{$S}|{'type': 'voxels', 'cell': $L, 'filled': [[0,0,0], [1,1,0]]}, 'mask': 0"},
    {'B', "'shape': $G, 'position': $P, $M, $K"},
    {'N', "'b0'|'b1'|'b2'"},
    {'T', "'type': 'fixed'|'type': 'ball', 'cone': 0, 'twist': [0,0]|'type': 'hinge', 'motor': {'speed': $v, "
          "'max_force': $F}|"
          "'type': 'slider', 'axis': [$x,1,0]|'type': 'slider', 'limits': [-1e6,$x]|'type': 'distance', 'anchor_b': $P|"
          "'type': 'distance', 'anchor_b': $P, 'stiffness': $F, 'length': $L"},
    {'J', "$T, 'a': $N|$T, 'a': $N, 'anchor': $P|$T, 'a': $N, 'b': $N, 'anchor': $P"},
    {'I', "0|{'point': 1, 'body': $N}|{'point': 0, 'body': $N, 'anchor': $P}"},
    {'W', "'type': 'rope', 'from': $P, 'to': [3,$X,1], 'segments': 3, 'mass': $L, 'pins': [$I]|"
          "'type': 'cloth', 'origin': $P, 'u': [$L,0,0], 'v': [0,0,$L], 'resolution': [3,2], 'pins': [$I]|"
          "'type': 'hair', 'body': $N, 'strands': 2, 'segments': 2, 'length': $L|"
          "'type': 'springs', 'points': [$P, $P], 'springs': [[0,1,$F,$F]], 'velocity': [1e4,0,0], 'pins': [$I]"},
    {'O', "'op': 'spawn', 'bodies': [{$B}]|'op': 'spawn', 'joints': [{$J}]|'op': 'spawn', 'joints': [{$J}, {$J}]|"
          "'op': 'spawn', 'joints': [{$J}]|'op': 'spawn', 'soft': [{$W}]|'op': 'set', 'body': $N, $M|"
          "'op': 'set', 'body': $N, 'position': $P|'op': 'impulse', 'body': $N, 'impulse': [$F,0,0], 'point': $P|"
          "'op': 'batch', 'ops': [{'op': 'grab', 'body': $N, 'point': $P}, {'op': 'drag', 'target': $P}]|"
          "'op': 'configure', 'gravity': $V, 'wind': [1000,0,0]|'op': 'remove', 'body': $N"},
    {'C',
     "'tick': 0|'tick': 999999999999995|'next_id': 2147483645|'next_id': 4294967287|'max_spawned': 2|'sleep': false"},
    {'D', "'rate': 60|'rate': 1|'rate': 10000|'substeps': 1|'integrator': 'rk4'"},
};

// Replaces each $ and its letter by one of that letter's choices.
static const char *expand(const char *text)
{
    const char *mark = strchr(text, '$');
    for (size_t i = 0; mark && i < count_of(GRAMMAR); i++)
        if (GRAMMAR[i].letter == mark[1]) {
            const char *choice = expand(pick(GRAMMAR[i].choices));
            return json("%.*s%s%s", (int)(mark - text), text, choice, expand(mark + 2));
        }
    return text;
}

static bool fetch(void *context, uint64_t position, EncodedValue *bytes, carom_error *error)
{
    (void)position, (void)error;
    const Buffer *checkpoint = context;
    *bytes = (EncodedValue){checkpoint->items, checkpoint->count};
    return true;
}

// Stores the world as a clean stop would, and resumes it. `story` is what led here, for the failure's message.
static void expect_resumes_exactly(const char *story)
{
    const Simulation *simulation = history_simulation(tested);
    Snapshot *snapshot = snapshot_take(simulation);
    StoredHistory stored = {.origin = {simulation->origin.source.items, simulation->origin.source.count},
                            .fetch_checkpoint = fetch};
    Buffer checkpoint = checkpoint_encode(snapshot, &stored.meshes);
    mesh_list_include_all(&stored.meshes, &simulation->origin.meshes);
    stored.context = &checkpoint;
    array_push(&stored.checkpoints, (CheckpointIndex){0, snapshot->tick});
    ResumeReport report = {0};
    carom_error error = {0};
    History *resumed = history_resume(&stored, &(SimulationOptions){.limits = WIDEST_LIMITS}, MEMORY, &report, &error);
    cr_expect_not_null(resumed, "it does not open: %s: %s\n%s", error.path, error.message, story);
    cr_expect_eq(report.loss.code, CAROM_OK, "it loses its history: %s\n%s", report.loss.message, story);
    if (resumed && !report.loss.code) {
        const Simulation *twin = history_simulation(resumed);
        cr_expect_eq(carom_world_hash(twin->physics), current_hash(), "%s", story);
        for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
            cr_expect_eq(resource_usage(twin, resource), resource_usage(simulation, resource), "resource %d\n%s",
                         resource, story);
    }
    history_destroy(resumed);
    array_free(&report.lost_history);
    array_free(&stored.checkpoints);
    mesh_list_free(&stored.meshes);
    array_free(&checkpoint);
    snapshot_release(snapshot);
}

static void expect_reopens(const char *story)
{
    history_leave(tested, ADMIN.client, &happened);
    expect_resumes_exactly(story);
    carom_error error = {0};
    Simulation *loaded = load_scene(text_at(current_scene(), ""), WIDEST_LIMITS, &error);
    cr_expect_not_null(loaded, "its saved scene does not load: %s: %s\n%s", error.path, error.message, story);
    const size_t *counts = history_simulation(tested)->entities.counts;
    cr_expect(!loaded || memcmp(loaded->entities.counts, counts, sizeof loaded->entities.counts) == 0, "%s", story);
    simulation_destroy(loaded);
}

// Returns how many of its operations were accepted.
static int live_through_story(void)
{
    const char *story =
        expand("{$C, $D, 'budget': 1000, 'bounds': [[-1e7,-1e7,-1e7], [1e7,1e7,1e7]], 'meshes': {'m': " TETRAHEDRON(
            1) "}, 'bodies': [" FLOOR "]}");
    open_world(story);
    int accepted = 0;
    for (int i = 0; i < BODIES + OPERATIONS; i++) {
        const char *message = expand(i < BODIES ? json("{'op': 'spawn', 'bodies': [{'name': 'b%d', $B}]}", i) : "{$O}");
        if (strcmp(text_at(send_as(ADMIN, message), "type"), "'ok'") != 0)
            continue;
        accepted++;
        story = json("%s\n%s", story, message);
        advance(i < BODIES ? 0 : TICKS_PER_OPERATION);
    }
    expect_reopens(story);
    return accepted;
}

Test(reopen, extreme_scenes_and_operations_survive_saving_storing_and_resuming)
{
    int stories = getenv("CAROM_LONG") ? 3000 : 150, accepted = 0;
    for (int story = 1; story <= stories; story++) {
        seed = (uint64_t)story;
        accepted += live_through_story();
        close_world();
    }
    cr_assert_gt(accepted, stories * OPERATIONS / 2);
}

Test(reopen, a_world_that_has_run_out_of_ids_refuses_spawns_and_still_opens)
{
    open_world("{'next_id': 4294967293}");
    const char *spawn = "{'op': 'spawn', 'bodies': [{" BALL "}]}";
    expect_ok(ADMIN, spawn);
    cr_assert_eq(number_at(expect_ok(ADMIN, spawn), "ids.0"), 4294967294.0);
    expect_error(ADMIN, spawn, "limit", "bodies[0].id");
    expect_ok(ADMIN, "{'op': 'set', 'body': 4294967294, 'data': 1}");
    expect_reopens("");
}

Test(reopen, a_clock_that_runs_past_the_latest_start_is_stored_exactly_and_can_be_rewound)
{
    open_world("{'tick': 1e15, 'bodies': [{" BALL "}]}");
    advance(5);
    expect_ok(ADMIN, "{'op': 'rewind', 'tick': 1000000000000003}");
    expect_reopens("");
}

Test(reopen, a_joint_may_be_anchored_9000_km_away)
{
    open_world("{'bodies': [{'name': 'a', " BALL ", 'rotation': [0,0,1,2]}], 'joints': [{'type': 'ball', 'a': 'a', "
               "'anchor': [9e6,9e6,0]}, {'type': 'distance', 'a': 'a', 'anchor_b': [9e6,0,0]}]}");
    expect_reopens("");
}

// Its mass is 4 µg, and the slider's lever is 10,000 radii long, which overflows the solver's floats.
Test(reopen, a_tiny_sphere_on_a_spring_and_a_slider_does_not_freeze)
{
    open_world(
        "{'bodies': [{'name': 's', 'shape': {'type': 'sphere', 'radius': 0.0001}, 'position': [0,1,0]}], 'joints': ["
        "{'type': 'slider', 'a': 's', 'anchor': [0,0,0]},"
        "{'type': 'distance', 'a': 's', 'anchor_b': [0.5,2,0], 'stiffness': 100, 'length': 0.5}]}");
    advance(20);
    cr_assert_neq(number_at(current_scene(), "bodies.0.position.1"), 1);
    expect_reopens("");
}
