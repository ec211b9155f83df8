#include "simulation/fixture.h"

TestSuite(cost, .fini = close_world);

// The cost once the message is read, and once it is applied.
typedef struct {
    uint64_t read, applied;
} Costs;

static Costs costs_of(const char *message)
{
    Operation *operation = read_operation(ALICE, message);
    Costs costs = {.read = operation_cost(operation)};
    history_apply(tested, operation, NULL, &happened);
    costs.applied = operation_cost(operation);
    operation_destroy(operation);
    cr_assert_geq(costs.applied, costs.read);
    return costs;
}

Test(cost, a_plain_or_unreadable_operation_costs_one_unit)
{
    open_world("{'bodies': [{'name': 'it', " BALL "}]}");
    cr_assert_eq(costs_of("{'op': 'set', 'body': 'it', 'velocity': [1,0,0]}").applied, 1);
    cr_assert_eq(costs_of("{'op': ").applied, 1);
}

Test(cost, a_batch_counts_what_it_holds_and_a_spawn_what_it_makes)
{
    open_world("{}");
    cr_assert_eq(costs_of("{'op': 'batch', 'ops': [{'op': 'ping'}, {'op': 'ping'}, {'op': 'ping'}]}").read, 3);
    cr_assert_eq(
        costs_of("{'op': 'spawn', 'bodies': [{" BALL ", 'repeat': {'count': [5,4,3], 'step': [2,2,2]}}]}").read, 60);
    Costs cloth =
        costs_of("{'op': 'spawn', 'soft': [{'type': 'rope', 'from': [0,0,0], 'to': [9,0,0], 'segments': 800}]}");
    cr_assert(cloth.read == 1 && cloth.applied >= 100);
}

Test(cost, a_query_counts_the_parts_that_it_tests)
{
    open_world("{}");
    const char *pair = "{'type': 'compound', 'parts': [{" BALL "}, {" BALL "}]}";
    cr_assert_eq(
        costs_of(json("{'op': 'overlap', 'shape': {'type': 'compound', 'parts': [{'shape': %s}, {'shape': %s}]}}", pair,
                      pair))
            .read,
        4);
}
