// Counts every call to the heap in the process, the C library's own included, while a world of every kind steps.
#include <criterion/criterion.h>
#include <stdatomic.h>

#include "carom/carom.h"
#include "protocol/simulation/simulation.h"

enum { TICKS = 60 };

static atomic_size_t allocations;

#if defined(__has_feature) && !defined(__SANITIZE_ADDRESS__)
#if __has_feature(address_sanitizer)
#define __SANITIZE_ADDRESS__ 1 // NOLINT(bugprone-reserved-identifier): GCC's name for it
#endif
#endif

// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name): not our names
#ifdef __SANITIZE_ADDRESS__
void __sanitizer_malloc_hook(const volatile void *block, size_t size)
{
    (void)block, (void)size;
    allocations++;
}
#else
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

void *malloc(size_t size)
{
    allocations++;
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    allocations++;
    return __libc_calloc(count, size);
}

void *realloc(void *block, size_t size)
{
    allocations++;
    return __libc_realloc(block, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    allocations++;
    return __libc_memalign(alignment, size);
}
#endif
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)

static carom_snapshot *load_everything(void)
{
    problem why;
    simulation *scene = simulation_load_file(TESTS_FOLDER "/scenes/everything.json",
                                             &(simulation_options){WIDEST_LIMITS, .single_use = true}, &why);
    cr_assert_not_null(scene, "%s: %s", why.path, why.message);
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
