// What carom.wasm exports: two copies of the part of a world that a page predicts. web-client/src/prediction uses it.
#include "base/hash.h"
#include "carom/input.h"
#include "carom/snapshot.h"
#include "carom/world.h"
#include "simulation/scene/fragment.h"
#include "simulation/scene/reading.h"

#ifdef __wasm__
#define EXPORT(name) __attribute__((export_name(name)))
#else
#define EXPORT(name)
#endif

// The confirmed world is at a tick that the server has reached, and takes all edits. The other runs ahead of it.
enum { CONFIRMED, AHEAD, WORLD_COUNT };

// A page holds one thing at a time.
enum { HOLDER = 1 };

// A body's row in the exchange buffer, as in a frame with velocities. Its id is 0 if the world has lost it.
typedef struct {
    double id;
    carom_pose pose;
    carom_vector velocity, angular_velocity;
} BodyRow;

static carom_world *worlds[WORLD_COUNT];
static Library library;
static Buffer exchange;
static carom_error error;

static const Schema fragment_schema = {"fragment", sizeof(Fragment), .keys = KEYS(FRAGMENT_KEYS(0))};

// Digests only tell shapes apart here, and all that they are taken of is from the server.
static unsigned char *wide_hash(const unsigned char *bytes, size_t size, unsigned char *hash)
{
    for (uint64_t word = 0; word < SHA256_SIZE / sizeof word; word++)
        memcpy(hash + word * sizeof word, &(uint64_t){hash_of(word, bytes, size)}, sizeof word);
    return hash;
}

// Arguments and results that are not numbers pass through this.
EXPORT("reserve") void *engine_reserve(size_t size)
{
    array_resize(&exchange, size);
    return exchange.items;
}

EXPORT("message") const char *engine_message(void)
{
    return error.message;
}

// Empties both worlds. Shapes that were slow to make are kept.
EXPORT("start")
bool engine_start(double tick, double rate, double time_offset, uint32_t substeps, double bounce_threshold, bool sleep,
                  double gravity_x, double gravity_y, double gravity_z)
{
    digest_set_sha256(wide_hash);
    carom_world_def def = carom_world_defaults();
    def.tick = (uint64_t)tick;
    def.rate = rate;
    def.clock.offset = time_offset;
    def.substeps = substeps;
    def.bounce_threshold = bounce_threshold;
    def.sleep = sleep;
    def.gravity = (carom_vector){gravity_x, gravity_y, gravity_z};
    def.bounds[0] = (carom_vector){-POSITION_LIMIT, -POSITION_LIMIT, -POSITION_LIMIT};
    def.bounds[1] = (carom_vector){POSITION_LIMIT, POSITION_LIMIT, POSITION_LIMIT};
    for (int i = 0; i < WORLD_COUNT; i++) {
        carom_world_destroy(worlds[i]);
        worlds[i] = carom_world_create(&def, &error);
    }
    return worlds[CONFIRMED] && worlds[AHEAD];
}

// The page names a mesh anew whenever its content changes.
static void keep_meshes(MeshSet given)
{
    MeshList meshes = {0};
    mesh_list_include_all(&meshes, &library.meshes);
    for (size_t i = 0; i < given.count; i++)
        mesh_list_include(&meshes, &given.items[i]);
    library_set_meshes(&library, meshes);
}

static bool add_things(const Fragment *fragment)
{
    bool added = true;
    for (size_t i = 0; added && i < fragment->body_count; i++) {
        carom_body_def def = fragment->bodies[i].def;
        def.id = fragment->bodies[i].label.id;
        added = carom_body_create(worlds[CONFIRMED], &def, &error);
    }
    for (size_t i = 0; added && i < fragment->joint_count; i++) {
        const JointItem *joint = &fragment->joints[i];
        carom_joint_def def = joint->def;
        def.id = joint->label.id;
        def.a = (carom_id)joint->a.id;
        def.b = (carom_id)joint->b.id;
        added = carom_joint_create(worlds[CONFIRMED], &def, &error);
    }
    return added;
}

// The exchange buffer has a scene fragment as JSON, with ids, and its joints with their frames.
EXPORT("add") bool engine_add(void)
{
    Arena memory = {0};
    Fragment fragment;
    SceneReading reading = {&memory, &library, WIDEST_LIMITS, .in_operation = true, .trusted = true};
    Value *root = value_parse(&memory, exchange.items, exchange.count, ENCODING_JSON, &error);
    bool read = root && scene_read(&reading, &fragment_schema, root, &fragment, &error);
    if (read && fragment.meshes.count)
        keep_meshes(fragment.meshes);
    bool added = read && add_things(&fragment);
    mesh_list_free(&reading.meshes);
    arena_free(&memory);
    return added;
}

EXPORT("remove") void engine_remove(carom_id id)
{
    carom_world_remove(worlds[CONFIRMED], id);
}

// Fills in the rows of the exchange buffer, whose ids are given.
EXPORT("read") void engine_read(int world)
{
    BodyRow *rows = (BodyRow *)exchange.items;
    for (BodyRow *row = rows; row < rows + exchange.count / sizeof *row; row++) {
        carom_body_state state;
        if (carom_body_get(worlds[world], (carom_id)row->id, &state) == CAROM_OK)
            *row = (BodyRow){row->id, state.pose, state.velocity, state.angular_velocity};
        else
            row->id = 0;
    }
}

// Gives a body of the confirmed world the parts of the buffer's row that CAROM_SET_ flags name. `walk` is its velocity.
EXPORT("correct") void engine_correct(uint32_t fields)
{
    const BodyRow *row = (const BodyRow *)exchange.items;
    carom_body_def values = {.pose = row->pose,
                             .velocity = row->velocity,
                             .angular_velocity = row->angular_velocity,
                             .walk = {row->velocity.x, row->velocity.z}};
    carom_body_set(worlds[CONFIRMED], (carom_id)row->id, fields, &values, NULL);
}

EXPORT("input")
void engine_input(int world, carom_id id, double move_x, double move_z, bool jump, double throttle, double steer,
                  double brake)
{
    carom_body_input(worlds[world], id, &(carom_input){{move_x, move_z}, jump, throttle, steer, brake}, NULL);
}

EXPORT("grab") void engine_grab(int world, carom_id id, double x, double y, double z)
{
    carom_world_grab(worlds[world], HOLDER, id, (carom_vector){x, y, z}, NULL);
}

EXPORT("drag") void engine_drag(int world, double x, double y, double z)
{
    carom_world_drag(worlds[world], HOLDER, (carom_vector){x, y, z}, NULL);
}

EXPORT("release") void engine_release(int world)
{
    carom_world_let_go(worlds[world], HOLDER);
}

EXPORT("step") void engine_step(int world)
{
    carom_world_step(worlds[world], NULL);
}

// Makes the world that runs ahead what the confirmed one is.
EXPORT("rollBack") void engine_roll_back(void)
{
    static carom_snapshot *snapshot;
    if (snapshot)
        carom_snapshot_retake(snapshot, worlds[CONFIRMED]);
    else
        snapshot = carom_snapshot_create(worlds[CONFIRMED]);
    carom_world_restore(worlds[AHEAD], snapshot);
}
