// Solving a soft body's contacts with rigid ones.
#include "soft/contact/obstacles.h"

#include "geometry/triangle.h"
#include "soft/contact/seams.h"

enum { BACKED_PASSES = 8 }; // between two rigid things, in effect, where one pass would leave a body creeping

static void find_backings(SoftBody *body, uint32_t first_fixed)
{
    array_zero(&body->backings);
    if (!can_be_backed(body))
        return;
    for (uint32_t i = first_fixed; i < body->contacts.count; i++) {
        ObstacleContact *contact = &body->contacts.items[i];
        if (contact->surface_point.part.count == 1 &&
            dvec3_dot(surface_point_position(&contact->surface_point), contact->row.normal) - contact->row.offset <
                body->model->radius / 2)
            body->backings.items[contact->surface_point.part.points[0]] = contact;
    }
}

void obstacles_lean(SoftBody *body)
{
    for (uint32_t i = 0; i < body->contacts.count && body->contacts.items[i].obstacle->movable; i++)
        body->contacts.items[i].backed = seams_lie_flat(&body->contacts.items[i]);
}

// The search of one obstacle is linear in the body's points, so it is never cut short. Once the budget is spent, the
// body passes through the remaining obstacles for this substep.
static void search_neighbours(SoftBody *body, SoftObstacle *obstacles, bool movable, double substep)
{
    uint64_t last_test = body->work.obstacle_tests + body->budget.obstacle_tests;
    uint64_t last_contact = body->contacts.count + body->budget.obstacle_contacts;
    array_each (SoftNeighbour, neighbour, &body->neighbours) {
        if (body->work.obstacle_tests >= last_test || body->contacts.count >= last_contact)
            return;
        if (obstacles[neighbour->obstacle].movable == movable)
            obstacles_search(body, &obstacles[neighbour->obstacle], neighbour, substep);
    }
}

void obstacles_find(SoftBody *body, SoftObstacle *obstacles, double substep)
{
    body->contacts.count = 0;
    body->sway = body->neighbours.count ? obstacles_fit(body) : 0;
    search_neighbours(body, obstacles, true, substep);
    uint32_t first_fixed = body->contacts.count;
    search_neighbours(body, obstacles, false, substep);
    seams_smooth(body);
    find_backings(body, first_fixed);
}

static RestingPoint resting_point_of(const ObstacleContact *contact)
{
    const ContactRow *row = &contact->row;
    Dvec3 ground = obstacle_velocity(contact->obstacle, contact->arm);
    return (RestingPoint){contact->surface_point.part.points[0],
                          (float)row->friction,
                          row->normal,
                          row->offset - row->overlap,
                          dvec3_dot(ground, row->normal) + row->recovery,
                          ground};
}

void obstacles_prepare(SoftBody *body)
{
    body->resting.count = body->involved.count = body->backed_end = 0;
    array_each (ObstacleContact, contact, &body->contacts) {
        contact->row.mobility =
            contact->backed ? 0 : surface_point_mobility(&contact->surface_point, contact->row.normal);
        contact->row.slip_mobility = body->model->kind == SOFT_MODAL
                                         ? surface_point_mobility_bound(&contact->surface_point)
                                         : contact->row.mobility;
        contact->load = 0;
        if (contact->surface_point.part.count > 1 || contact->obstacle->dynamic || contact->bearing ||
            soft_is_solid(body->model))
            array_push(&body->involved, contact);
        else if (contact->row.mobility > 0)
            array_push(&body->resting, resting_point_of(contact));
        if (contact->backed)
            body->backed_end = body->involved.count;
    }
}

static double obstacle_mobility(const ObstacleContact *contact, Dvec3 direction)
{
    if (!contact->obstacle->movable)
        return 0;
    Dvec3 response = obstacle_response(contact->obstacle, contact->arm, direction);
    return dvec3_dot(direction, response) / (dvec3_length_squared(direction) + DBL_MIN);
}

static void solve_contact(ObstacleContact *contact, StepMoment moment)
{
    ContactRow *row = &contact->row;
    double slack = obstacle_slack(contact, moment.elapsed);
    if (slack >= 0 && row->impulse == 0 && contact->load == 0)
        return;
    double resistance = obstacle_mobility(contact, row->normal),
           yield = row->mobility * moment.step + resistance * moment.elapsed;
    if (yield <= 0)
        return;
    if (contact->backed) {
        double taken = surface_point_press_down(&contact->surface_point, row->normal, yield, moment.elapsed, &slack);
        obstacle_push(contact->obstacle, contact->arm, dvec3_scale(row->normal, -taken));
    }
    double pressed = row_solve_normal(row, slack, yield);
    Dvec3 impulse = dvec3_scale(row->normal, pressed);
    obstacle_push(contact->obstacle, contact->arm, dvec3_negate(impulse));
    Dvec3 slip = row_slip(row, dvec3_sub(surface_point_velocity(&contact->surface_point),
                                         obstacle_velocity(contact->obstacle, contact->arm)));
    double mobility = row->slip_mobility + obstacle_mobility(contact, slip);
    Dvec3 drag = mobility > 0 ? row_solve_friction(row, slip, mobility, row->impulse + contact->load) : (Dvec3){0};
    obstacle_push(contact->obstacle, contact->arm, dvec3_negate(drag));
    if (contact->backed)
        surface_point_pass_load(&contact->surface_point, pressed);
    else
        surface_point_push(&contact->surface_point, dvec3_add(impulse, drag));
    contact->load = 0;
    contact->neighbour->touched = true;
    if (contact->obstacle->movable && pressed > 0 && row->normal.y < -0.5)
        contact->obstacle->upheld = true;
}

// A fast ball slides and tilts a face within one substep, so no fixed plane could hold it.
static void chase_ball(ObstacleContact *contact, double elapsed)
{
    const SoftObstacle *ball = contact->obstacle;
    const Dvec3 *points = contact->surface_point.body->view.points;
    const uint32_t *corners = contact->surface_point.part.points;
    Triangle face = {{points[corners[0]], points[corners[1]], points[corners[2]]}};
    Dvec3 center = dvec3_add_scaled(ball->center, ball->velocity, elapsed);
    TrianglePoint nearest = triangle_closest(&face, center);
    Dvec3 normal = dvec3_unit(dvec3_sub(nearest.point, center));
    bool crossed = dvec3_dot(normal, contact->row.normal) < 0;
    contact->row.offset = -DBL_MAX;
    if (crossed && nearest.weights[0] * nearest.weights[1] * nearest.weights[2] == 0)
        return;
    normal = crossed ? dvec3_negate(normal) : normal;
    memcpy(contact->surface_point.weights, nearest.weights, sizeof nearest.weights);
    contact->arm = dvec3_scale(normal, contact->round);
    contact->row.normal = normal;
    contact->row.offset = dvec3_dot(ball->center, normal) + contact->round;
    contact->row.mobility = contact->row.slip_mobility = surface_point_mobility_bound(&contact->surface_point);
}

void obstacles_begin_step(SoftBody *body, StepMoment moment)
{
    for (uint32_t i = 0; i < body->involved.count; i++) {
        ObstacleContact *contact = body->involved.items[i];
        row_reset(&contact->row);
        if (contact->round > 0 && !contact->backed)
            chase_ball(contact, moment.elapsed);
        if (contact->bearing)
            solve_contact(contact, moment);
    }
}

// The point's mass drops out. Whether it presses and whether it slips cannot be foretold, so this has no branches.
static void solve_resting(SoftBody *body, StepMoment moment)
{
    Dvec3 *points = body->view.nodes, *velocities = body->view.velocities;
    double rate = 1 / moment.step;
    array_each (const RestingPoint, rest, &body->resting) {
        Dvec3 *point = &points[rest->point], *velocity = &velocities[rest->point];
        double pressed = maxd(rest->level + rest->rise * moment.elapsed - dvec3_dot(*point, rest->normal), 0) * rate;
        Dvec3 relative = dvec3_sub(*velocity, rest->ground);
        Dvec3 slip = dvec3_add_scaled(relative, rest->normal, -dvec3_dot(relative, rest->normal));
        double held = mind(rest->friction * pressed / sqrt(dvec3_length_squared(slip) + DBL_MIN), 1);
        Dvec3 change = dvec3_add_scaled(dvec3_scale(rest->normal, pressed), slip, -held);
        *velocity = dvec3_add(*velocity, change);
        *point = dvec3_add_scaled(*point, change, moment.step);
    }
}

void obstacles_solve(SoftBody *body, StepMoment moment)
{
    ObstacleContact **contacts = body->involved.items;
    for (uint32_t i = 0; i < body->involved.count; i++) {
        solve_contact(contacts[i], moment);
        for (int pass = 1; i + 1 == body->backed_end && pass < BACKED_PASSES; pass++)
            for (uint32_t k = 0; k <= i; k++)
                if (contacts[k]->backed)
                    solve_contact(contacts[k], moment);
    }
    solve_resting(body, moment);
}

void obstacles_mend(SoftBody *body, double substep, bool *moved)
{
    if (soft_is_solid(body->model))
        return;
    bool disturbed = false;
    array_each (ObstacleContact, contact, &body->contacts) {
        const uint32_t *points = contact->surface_point.part.points;
        if (moved ? !moved[points[0]] && !moved[points[1]] && !moved[points[2]]
                  : !contact->obstacle->movable && !disturbed)
            continue;
        // Some of the clearance may go, so that this seldom has to act.
        double slack = obstacle_slack(contact, substep) + body->model->radius / 4;
        if (slack >= 0 || contact->row.mobility <= 0)
            continue;
        surface_point_add(&contact->surface_point, body->view.nodes,
                          dvec3_scale(contact->row.normal, -slack / contact->row.mobility));
        disturbed = true;
        for (int k = 0; moved && k < 3; k++)
            moved[points[k]] = true;
    }
}
