// The step of hair, modal solids and lattices, and the bounded-deformation tree against a full refit.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "carom/carom.h"
#include "soft/contact/obstacles.h"
#include "soft/model/linear.h"

enum { TICKS = 240, QUERIES = 400 };

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static carom_id add_body(carom_world *world, carom_shape_def shape, carom_motion motion, Dvec3 position, Dvec3 spin)
{
    carom_body_def def = carom_body_defaults();
    def.shape = carom_shape_create(&shape, NULL);
    def.motion = motion;
    def.pose.position = position;
    def.angular_velocity = spin;
    carom_id id = carom_body_create(world, &def, NULL);
    carom_shape_release(def.shape);
    return id;
}

static void add_hair(carom_world *world, uint32_t strands)
{
    carom_soft_def def = carom_soft_defaults(CAROM_SOFT_HAIR);
    carom_shape_def head = {.type = CAROM_SHAPE_SPHERE, .radius = 0.3};
    def.body = add_body(world, head, CAROM_MOTION_KINEMATIC, (Dvec3){0, 2, 0}, (Dvec3){0, 3, 0});
    def.strands = strands;
    def.segments = 12;
    def.length = 0.6;
    carom_soft_create(world, &def, NULL, NULL);
}

// Fifty cubes and balls, which fall in two layers.
static void add_solids(carom_world *world, uint32_t modes)
{
    const carom_shape_def shapes[] = {{.type = CAROM_SHAPE_BOX, .size = {0.5, 0.5, 0.5}},
                                      {.type = CAROM_SHAPE_SPHERE, .radius = 0.3}};
    for (int i = 0; i < 50; i++) {
        int column = i % 5, row = i / 5 % 5, layer = i / 25;
        carom_soft_def def = carom_soft_defaults(CAROM_SOFT_SOLID);
        def.shape = carom_shape_create(&shapes[i % 2], NULL);
        def.pose.position = (Dvec3){0.8 * column + 0.2 * layer, 0.5 + layer, 0.8 * row + 0.1 * layer};
        def.young = 2e5;
        def.modes = modes;
        carom_soft_create(world, &def, NULL, NULL);
        carom_shape_release(def.shape);
    }
}

static void print_steps(const char *name, void (*add)(carom_world *, uint32_t), uint32_t amount)
{
    carom_world_def settings = carom_world_defaults();
    settings.sleep = false;
    carom_world *world = carom_world_create(&settings, NULL);
    add_body(world, (carom_shape_def){.type = CAROM_SHAPE_PLANE}, CAROM_MOTION_STATIC, (Dvec3){0}, (Dvec3){0});
    double start = milliseconds();
    add(world, amount);
    double loaded = milliseconds(), last = loaded, worst = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        carom_world_step(world, NULL);
        double now = milliseconds();
        worst = maxd(worst, now - last);
        last = now;
    }
    printf("| %s | %.2f | %.2f | %.0f |\n", name, (last - loaded) / TICKS, worst, loaded - start);
    carom_world_destroy(world);
}

// Deforms the body anew, and finds its contacts with a plane that just meets it. Returns microseconds a query.
static double time_queries(SoftBody *body, const carom_soft_model *queried, uint64_t *contacts)
{
    const carom_soft_model *modal = body->view.model;
    carom_shape *plane = carom_shape_create(&(carom_shape_def){.type = CAROM_SHAPE_PLANE}, NULL);
    SoftObstacle floor = {
        .shape = plane, .center = {0, -0.5, 0}, .axes = dmat3_diagonal(dvec3_splat(1)), .rotation = dquat_identity()};
    // A body that is not modal keeps its points where a modal one keeps its nodes.
    SoftView view = body->view,
             refitted = {queried, view.record, view.points, body->predicted.items, view.points, NULL, NULL, NULL};
    array_zero(&body->predicted);
    uint64_t seed = 1;
    double start = milliseconds();
    for (int query = 0; query < QUERIES; query++) {
        for (uint32_t k = 0; k < modal->modes.count; k++)
            modal_coordinates(view.nodes)[k] = random_between(&seed, -3, 3) / sqrt(modal->modes.stiffnesses[k]);
        if (queried != modal)
            soft_update_points(&view);
        body->model = queried;
        body->view = queried == modal ? view : refitted;
        surface_points_begin(body);
        body->relative_speed = obstacles_fit(body);
        body->contacts.count = 0;
        obstacles_search(body, &floor, NULL, 1.0 / 240);
        *contacts += body->contacts.count;
    }
    body->view = view;
    carom_shape_release(plane);
    return 1e3 * (milliseconds() - start) / QUERIES;
}

static carom_shape *round_hull(uint32_t count)
{
    Dvec3 *points = calloc(count, sizeof *points);
    for (uint32_t i = 0; i < count; i++)
        points[i] = dvec3_scale(hair_direction(i, count), 0.5);
    carom_shape *shape =
        carom_shape_create(&(carom_shape_def){.type = CAROM_SHAPE_HULL, .points = points, .point_count = count}, NULL);
    free(points);
    return shape;
}

// Returns whether both ways found the same contacts.
static bool print_tree_against_refit(uint32_t points)
{
    carom_soft_def def = carom_soft_defaults(CAROM_SOFT_SOLID);
    def.shape = round_hull(points);
    def.modes = 24;
    carom_soft_model *model = carom_soft_model_create(&def, NULL);
    // Springs have a solid's tolerance of contact, which cloth does not.
    carom_soft_model plain = {.def = model->def, .kind = SOFT_SPRINGS, .tree = model->tree};
    plain.point_count = plain.node_count = model->point_count;
    plain.spacing = model->spacing;
    SoftState state = {0};
    SoftBody body = {0};
    soft_body_open(&body, &state, soft_add(&state, 1, model, NULL, 0));
    soft_place(&body.view, NULL, NULL, (Dvec3){0});
    soft_body_predict(&body, &(SoftTick){0});
    uint64_t lazy_contacts = 0, refit_contacts = 0;
    double lazy = time_queries(&body, model, &lazy_contacts), refit = time_queries(&body, &plain, &refit_contacts);
    printf("| %u | %.1f | %.1f | %.1f | %.1f |\n", model->point_count, (double)lazy_contacts / QUERIES, lazy, refit,
           refit / lazy);
    soft_body_free(&body);
    soft_remove(&state, 0);
    carom_soft_model_release(model);
    carom_shape_release(def.shape);
    return lazy_contacts == refit_contacts;
}

int main(void)
{
    puts("## Soft bodies\n\n| Scene, on one thread | Mean ms a step | Worst | ms to load |\n| --- | --: | --: | --: |");
    print_steps("1,000 strands of hair, 12 segments each, on a turning head", add_hair, 1000);
    print_steps("50 solids of 24 modes, falling on each other", add_solids, 24);
    print_steps("The same 50 as lattices", add_solids, 0);
    puts("\nA ball of 24 modes on a plane: microseconds to find its contacts after it deforms.\n\n"
         "| Points | Contacts | Bounded-deformation tree | Full refit | Ratio |\n| --: | --: | --: | --: | --: |");
    bool same = true;
    for (uint32_t points = 256; points <= 4096; points *= 4)
        same &= print_tree_against_refit(points);
    puts("");
    if (!same)
        (void)fputs("The two trees found different contacts.\n", stderr);
    return !same;
}
