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

// `levels` nested compounds of eight copies each, all in one place.
static const char *heap_of_balls(int levels)
{
    const char *shape = "{'type': 'sphere', 'radius': 1}";
    for (int i = 0; i < levels; i++) {
        const char *two = json("{'shape': %s}, {'shape': %s}", shape, shape);
        shape = json("{'type': 'compound', 'parts': [%s, %s, %s, %s]}", two, two, two, two);
    }
    return shape;
}

Test(cost, the_queries_of_a_message_share_one_limit_on_their_work)
{
    open_world(json("{'bodies': [{'motion': 'static', 'shape': %s}]}", heap_of_balls(4)));
    const char *graze =
        "{'op': 'sweep', 'shape': %s, 'from': {'position': [1.5,1.5,-5]}, 'to': {'position': [1.5,1.5,5]}}";
    expect_error(WATCHER, json(graze, heap_of_balls(4)), "limit", "");
    const char *one = json(graze, heap_of_balls(0)), *many = one;
    cr_assert_str_eq(text_at(expect_ok(WATCHER, one), "hit"), "false");
    cr_assert_gt(costs_of(one).applied, 100);
    for (int i = 0; i < 6; i++)
        many = json("%s, %s", many, many);
    cr_assert_str_eq(text_at(send_as(WATCHER, json("{'op': 'batch', 'ops': [%s]}", many)), "code"), "'limit'");
}
