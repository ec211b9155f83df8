#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for MAP_ANONYMOUS and
                        // madvise
#include "server/scripting/sandbox.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

#include "server/base/thread_clock.h"

enum {
    ALIGNMENT = 8,                             // which is all that Lua's types need
    COUNT_PERIOD = 200,                        // instructions between the calls of the count hook
    CHECK_PERIOD = 1000,                       // work between looks at the clock
    STRING_HEADER = 32,                        // bytes, at most
    LARGEST_STACK = 17 * LUAI_MAXSTACK,        // bytes, with a margin: a slot takes 16
    RESERVE = 64 << 20,                        // bytes beyond the cap; see `reallocate`
    BLOCK_SIZE = 2 * SANDBOX_MEMORY + RESERVE, // the image may take as much as a call
    RESIDENT_SIZE = 256 << 10,                 // bytes beyond the image that are not given back to the system
    PAGE_MULTIPLE = 64 << 10,
};

// Some instructions take time in proportion to their operands, as a comparison of long strings or a call with very many
// arguments does. So there is also a limit on time, in seconds for each instruction allowed. It is 50 times what an
// ordinary one takes, so that ordinary rules end the same way on any machine.
static const double SECONDS_PER_INSTRUCTION = 250e-9;

int sandbox_where(const Sandbox *sandbox, char *text, size_t size)
{
    lua_Debug frame;
    for (int level = 0; sandbox->lua && lua_getstack(sandbox->lua, level, &frame); level++)
        if (lua_getinfo(sandbox->lua, "l", &frame) && frame.currentline > 0)
            return snprintf(text, size, "%s:%d: ", sandbox->name, frame.currentline);
    if (sandbox->entry_line > 0)
        return snprintf(text, size, "%s:%d: ", sandbox->name, sandbox->entry_line);
    return snprintf(text, size, "%s: ", sandbox->name);
}

static _Noreturn void abandon(Sandbox *sandbox, const char *before, uint64_t limit, const char *after)
{
    char where[sizeof sandbox->error->message];
    sandbox_where(sandbox, where, sizeof where);
    fail(sandbox->error, CAROM_ERROR_LIMIT, "", "%s%s the limit of %" PRIu64 " %s", where, before, limit, after);
    longjmp(sandbox->escape, 1);
}

static _Noreturn void abandon_for_memory(Sandbox *sandbox)
{
    abandon(sandbox, "allocated over", SANDBOX_MEMORY, "bytes a call");
}

void sandbox_check(Sandbox *sandbox)
{
    if (sandbox->used - sandbox->base > SANDBOX_MEMORY)
        abandon_for_memory(sandbox);
    if (sandbox->work > sandbox->allowed_work)
        abandon(sandbox, "ran over", sandbox->allowed_work, "instructions a call");
    double now = thread_clock_now(), seconds = SECONDS_PER_INSTRUCTION * (double)sandbox->allowed_work;
    if (sandbox->started_at == 0)
        sandbox->started_at = now;
    if (now - sandbox->started_at > seconds) {
        sandbox->work = sandbox->allowed_work;
        abandon(sandbox, "ran over", (uint64_t)(1000 * seconds), "ms a call");
    }
    sandbox->next_check = sandbox->work + CHECK_PERIOD;
}

static void count_instructions(lua_State *lua, lua_Debug *frame)
{
    (void)frame;
    sandbox_charge(lua, COUNT_PERIOD);
}

static size_t aligned(size_t size)
{
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static void *take(Sandbox *sandbox, size_t size)
{
    void *block = sandbox->block + sandbox->used;
    sandbox->used += aligned(size);
    return block;
}

static bool fits(const Sandbox *sandbox, size_t size, size_t limit)
{
    return size <= limit && sandbox->used - sandbox->base + aligned(size) <= limit;
}

// The block that grows may be Lua's stack, which cannot be asked for its line meanwhile. So growth past the cap is
// granted from a reserve, and the call is abandoned at its next instruction.
static void *reallocate(Sandbox *sandbox, void *block, size_t old_size, size_t size)
{
    if (size <= old_size)
        return block;
    if (size > LARGEST_STACK && !fits(sandbox, size, SANDBOX_MEMORY))
        abandon_for_memory(sandbox);
    if (!fits(sandbox, size, SANDBOX_MEMORY + RESERVE))
        return NULL;
    if (!fits(sandbox, size, SANDBOX_MEMORY)) {
        sandbox->next_check = 0;
        lua_sethook(sandbox->lua, count_instructions, LUA_MASKCOUNT, 1);
    }
    return memcpy(take(sandbox, size), block, old_size);
}

// For a new block, Lua gives the type of its object in `old_size`.
static void *allocate_for_lua(void *context, void *block, size_t old_size, size_t size)
{
    Sandbox *sandbox = context;
    if (!size)
        return NULL;
    if (block)
        return reallocate(sandbox, block, old_size, size);
    if (old_size == LUA_TSTRING && size > STRING_LIMIT + STRING_HEADER)
        abandon(sandbox, "made a string over", STRING_LIMIT, "bytes");
    if (!fits(sandbox, size, SANDBOX_MEMORY))
        abandon_for_memory(sandbox);
    return take(sandbox, size);
}

void *sandbox_allocate(lua_State *lua, size_t count, size_t size)
{
    Sandbox *sandbox = sandbox_of(lua);
    if (count > SANDBOX_MEMORY || !fits(sandbox, count * size, SANDBOX_MEMORY))
        abandon_for_memory(sandbox);
    return memset(take(sandbox, count * size), 0, count * size);
}

void sandbox_open(Sandbox *sandbox, const char *name)
{
    void *block = mmap(NULL, BLOCK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (block == MAP_FAILED)
        heap_exhausted();
#ifdef MADV_NOHUGEPAGE
    (void)madvise(block, BLOCK_SIZE, MADV_NOHUGEPAGE); // most rules touch a fiftieth of one
#endif
    *sandbox = (Sandbox){.name = name, .block = block};
    sandbox->lua = lua_newstate(allocate_for_lua, sandbox);
    *(Sandbox **)lua_getextraspace(sandbox->lua) = sandbox;
    lua_gc(sandbox->lua, LUA_GCSTOP);
}

void sandbox_close(Sandbox *sandbox)
{
    munmap(sandbox->block, BLOCK_SIZE);
    array_free(&sandbox->image);
}

// Lua's own messages start with the line, unless the rules asked for none.
static int describe_error(lua_State *lua)
{
    Sandbox *sandbox = sandbox_of(lua);
    char where[sizeof sandbox->error->message] = "";
    const char *message = lua_isstring(lua, 1) ? lua_tostring(lua, 1) : "error() was given no message";
    size_t length = strlen(sandbox->name);
    if (strncmp(message, sandbox->name, length) != 0 || message[length] != ':')
        sandbox_where(sandbox, where, sizeof where);
    fail(sandbox->error, CAROM_ERROR_INVALID, "", "%s%s", where, message);
    return 0;
}

bool sandbox_run(Sandbox *sandbox, lua_CFunction function, uint64_t allowed_work, carom_error *error)
{
    sandbox->error = error;
    sandbox->entry_line = 0;
    sandbox->work = 0;
    sandbox->allowed_work = allowed_work;
    sandbox->next_check = CHECK_PERIOD;
    sandbox->started_at = 0;
    if (setjmp(sandbox->escape))
        return false;
    lua_State *lua = sandbox->lua;
    lua_sethook(lua, count_instructions, LUA_MASKCOUNT, COUNT_PERIOD);
    lua_settop(lua, 0);
    lua_pushcfunction(lua, describe_error);
    lua_pushcfunction(lua, function);
    int status = lua_pcall(lua, 0, 0, 1);
    if (status != LUA_OK && status != LUA_ERRRUN)
        fail(error, CAROM_ERROR_LIMIT, "", "%s: %s", sandbox->name, lua_tostring(lua, -1));
    return status == LUA_OK;
}

void sandbox_keep(Sandbox *sandbox)
{
    assert(sandbox->used <= SANDBOX_MEMORY && !sandbox->base);
    buffer_append(&sandbox->image, sandbox->block, sandbox->used);
    sandbox->base = sandbox->used;
}

void sandbox_restore(Sandbox *sandbox)
{
    assert(sandbox->base == sandbox->image.count);
    size_t resident = (sandbox->base + RESIDENT_SIZE) / PAGE_MULTIPLE * PAGE_MULTIPLE;
    if (sandbox->used > resident)
        (void)madvise(sandbox->block + resident, sandbox->used - resident, MADV_DONTNEED);
    memcpy(sandbox->block, sandbox->image.items, sandbox->image.count);
    sandbox->used = sandbox->base;
}
