// Counts every call to the heap in the process, the C library's own included, while a world steps or is edited.
#include <stdatomic.h>

#include "carom/carom.h"
#include "simulation/fixture.h"

enum { TICKS = 60 };

static atomic_size_t allocations, allocated_bytes;

static void count_block(size_t size)
{
    allocations++;
    allocated_bytes += size;
}

#if defined(__has_feature) && !defined(__SANITIZE_ADDRESS__)
#if __has_feature(address_sanitizer)
#define __SANITIZE_ADDRESS__ 1 // NOLINT(bugprone-reserved-identifier): GCC's name for it
#endif
#endif

// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name): not our names
#ifdef __SANITIZE_ADDRESS__
void __sanitizer_malloc_hook(const volatile void *block, size_t size)
{
    (void)block;
    count_block(size);
}
#else
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

void *malloc(size_t size)
{
    count_block(size);
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    count_block(count * size);
    return __libc_calloc(count, size);
}

void *realloc(void *block, size_t size)
{
    count_block(size);
    return __libc_realloc(block, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    count_block(size);
    return __libc_memalign(alignment, size);
}
#endif
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)

static carom_snapshot *load_everything(void)
{
    carom_error error;
    Simulation *scene = simulation_load_file(TESTS_FOLDER "/scenes/everything.json",
                                             &(SimulationOptions){WIDEST_LIMITS, .single_use = true}, &error);
    cr_assert_not_null(scene, "%s: %s", error.path, error.message);
    carom_snapshot *start = carom_snapshot_create(simulation_physics(scene));
    simulation_destroy(scene);
    return start;
}

static size_t allocations_of_run(carom_world *world, const carom_snapshot *start)
{
    cr_assert_eq(carom_world_restore(world, start), CAROM_OK);
    carom_world_report_contacts(world, true);
    size_t before = allocations;
    for (int tick = 0; tick < TICKS; tick++)
        carom_world_step(world, NULL);
    return allocations - before;
}

// A world is warm once it has held as much as it is about to, as it has after the same ticks.
Test(allocation, a_warm_step_allocates_nothing)
{
    carom_snapshot *start = load_everything();
    carom_world_def settings = carom_world_defaults();
    carom_world *world = carom_world_create(&settings, NULL);

    cr_assert_gt(allocations_of_run(world, start), 0, "a cold world must grow, or the count is not seeing the heap");
    size_t warm = allocations_of_run(world, start);
    cr_assert_eq(warm, 0, "%zu allocations in %d warm steps", warm, TICKS);

    carom_world_destroy(world);
    carom_snapshot_destroy(start);
}

static size_t bytes_taken_by(const char *message)
{
    size_t before = allocated_bytes;
    expect_ok(ALICE, message);
    return allocated_bytes - before;
}

Test(allocation, common_edits_do_not_copy_the_world, .fini = close_world)
{
    open_world("{'bodies': [{" BALL ", 'repeat': {'count': [50,1,50], 'step': [2,0,2]}}]}");
    const char *batch = "{'op': 'batch', 'ops': [{'op': 'set', 'body': 1, 'force': [1,0,0]}, %s]}";
    const char *spawn = "{'op': 'spawn', 'bodies': [{'name': 'a', " BALL "}, {'name': 'b', " BALL "}],"
                        "'joints': [{'type': 'ball', 'a': 'a', 'b': 'b'}]}";
    size_t with_copy = bytes_taken_by(json(batch, "{'op': 'remove', 'body': 2}"));
    cr_expect_lt(bytes_taken_by(json(batch, "{'op': 'impulse', 'body': 3, 'impulse': [9,0,0]}")), with_copy / 10);
    cr_expect_lt(bytes_taken_by(spawn), with_copy / 10);
}
