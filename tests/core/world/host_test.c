#include <pthread.h>

#include "core/scene.h"

RIGID_SUITE(host);

enum { ROW = 12 };

// Enough for every phase to share out its loops.
static void build_heap(void)
{
    start();
    spawn_floor();
    carom_shape *shapes[] = {cube(0.9), ball(0.45), capsule(0.2, 0.4)};
    for (int x = 0; x < ROW; x++)
        for (int y = 0; y < 4; y++)
            for (int z = 0; z < ROW; z++)
                spawn(shapes[(x + y + z) % 3], AT(0.9 * x + 0.1 * y, 0.45 + 0.9 * y, 0.9 * z));
    carom_soft_def rope = carom_soft_defaults(CAROM_SOFT_ROPE);
    rope.from = XYZ(0, 4, 0);
    rope.to = XYZ(3, 4, 3);
    cr_assert(carom_soft_create(world, &rope, NULL, NULL));
}

// ---- The allocator

static const uint64_t MARK = 0x6361726f6d;

typedef struct {
    size_t live, made, bytes;
    bool exhausted;
    size_t refused; // this block, counted from 1, if any
} Pool;

// A block starts one alignment into malloc's, so it would be an error to give either to the other's free.
static void *acquire(void *context, size_t size, size_t alignment)
{
    Pool *pool = context;
    if (pool->exhausted || pool->made + 1 == pool->refused)
        return NULL;
    cr_assert(alignment >= 3 * sizeof MARK && (alignment & (alignment - 1)) == 0 && size % alignment == 0);
    uint64_t *block = (uint64_t *)((char *)aligned_alloc(alignment, size + alignment) + alignment);
    block[-1] = MARK;
    block[-2] = alignment;
    block[-3] = size;
    pool->bytes += size;
    pool->live++;
    pool->made++;
    return block;
}

static void release(void *context, void *block)
{
    const uint64_t *words = block;
    cr_assert(words[-1] == MARK);
    ((Pool *)context)->live--;
    ((Pool *)context)->bytes -= words[-3];
    free((char *)block - words[-2]);
}

static Pool pool;

Test(host, all_memory_comes_from_the_allocator_and_goes_back)
{
    cr_assert_eq(carom_set_allocator(&(carom_allocator){acquire, release, &pool}, NULL), CAROM_OK);
    build_heap();
    hull_of((Dvec3[]){{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, 4);
    run(0.1);
    carom_snapshot_destroy(carom_snapshot_create(world));
    cr_assert_gt(pool.live, 20);
    end_scene();
    world = NULL;
    cr_assert_eq(pool.live, 0);
}

Test(host, the_scratch_of_a_soft_body_goes_with_it)
{
    carom_set_allocator(&(carom_allocator){acquire, release, &pool}, NULL);
    start();
    carom_soft_def cloth = carom_soft_defaults(CAROM_SOFT_CLOTH);
    cloth.u = XYZ(1, 0, 0);
    cloth.v = XYZ(0, 0, 1);
    cloth.resolution[0] = cloth.resolution[1] = 60;
    carom_id id = carom_soft_create(world, &cloth, NULL, NULL);
    size_t unstepped = pool.bytes;
    step();
    cr_assert_gt(pool.bytes, unstepped);
    carom_world_remove(world, id);
    step();
    cr_assert_lt(pool.bytes, unstepped / 2);
}

Test(host, the_scratch_of_a_search_among_many_triangles_is_not_kept)
{
    enum { SIDE = 257 };
    static const double heights[SIDE * SIDE];
    carom_set_allocator(&(carom_allocator){acquire, release, &pool}, NULL);
    start();
    spawn(shape_from((carom_shape_def){CAROM_SHAPE_HEIGHTFIELD, .size = {10, 0, 10}, .heights = heights,
                                       .columns = SIDE, .rows = SIDE}),
          STATIC);
    spawn(cylinder(4, 1), AT(0, 0.5, 0));
    size_t unstepped = pool.bytes;
    step();
    cr_assert_gt(carom_world_stats(world).triangle_tests, SIDE * SIDE);
    cr_assert_lt(pool.bytes, unstepped + (1 << 20));
}

Test(host, an_allocator_that_runs_out_is_an_error)
{
    carom_set_allocator(&(carom_allocator){acquire, release, &pool}, NULL);
    start();
    carom_id id = spawn(ball(1), STATIC);
    pool.exhausted = true;
    carom_error error;
    size_t count;
    cr_assert_eq(carom_world_set_user_data(world, id, &pool, &error), CAROM_ERROR_MEMORY);
    cr_assert_eq(carom_world_raycast_all(world, XYZ(0, 5, 0), XYZ(0, -1, 0), 9, NULL, NULL, 0, &count, &error),
                 CAROM_ERROR_MEMORY);
    cr_assert(error.code == CAROM_ERROR_MEMORY && count == 0);
    carom_jobs *jobs;
    cr_assert_null(carom_jobs_create(2, &error));
    cr_assert_eq(carom_jobs_create_on(&(carom_task_system){.workers = 2}, &jobs, &error), CAROM_ERROR_INVALID);
}

// Compounds that lie on each other, a stack that lands hard, a hinge, a shot and a rope.
static void build_small_medley(void)
{
    start();
    spawn_floor();
    const carom_cell cells[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    carom_shape *corner = shape_from(
        (carom_shape_def){CAROM_SHAPE_VOXELS, .cell = 0.3, .filled = cells, .filled_count = count_of(cells)});
    for (int i = 0; i < 3; i++) {
        spawn(corner, AT(0.05 * i, 0.62 * i, 0));
        spawn(cube(0.5), AT(3, 0.3 + 0.5 * i, 0), .velocity = {0, -8, 0});
    }
    join(CAROM_JOINT_HINGE, XYZ(6, 1, 0), XYZ(0, 0, 1), .a = spawn(cube(0.5), AT(7, 1, 0)));
    spawn(ball(0.05), AT(3, 0.7, 4), .velocity = {0, 0, -100}, .restitution = 0.5);
    carom_soft_def rope = carom_soft_defaults(CAROM_SOFT_ROPE);
    rope.from = XYZ(2, 1.6, 0);
    rope.to = XYZ(4, 1.6, 0);
    cr_assert(carom_soft_create(world, &rope, NULL, NULL));
}

Test(host, a_world_is_whole_again_when_restored_after_any_block_of_a_step_was_refused)
{
    enum { TICKS = 12 };
    carom_set_allocator(&(carom_allocator){acquire, release, &pool}, NULL);
    build_small_medley();
    size_t unstepped = pool.made;
    for (int tick = 0; tick < TICKS; tick++)
        step();
    size_t blocks = pool.made - unstepped;
    uint64_t wanted = carom_world_hash(world);
    cr_assert_gt(blocks, 50);
    for (size_t block = 1; block <= blocks; block++) {
        build_small_medley();
        carom_snapshot *snapshot = carom_snapshot_create(world);
        pool.refused = pool.made + block;
        carom_status status = CAROM_OK;
        for (int tick = 0; tick < TICKS && status == CAROM_OK; tick++)
            status = carom_world_step(world, NULL);
        cr_assert_eq(status, CAROM_ERROR_MEMORY, "block %zu", block);
        pool.refused = 0;
        cr_assert_eq(carom_world_restore(world, snapshot), CAROM_OK);
        carom_snapshot_destroy(snapshot);
        for (int tick = 0; tick < TICKS; tick++)
            step();
        cr_assert_eq(carom_world_hash(world), wanted, "block %zu", block);
    }
}

Test(host, the_allocator_cannot_change_once_there_is_memory_to_free)
{
    carom_error error;
    cr_assert_eq(carom_set_allocator(&(carom_allocator){.acquire = acquire}, &error), CAROM_ERROR_INVALID);
    cr_assert_str_eq(error.path, "release");
    start();
    cr_assert_eq(carom_set_allocator(&(carom_allocator){acquire, release, &pool}, &error), CAROM_ERROR_INVALID);
    spawn(ball(1), STATIC);
    cr_assert_eq(pool.made, 0);
}

// ---- The task system

enum { WORKERS = 3 };

typedef struct {
    carom_task task;
    void *argument;
    uint32_t index;
    pthread_t thread;
} Task;

static void *run_task(void *context)
{
    const Task *task = context;
    task->task(task->argument, task->index);
    return NULL;
}

static void run_on_new_threads(void *loops, carom_task task, void *argument, uint32_t count)
{
    Task tasks[WORKERS];
    cr_assert_leq(count, WORKERS);
    for (uint32_t i = 0; i < count; i++) {
        tasks[i] = (Task){task, argument, .index = i};
        pthread_create(&tasks[i].thread, NULL, run_task, &tasks[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        pthread_join(tasks[i].thread, NULL);
    ++*(size_t *)loops;
}

static void run_backwards(void *loops, carom_task task, void *argument, uint32_t count)
{
    while (count--)
        task(argument, count);
    ++*(size_t *)loops;
}

static uint64_t hash_after_steps(carom_jobs *jobs)
{
    build_heap();
    for (int tick = 0; tick < 5; tick++)
        cr_assert_eq(carom_world_step(world, jobs), CAROM_OK);
    carom_jobs_destroy(jobs);
    return carom_world_hash(world);
}

Test(host, any_task_system_gives_the_same_bits)
{
    uint64_t alone = hash_after_steps(NULL);
    for (int threaded = 0; threaded < 2; threaded++) {
        size_t loops = 0;
        carom_jobs *jobs;
        carom_task_system system = {threaded ? run_on_new_threads : run_backwards, &loops, WORKERS};
        cr_assert_eq(carom_jobs_create_on(&system, &jobs, NULL), CAROM_OK);
        cr_assert_eq(hash_after_steps(jobs), alone);
        cr_assert_gt(loops, 5);
    }
}

// ---- User data

static char labels[100];

static void *data_of(carom_id id)
{
    void *data;
    cr_assert_eq(carom_world_user_data(world, id, &data, NULL), CAROM_OK, "id %u", id);
    return data;
}

static void assert_unknown(carom_id id)
{
    void *data = labels;
    cr_assert_eq(carom_world_user_data(world, id, &data, NULL), CAROM_ERROR_NOT_FOUND);
    cr_assert_null(data);
    cr_assert_eq(carom_world_set_user_data(world, id, labels, NULL), CAROM_ERROR_NOT_FOUND);
}

Test(host, user_data_stays_with_its_thing_through_removals_and_rollbacks)
{
    start();
    carom_shape *shape = ball(0.1);
    for (carom_id id = 1; id < count_of(labels); id++)
        spawn(shape, AT(id, 0, 0));
    uint64_t hash = carom_world_hash(world);
    for (carom_id id = count_of(labels); id--;)
        cr_assert_eq(carom_world_set_user_data(world, id, &labels[id], NULL), CAROM_OK);
    cr_assert_eq(carom_world_hash(world), hash);

    carom_snapshot *before = carom_snapshot_create(world);
    for (carom_id id = 1; id < 90; id++)
        carom_world_remove(world, id);
    assert_unknown(5);
    cr_assert(data_of(95) == &labels[95] && data_of(0) == labels);
    cr_assert_null(data_of(spawn(shape, .id = 89)), "a new thing under an old id");
    carom_world_set_user_data(world, spawn(shape, AT(0, 5, 0)), labels, NULL);

    carom_world_restore(world, before);
    for (carom_id id = 0; id < count_of(labels); id++)
        cr_assert_eq(data_of(id), &labels[id]);
    carom_id later = spawn(shape, AT(0, 5, 0));
    cr_assert_null(data_of(later));

    carom_world_set_user_data(world, later, labels, NULL);
    size_t size;
    const void *image = carom_snapshot_image(before, &size);
    cr_assert_eq(carom_world_restore_image(world, image, size, NULL), CAROM_OK);
    cr_assert_eq(data_of(7), &labels[7]);
    cr_assert_null(data_of(spawn(shape, AT(0, 5, 0))));
    carom_snapshot_destroy(before);
}

Test(host, user_data_can_be_read_with_the_event_of_its_removal_and_no_longer)
{
    start(.bounds = {{-1, -1, -1}, {1, 1, 1}});
    carom_id body = spawn(ball(0.1), AT(0, 0, 0)), other = spawn(ball(0.1), AT(0.5, 0, 0));
    carom_id joint = tie(XYZ(0, 0, 0), XYZ(0.5, 0, 0), .a = body, .b = other);
    carom_world_set_user_data(world, body, &labels[1], NULL);
    carom_world_set_user_data(world, joint, &labels[2], NULL);
    during (2)
        if (count_events(CAROM_EVENT_REMOVED))
            break;
    cr_assert_eq(count_events(CAROM_EVENT_REMOVED), 3);
    cr_assert(data_of(body) == &labels[1] && data_of(joint) == &labels[2] && data_of(other) == NULL);
    step();
    assert_unknown(body);
    assert_unknown(other);
}
