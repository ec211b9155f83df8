// The operations `set_rules`, `set_state` and `get_state`.
#include "simulation/operations/operation_table.h"
#include "simulation/state/capacity.h"

static bool apply_set_rules(const OperationItem *item, Application *application)
{
    Simulation *simulation = application->simulation;
    if (!application->replayed && !rules_compile(simulation, item->rules.source, application->error))
        return error_within(application->error, "rules");
    Value patch = {VALUE_MAP, 1, .members = &(Member){"reloaded", {VALUE_BOOLEAN, .boolean = true}}};
    StateTree *runtime = state_merge(simulation->rules.runtime, &patch, application->error);
    if (!runtime)
        return false;
    rules_replace(simulation,
                  (Rules){rules_source_retain(item->rules.source), state_retain(simulation->rules.state), runtime});
    return true;
}

const OperationType set_rules_operation = {
    {"set_rules", "Replaces the rules, and keeps their state and timers.",
     KEYS({"rules", &rules_source_key, OPERATION_AT(rules), "Lua source, or a map with `source` and `name`.",
           .required = true})},
    ROLE_ADMIN,
    .changes_world = true,
    .apply = apply_set_rules,
};

static bool check_has_rules(const Application *application)
{
    return has_rules(application->simulation) || fail(application->error, CAROM_ERROR_CONFLICT, "op",
                                                      "this world has no rules, so it has no state of theirs");
}

static bool patch_tree(StateTree **tree, const Value *patch, const char *key, carom_error *error)
{
    if (!patch)
        return true;
    StateTree *patched = state_merge(*tree, patch, error);
    state_release(*tree);
    *tree = patched;
    return patched || error_within(error, "%s", key);
}

static bool check_growth(const Application *application, const Rules *rules)
{
    const Simulation *simulation = application->simulation;
    size_t before = rules_bytes(&simulation->rules), after = rules_bytes(rules);
    uint64_t usage = resource_usage(simulation, RESOURCE_BYTES) - before + after;
    return after <= before || (usage <= resource_limit(simulation, RESOURCE_BYTES)
                                   ? claim_size(application, after - before, "state")
                                   : fail_over_limit(simulation, RESOURCE_BYTES, usage, "state", application->error));
}

static bool apply_set_state(const OperationItem *item, Application *application)
{
    Rules rules = rules_retain(application->simulation->rules);
    bool valid = check_has_rules(application) &&
                 patch_tree(&rules.state, item->patch.state, "state", application->error) &&
                 patch_tree(&rules.runtime, item->patch.runtime, "runtime", application->error) &&
                 check_growth(application, &rules);
    if (valid)
        rules_replace(application->simulation, rules);
    else
        rules_release(rules);
    return valid;
}

const OperationType set_state_operation = {
    {"set_state", "Changes what the rules remember.",
     KEYS({"state", &patch_key, OPERATION_AT(patch.state),
           .help = "Merges into world.state. A map changes the keys that it has, and null removes one."},
          {"runtime", &patch_key, OPERATION_AT(patch.runtime), .help = "Likewise for the timers and random numbers."})},
    ROLE_ADMIN,
    .changes_world = true,
    .apply = apply_set_state,
};

static bool apply_get_state(const OperationItem *item, Application *application)
{
    (void)item;
    if (!check_has_rules(application))
        return false;
    state_write(write_key(application->reply, "state"), application->simulation->rules.state);
    return true;
}

const OperationType get_state_operation = {
    {"get_state", "Gives the rules' world.state.", NULL},
    ROLE_ADMIN,
    .apply = apply_get_state,
};
