// A Lua state that keeps nothing from one call to the next, with caps on its memory and its work.
//
// The whole state lives in one block, which is handed out in order and never collected. A copy is made of it once the
// rules are loaded, and each call starts from that copy. So a call may also be abandoned at any point, with a jump that
// no `pcall` can catch.
#pragma once

#include <lauxlib.h>
#include <lua.h>
#include <setjmp.h>

#include "base/error.h"
#include "protocol/base/buffer.h"

enum {
    SANDBOX_MEMORY = 32 << 20, // bytes that one call may allocate in all
    STRING_LIMIT = 1 << 20,    // bytes; it bounds the time of one instruction, such as a comparison
    BYTES_PER_INSTRUCTION = 4, // of a string that the library reads, in the same time
};

typedef struct {
    lua_State *lua;
    const char *name; // of the source
    int entry_line;   // where the function that was called starts, for a fault that shows only after it; or 0
    char *block;
    size_t used, base; // bytes of the block: now, and when the call began
    Buffer image;

    uint64_t work, allowed_work; // in instructions
    uint64_t next_check;         // the work at which the limits are next looked at
    double started_at;           // seconds of the thread's processor time; 0 before the first check
    jmp_buf escape;
    carom_error *error;
} Sandbox;

// `name` must outlive it. It must not move afterwards.
void sandbox_open(Sandbox *sandbox, const char *name);
void sandbox_close(Sandbox *sandbox);

// Calls `function` with no arguments. The error's message starts with the file and the line.
bool sandbox_run(Sandbox *sandbox, lua_CFunction function, uint64_t allowed_work, carom_error *error);

// Makes the present state the one that `sandbox_restore` goes back to.
void sandbox_keep(Sandbox *sandbox);
void sandbox_restore(Sandbox *sandbox);

static inline Sandbox *sandbox_of(lua_State *lua)
{
    return *(Sandbox **)lua_getextraspace(lua);
}

// Abandons the call if it is over its work or its time.
void sandbox_check(Sandbox *sandbox);

// Counts work that is done outside Lua's own instructions.
static inline void sandbox_charge(lua_State *lua, uint64_t work)
{
    Sandbox *sandbox = sandbox_of(lua);
    sandbox->work += work < UINT32_MAX ? work : UINT32_MAX;
    if (sandbox->work >= sandbox->next_check)
        sandbox_check(sandbox);
}

// Zeroed, and valid until the next restore.
void *sandbox_allocate(lua_State *lua, size_t count, size_t size);

#define sandbox_new(lua, type, count) ((type *)sandbox_allocate((lua), (count), sizeof(type)))

// Writes "file:line: " for the innermost line of the rules that is running, or else "file: ". Returns its length.
int sandbox_where(const Sandbox *sandbox, char *text, size_t size);
