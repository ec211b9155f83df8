// An operation on one thing must not walk or copy the world. No clock can show that on a busy machine, so the test
// counts the pages of the entity table that an operation touches: they are protected, and each first touch faults.
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "simulation/fixture.h"
#include "simulation/state/state.h"

TestSuite(proportion, .fini = close_world);

enum {
    BODIES = 20000,
    MOST_PAGES = 40, // a few binary searches
};

static size_t page_size;
static volatile sig_atomic_t pages_touched;

static char *page_of(const void *address)
{
    return (char *)address - (uintptr_t)address % page_size;
}

static void count_touch(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    (void)context;
    pages_touched++;
    if (mprotect(page_of(info->si_addr), page_size, PROT_READ | PROT_WRITE) != 0)
        abort();
}

static void protect_entities(const Simulation *simulation, int protection)
{
    char *first = page_of(simulation->entities.all.items) + page_size;
    char *end = page_of(simulation->entities.all.items + BODIES);
    cr_assert(end - first > 10 * MOST_PAGES * (long)page_size || page_size > 4096);
    cr_assert_eq(mprotect(first, (size_t)(end - first), protection), 0);
}

// With no message, the sender leaves.
static void expect_few_pages(Actor sender, const char *message)
{
    Simulation *simulation = history_simulation(tested);
    Operation *operation = message ? read_operation(sender, message) : NULL;
    pages_touched = 0;
    protect_entities(simulation, PROT_NONE);
    if (operation)
        operation_apply(operation, simulation, &happened);
    else
        cr_assert(simulation_leave(simulation, sender.client, &happened));
    protect_entities(simulation, PROT_READ | PROT_WRITE);
    cr_assert(!operation || operation_error(operation)->code == CAROM_OK, "%s", message);
    operation_destroy(operation);
    cr_assert_leq(pages_touched, MOST_PAGES, "%s touched %d pages", message ? message : "leaving", (int)pages_touched);
    cr_assert(pages_touched > 0 || !message || !strstr(message, "b.5000"), "the probe sees a body in the middle");
}

Test(proportion, an_operation_on_one_thing_touches_little_of_a_large_world)
{
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = count_touch, .sa_flags = SA_SIGINFO}, NULL);
    open_world(json("{'max_spawned': %d}", BODIES));
    expect_ok(BOB, json("{'op': 'spawn', 'bodies': [{'name': 'b', " BALL
                        ", 'repeat': {'count': [%d,1,1], 'step': [2,0,0]}}]}",
                        BODIES));

    static const char *const messages[] = {
        "{'op': 'spawn', 'bodies': [{'transient': true, " BALL "}]}", // which evicts
        "{'op': 'spawn', 'bodies': [{'name': 'new', " BALL
        "}], 'joints': [{'type': 'ball', 'a': 'new', 'b': 'b.7000'}]}",
        "{'op': 'spawn', 'meshes': {'m': " TETRAHEDRON(1) "}, 'bodies': [{'shape': {'type': 'mesh', 'mesh': 'm'}}]}",
        "{'op': 'spawn', 'bodies': [{'shape': {'type': 'voxels', 'cell': 1, 'filled': [[0,0,0]]}}]}",
        "{'op': 'spawn', 'soft': [{'name': 'hair', 'type': 'hair', 'body': 'b.9000', 'strands': 2}]}",
        "{'op': 'set', 'body': 'b.5000', 'position': [0,9,0], 'data': 1}",
        "{'op': 'get', 'body': 'b.5000'}",
        "{'op': 'grab', 'body': 'b.7000'}",
        "{'op': 'remove', 'body': 'b.7000'}",
        "{'op': 'remove', 'soft': 'hair'}",
        NULL,
    };
    for (size_t i = 0; i < count_of(messages); i++)
        expect_few_pages(ALICE, messages[i]);
}
