// Random worlds and operations go through a real store, on a disk whose writes and flushes can be made to fail.
#define _DEFAULT_SOURCE // for mkdtemp
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>
#include <uv.h>

#include "base/random.h"
#include "protocol/base/file.h"
#include "server/base/log.h"
#include "server/storage/data_folder.h"
#include "server/storage/world_writer.h"
#include "simulation/fixture.h"
#include "simulation/history/random_scene.h"

enum { MEMORY = 64 << 20 };

// Counts down with each write or flush of a log. At 0 they fail, once or until the test mends the disk.
static atomic_int calls_left = -1;
static atomic_bool keeps_failing, only_flushes_fail;
static sqlite3_vfs faulty_vfs, *real_vfs;
static sqlite3_io_methods faulty_methods, real_methods;

static bool fails_now(void)
{
    if (calls_left == 0 && keeps_failing)
        return true;
    return calls_left >= 0 && calls_left-- == 0;
}

static int faulty_write(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset)
{
    return !only_flushes_fail && fails_now() ? SQLITE_IOERR_WRITE : real_methods.xWrite(file, bytes, size, offset);
}

static int faulty_sync(sqlite3_file *file, int flags)
{
    (void)file, (void)flags; // a crash here is a copy of the files, which needs no real flush
    return fails_now() ? SQLITE_IOERR_FSYNC : SQLITE_OK;
}

static int faulty_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *out_flags)
{
    (void)vfs;
    int status = real_vfs->xOpen(real_vfs, name, file, flags, out_flags);
    if (status == SQLITE_OK && flags & SQLITE_OPEN_WAL) {
        if (!faulty_methods.xWrite) {
            faulty_methods = real_methods = *file->pMethods;
            faulty_methods.xWrite = faulty_write;
            faulty_methods.xSync = faulty_sync;
        }
        file->pMethods = &faulty_methods;
    }
    return status;
}

static char root[] = "/tmp/carom-store-XXXXXX";
static DataFolder live, crashed;
static WorldWriter writer;
static uv_sem_t commits;

static void count_commit(void *context)
{
    uv_sem_post(context);
}

static Store *open_store(const DataFolder *folder)
{
    carom_error error = {0};
    Store *store = store_open(&(StoreOptions){folder->path, MEMORY, count_commit, .context = &commits}, &error);
    cr_assert_not_null(store, "%s", error.message);
    return store;
}

static void set_up(void)
{
    log_set_level(LOG_ERROR);
    real_vfs = sqlite3_vfs_find(NULL);
    faulty_vfs = *real_vfs;
    faulty_vfs.zName = "faulty";
    faulty_vfs.xOpen = faulty_open;
    sqlite3_vfs_register(&faulty_vfs, true);
    cr_assert(mkdtemp(root) && uv_sem_init(&commits, 0) == 0);
    live = data_folder_at(json("%s/live", root));
    crashed = data_folder_at(root);
    writer = (WorldWriter){open_store(&live), .name = "w"};
}

static void remove_folder(DataFolder *folder)
{
    for (int kind = 0; kind < STORE_FILE_COUNT; kind++)
        unlink(folder->files[kind]);
    rmdir(folder->path);
    data_folder_free(folder);
}

static void tear_down(void)
{
    calls_left = -1;
    store_close(writer.store);
    world_writer_free(&writer);
    remove_folder(&live);
    remove_folder(&crashed);
    close_world();
}

TestSuite(store, .init = set_up, .fini = tear_down);

static const char *describe(const History *history)
{
    Simulation *simulation = history_simulation(history);
    return json("%llx %d %s", (unsigned long long)carom_world_hash(simulation_physics(simulation)),
                simulation_get_status(simulation).paused, text_at(scene_of(simulation), ""));
}

// The world that a restart would find if the server were killed now. It must also have kept its past.
static const char *after_crash(void)
{
    int calls = atomic_exchange(&calls_left, -1);
    for (int kind = 0; kind < STORE_FILE_LOG_INDEX; kind++) {
        Buffer bytes = {0};
        FILE *copy = fopen(crashed.files[kind], "wb");
        cr_assert(copy && file_read(live.files[kind], &bytes, &(carom_error){0}));
        cr_assert(fwrite(bytes.items, 1, bytes.count, copy) == bytes.count && fclose(copy) == 0);
        array_free(&bytes);
    }
    carom_error error = {0};
    Store *store = open_store(&crashed);
    History *history = store_load(store, "w", &(SimulationOptions){.limits = WIDEST_LIMITS}, MEMORY, &error);
    cr_assert_not_null(history, "%s", error.message);
    cr_assert_eq(history_oldest_tick(history), history_oldest_tick(tested));
    const char *description = describe(history);
    history_destroy(history);
    store_close(store);
    calls_left = calls;
    return description;
}

// Its sender is client 0, which never leaves, so that a restart has nothing to take away. Returns NULL if the operation
// changed nothing.
static Receipt *submit(const char *message)
{
    Receipt *receipt = receipt_retain(world_writer_begin(&writer, tested));
    uint64_t change_count = history_change_count(tested);
    send_as((Actor){0, ROLE_ADMIN}, message);
    world_writer_save(&writer, tested, false);
    if (history_change_count(tested) != change_count)
        return receipt;
    receipt_release(receipt);
    return NULL;
}

// Returns whether it was stored.
static bool await(Receipt *receipt)
{
    while (receipt_is(receipt, RECEIPT_PENDING))
        uv_sem_wait(&commits);
    bool stored = !receipt_is(receipt, RECEIPT_REJECTED);
    receipt_release(receipt);
    world_writer_settle(&writer, tested, NULL, &happened);
    return stored;
}

// As a restart of the store, since a running one would wait a second before it tried again.
static void mend_disk(void)
{
    calls_left = -1;
    cr_assert(store_close(writer.store));
    writer.store = open_store(&live);
}

static const char *random_change(uint64_t *seed)
{
    switch (random_bits(seed) % 8) {
    case 0:
        return "{'op': 'reset'}";
    case 1:
        return json("{'op': 'rewind', 'tick': %d}", (int)current_tick() / 2);
    case 2:
        return "{'op': 'configure', 'paused': true}";
    default:
        return random_operation(seed);
    }
}

// Each round loads the world again, and a random scene's shapes take seconds to prepare.
static const char *simple_scene(void)
{
    const char *bodies = FLOOR;
    for (int i = 0; i < 14; i++)
        bodies = json("%s, {'name': 'b%d', " BALL ", 'position': [%d, 1, 0]}", bodies, i, i);
    return json("{'max_spawned': 4, 'bodies': [%s], 'joints': [{'type': 'ball', 'a': 'b0', 'b': 'b1'}], 'script': "
                "[{'time': 0, 'every': 0.1, 'op': 'spawn', 'bodies': [{'position': [0,6,0], " BALL "}]}]}",
                bodies);
}

Test(store, whatever_fails_a_change_is_either_stored_or_undone)
{
    uint64_t seed = 3;
    unsigned counts[2] = {0}, rounds = getenv("CAROM_LONG") ? 300 : 20;
    open_world(simple_scene());
    for (unsigned round = 0; round < rounds; round++) {
        advance((unsigned)(random_bits(&seed) % 4));
        cr_assert(await(submit("{'op': 'configure'}")));
        const char *before = describe(tested);
        uint64_t newest_tick = history_newest_tick(tested);

        only_flushes_fail = round % 3 == 0;
        calls_left = only_flushes_fail ? 0 : (int)(random_bits(&seed) % 16);
        const char *message = random_change(&seed);
        Receipt *receipt = submit(message);
        const char *after = describe(tested);
        bool stored = await(receipt);
        counts[stored]++;
        cr_assert(strcmp(describe(tested), stored ? after : before) == 0, "in memory, after %s", message);
        cr_assert(stored || history_newest_tick(tested) == newest_tick);
        cr_assert(strcmp(after_crash(), stored ? after : before) == 0, "on the disk, after %s", message);
        mend_disk();
    }
    cr_assert(counts[false] > 0 && counts[true] > 0);
}

Test(store, a_rejection_takes_later_changes_with_it_and_keeps_the_steps_before)
{
    open_world("{'bodies': [{'name': 'ball', " BALL "}]}");
    cr_assert(await(submit("{'op': 'configure'}")));
    advance(70);
    const char *before = describe(tested);
    keeps_failing = true;
    calls_left = 0;
    Receipt *first = submit("{'op': 'remove', 'body': 'ball'}");
    advance(70);
    Receipt *second = submit("{'op': 'reset'}"), *third = submit("{'op': 'set', 'body': 'ball', 'data': 1}");
    cr_assert(!await(third) && !await(second) && !await(first));
    cr_assert_str_eq(describe(tested), before);
    mend_disk();
    cr_assert(await(submit("{'op': 'configure'}")));
    cr_assert_str_eq(after_crash(), before);
}

Test(store, a_commit_that_a_restart_might_find_gets_no_answer_until_that_is_ruled_out)
{
    open_world("{'bodies': [{'name': 'ball', " BALL "}]}");
    cr_assert(await(submit("{'op': 'configure'}")));
    const char *before = describe(tested);
    keeps_failing = only_flushes_fail = true;
    calls_left = 0;
    Receipt *receipt = submit("{'op': 'remove', 'body': 'ball'}");
    carom_error error;
    while (world_writer_check(&writer, &error))
        uv_sem_wait(&commits);
    cr_assert(receipt_is(receipt, RECEIPT_PENDING));

    calls_left = -1;
    cr_assert_not(await(receipt));
    cr_assert_str_eq(describe(tested), before);
    cr_assert_str_eq(after_crash(), before);
}

Test(store, whatever_was_accepted_goes_on_to_the_bit_after_a_crash)
{
    for (uint64_t seed = 1, scenes = getenv("CAROM_LONG") ? 20 : 1; scenes > 0; scenes--) {
        open_world(random_scene(&seed));
        for (unsigned round = 0; round < 20; round++) {
            advance((unsigned)(random_bits(&seed) % 3));
            cr_assert(await(submit(random_operation(&seed))));
            if (round == 10)
                world_writer_save(&writer, tested, true);
        }
        cr_assert(await(submit("{'op': 'configure'}")));
        cr_assert(strcmp(after_crash(), describe(tested)) == 0);
    }
}

// SQLite merges its log into the file every 1,000 pages, as far as a reader such as a backup lets it.
Test(store, the_log_stays_tied_to_its_file_through_merges)
{
    enum { ROUNDS = 1200, READER_STARTS = 500, READER_ENDS = 900, CRASH_PERIOD = 150 };
    open_world("{'bodies': [{'name': 'ball', " BALL "}]}");
    sqlite3 *reader = NULL;
    cr_assert_eq(sqlite3_open_v2(live.files[STORE_FILE_MAIN], &reader, SQLITE_OPEN_READONLY, NULL), SQLITE_OK);
    for (int round = 1; round <= ROUNDS; round++) {
        cr_assert(await(submit(json("{'op': 'set', 'body': 'ball', 'data': %d}", round))), "round %d", round);
        if (round == READER_STARTS || round == READER_ENDS) {
            const char *sql = round == READER_STARTS ? "BEGIN; SELECT * FROM worlds" : "COMMIT";
            cr_assert_eq(sqlite3_exec(reader, sql, NULL, NULL, NULL), SQLITE_OK);
        }
        if (round % CRASH_PERIOD == 0)
            cr_assert_str_eq(after_crash(), describe(tested), "round %d", round);
    }
    sqlite3_close(reader);
    Buffer file = {0};
    cr_assert(file_read(live.files[STORE_FILE_MAIN], &file, &(carom_error){0}));
    cr_assert_gt(file.count, 100 * ROUNDS, "the log was never merged");
    array_free(&file);
}
