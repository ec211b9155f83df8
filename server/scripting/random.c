// math.random and math.randomseed. The n-th number follows from the seed and n alone, and both are in the runtime. Each
// stays below 2^53, so that it lasts through any JSON.
#include "base/random.h"

#include "base/hash.h"
#include "server/scripting/program.h"

enum { DRAW_WORK = 20, SPARE_BITS = 11 };

static uint64_t read_count(lua_State *lua, const char *key, uint64_t otherwise)
{
    uint64_t count = lua_getfield(lua, -1, key) == LUA_TNUMBER ? (uint64_t)lua_tointeger(lua, -1) : otherwise;
    lua_pop(lua, 1);
    return count;
}

static RandomStream load_stream(lua_State *lua)
{
    const LuaProgram *program = program_of(lua);
    RandomStream stream = program->first_random;
    if (!program->call)
        return stream;
    push_runtime(lua);
    stream.seed =
        read_count(lua, "seed", stream.seed ? stream.seed : program->call->round->simulation->rules_host.seed);
    stream.draws = read_count(lua, "draws", stream.draws);
    lua_pop(lua, 1);
    return stream;
}

static void store_stream(lua_State *lua, RandomStream stream)
{
    LuaProgram *program = program_of(lua);
    if (!program->call) {
        program->first_random = stream;
        return;
    }
    push_runtime(lua);
    lua_pushinteger(lua, (lua_Integer)stream.seed);
    lua_setfield(lua, -2, "seed");
    lua_pushinteger(lua, (lua_Integer)stream.draws);
    lua_setfield(lua, -2, "draws");
    lua_pop(lua, 1);
}

static uint64_t draw(lua_State *lua)
{
    sandbox_charge(lua, DRAW_WORK);
    RandomStream stream = load_stream(lua);
    stream.draws++;
    store_stream(lua, stream);
    return mix_bits(mix_bits(stream.draws) ^ mix_bits(~stream.seed));
}

// From 0 to `most`, each as likely as any other.
static uint64_t draw_up_to(lua_State *lua, uint64_t most)
{
    uint64_t mask = most ? UINT64_MAX >> __builtin_clzll(most) : 0, number = draw(lua) & mask;
    while (number > most)
        number = draw(lua) & mask;
    return number;
}

static int math_random(lua_State *lua)
{
    int count = lua_gettop(lua);
    luaL_argcheck(lua, count <= 2, 3, "it takes at most two");
    if (!count) {
        lua_pushnumber(lua, (double)(draw(lua) >> SPARE_BITS) * 0x1p-53);
        return 1;
    }
    lua_Integer low = count == 2 ? luaL_checkinteger(lua, 1) : 1, high = luaL_checkinteger(lua, count);
    if (count == 1 && high == 0) { // any integer, as in Lua
        low = LUA_MININTEGER;
        high = LUA_MAXINTEGER;
    }
    luaL_argcheck(lua, low <= high, count, "the range is empty");
    uint64_t drawn = (uint64_t)low + draw_up_to(lua, (uint64_t)high - (uint64_t)low);
    lua_pushinteger(lua, (lua_Integer)drawn);
    return 1;
}

// 42 and 42.0 are the same seed.
static int math_randomseed(lua_State *lua)
{
    int is_integer = 0;
    lua_Integer integer = lua_tointegerx(lua, 1, &is_integer);
    if (is_integer) {
        lua_pushinteger(lua, integer);
        lua_replace(lua, 1);
    }
    size_t length = 0;
    const char *text = luaL_checklstring(lua, 1, &length);
    sandbox_charge(lua, length / BYTES_PER_INSTRUCTION);
    store_stream(lua, (RandomStream){.seed = hash_of(0, text, length) >> SPARE_BITS | 1});
    return 0;
}

void open_random(lua_State *lua)
{
    luaL_setfuncs(lua, (const luaL_Reg[]){{"random", math_random}, {"randomseed", math_randomseed}, {0}}, 0);
}
