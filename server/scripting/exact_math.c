// The functions of `math` whose results from libm differ between machines.
#include "math/scalar.h"
#include "server/scripting/library.h"
#include "server/scripting/powers.h"

enum { ANGLE_WORK = 10, SERIES_WORK = 50 };

// In radians. Up to here `sine` reduces an angle without loss.
static const double LARGEST_ANGLE = 1e6;

static int push_result(lua_State *lua, double result, uint64_t work)
{
    sandbox_charge(lua, work);
    lua_pushnumber(lua, result);
    return 1;
}

static double tangent(double angle)
{
    return sine(angle) / cosine(angle);
}

static int apply_to_angle(lua_State *lua, double (*function)(double angle))
{
    double angle = luaL_checknumber(lua, 1);
    angle = fabs(angle) > LARGEST_ANGLE ? fmod(angle, 2 * PI) : angle;
    return push_result(lua, isnan(angle) ? angle : function(angle), ANGLE_WORK);
}

static int math_sin(lua_State *lua)
{
    return apply_to_angle(lua, sine);
}

static int math_cos(lua_State *lua)
{
    return apply_to_angle(lua, cosine);
}

static int math_tan(lua_State *lua)
{
    return apply_to_angle(lua, tangent);
}

static int math_atan(lua_State *lua)
{
    return push_result(lua, arc_tangent(luaL_checknumber(lua, 1), luaL_optnumber(lua, 2, 1)), ANGLE_WORK);
}

static int math_asin(lua_State *lua)
{
    double y = luaL_checknumber(lua, 1);
    return push_result(lua, arc_tangent(y, sqrt((1 - y) * (1 + y))), ANGLE_WORK);
}

static int math_acos(lua_State *lua)
{
    double x = luaL_checknumber(lua, 1);
    return push_result(lua, arc_tangent(sqrt((1 - x) * (1 + x)), x), ANGLE_WORK);
}

static int math_exp(lua_State *lua)
{
    return push_result(lua, exact_exp(luaL_checknumber(lua, 1)), SERIES_WORK);
}

static int math_log(lua_State *lua)
{
    double x = luaL_checknumber(lua, 1);
    return push_result(lua, lua_isnoneornil(lua, 2) ? exact_log(x) : exact_log_to_base(x, luaL_checknumber(lua, 2)),
                       SERIES_WORK);
}

void open_exact_math(lua_State *lua)
{
    static const luaL_Reg functions[] = {{"sin", math_sin},   {"cos", math_cos},   {"tan", math_tan},
                                         {"asin", math_asin}, {"acos", math_acos}, {"atan", math_atan},
                                         {"exp", math_exp},   {"log", math_log},   {0}};
    luaL_setfuncs(lua, functions, 0);
}
