// Solving a soft body's contacts with rigid ones.
#include "soft/contact/obstacles.h"

#include "geometry/triangle.h"
#include "soft/contact/internal_edges.h"
#include "soft/contact/tuning.h"

static void find_supports(SoftBody *body, uint32_t first_fixed)
{
    assert(first_fixed <= body->contacts.count);
    array_zero(&body->supports);
    if (!can_be_supported(body))
        return;
    for (uint32_t i = first_fixed; i < body->contacts.count; i++) {
        ObstacleContact *contact = &body->contacts.items[i];
        if (contact->surface_point.feature.count == 1 &&
            dvec3_dot(surface_point_position(&contact->surface_point), contact->row.normal) - contact->row.offset <
                body->model->radius * SUPPORT_DISTANCE)
            body->supports.items[contact->surface_point.feature.points[0]] = contact;
    }
}

void obstacles_mark_supported(SoftBody *body)
{
    for (uint32_t i = 0; i < body->contacts.count && body->contacts.items[i].obstacle->movable; i++)
        body->contacts.items[i].supported = fix_load_normal(&body->contacts.items[i]);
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
    body->relative_speed = body->neighbours.count ? obstacles_fit(body) : 0;
    search_neighbours(body, obstacles, true, substep);
    uint32_t first_fixed = body->contacts.count;
    search_neighbours(body, obstacles, false, substep);
    fix_ground_normals(body);
    find_supports(body, first_fixed);
}

static RestingPoint resting_point_of(const ObstacleContact *contact)
{
    assert(contact->surface_point.feature.count == 1 && !contact->obstacle->dynamic);
    const ContactRow *row = &contact->row;
    Dvec3 ground = obstacle_velocity(contact->obstacle, contact->arm);
    return (RestingPoint){contact->surface_point.feature.points[0],
                          (float)row->friction,
                          row->normal,
                          row->offset - row->penetration,
                          dvec3_dot(ground, row->normal) + row->recovery_speed,
                          ground};
}

void obstacles_prepare(SoftBody *body)
{
    body->resting.count = body->general.count = body->movable_count = 0;
    array_each (ObstacleContact, contact, &body->contacts) {
        contact->row.inverse_mass =
            contact->supported ? 0 : surface_point_inverse_mass(&contact->surface_point, contact->row.normal);
        contact->row.slip_inverse_mass = body->model->kind == SOFT_MODAL
                                             ? surface_point_inverse_mass_bound(&contact->surface_point)
                                             : contact->row.inverse_mass;
        contact->load = 0;
        if (contact->surface_point.feature.count > 1 || contact->obstacle->dynamic || contact->supporting ||
            soft_is_solid(body->model))
            array_push(&body->general, contact);
        else if (contact->row.inverse_mass > 0)
            array_push(&body->resting, resting_point_of(contact));
        if (contact->obstacle->movable)
            body->movable_count = body->general.count;
    }
}

static double obstacle_inverse_mass(const ObstacleContact *contact, Dvec3 direction)
{
    if (!contact->obstacle->movable)
        return 0;
    Dvec3 response = obstacle_response(contact->obstacle, contact->arm, direction);
    return dvec3_dot(direction, response) / (dvec3_length_squared(direction) + DBL_MIN);
}

// An impulse moves the soft body for one step, but the obstacle for all the time elapsed; see SoftObstacle. Returns the
// square of the impulse.
static double solve_contact(ObstacleContact *contact, StepMoment moment)
{
    assert(moment.step > 0 && moment.elapsed > 0);
    assert(!contact->supported || contact->obstacle->movable);
    ContactRow *row = &contact->row;
    double separation = obstacle_separation(contact, moment.elapsed);
    if (separation >= 0 && row->impulse == 0 && contact->load == 0 && !contact->supported)
        return 0;
    double rigid_inverse_mass = obstacle_inverse_mass(contact, row->normal),
           shift_per_impulse = row->inverse_mass * moment.step + rigid_inverse_mass * moment.elapsed;
    if (shift_per_impulse <= 0)
        return 0;
    if (contact->supported) {
        double taken = surface_point_press_down(&contact->surface_point, row->normal, shift_per_impulse, moment.elapsed,
                                                &separation);
        obstacle_push(contact->obstacle, contact->arm, dvec3_scale(row->normal, -taken));
    }
    if (separation >= 0 && row->impulse == 0 && contact->load == 0)
        return 0;
    double normal_change = row_solve_normal(row, separation, shift_per_impulse);
    Dvec3 impulse = dvec3_scale(row->normal, normal_change);
    obstacle_push(contact->obstacle, contact->arm, dvec3_negate(impulse));
    Dvec3 slip = row_slip(row, dvec3_sub(surface_point_velocity(&contact->surface_point),
                                         obstacle_velocity(contact->obstacle, contact->arm)));
    double inverse_mass = row->slip_inverse_mass + obstacle_inverse_mass(contact, slip);
    // A later pass may take back some of a load that an earlier one has already used, which leaves `load` negative.
    double pressing = maxd(row->impulse + contact->load, 0);
    Dvec3 friction_impulse = inverse_mass > 0 ? row_solve_friction(row, slip, inverse_mass, pressing) : (Dvec3){0};
    obstacle_push(contact->obstacle, contact->arm, dvec3_negate(friction_impulse));
    if (contact->supported)
        surface_point_pass_load(&contact->surface_point, normal_change);
    else
        surface_point_push(&contact->surface_point, dvec3_add(impulse, friction_impulse));
    contact->load = 0;
    contact->neighbour->touched = true;
    if (contact->obstacle->movable && normal_change > 0 && row->normal.y < -GROUND_COSINE)
        contact->obstacle->upholder = contact->surface_point.body->view.record->id;
    return dvec3_length_squared(dvec3_add(impulse, friction_impulse));
}

static bool is_tracked(const ObstacleContact *contact)
{
    return contact->sphere_distance > 0 && !contact->supported;
}

// Renews the plane between a face and the obstacle's inscribed sphere, and switches the contact off if the sphere has
// left by the face's border.
static void track_sphere(ObstacleContact *contact, double elapsed)
{
    assert(contact->surface_point.feature.count == 3 && contact->surface_point.body->model->kind == SOFT_CLOTH);
    const SoftObstacle *ball = contact->obstacle;
    const Dvec3 *points = contact->surface_point.body->view.points;
    const uint32_t *corners = contact->surface_point.feature.points;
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
    contact->arm = dvec3_scale(normal, contact->sphere_distance);
    contact->row.normal = normal;
    contact->row.offset = dvec3_dot(ball->center, normal) + contact->sphere_distance;
    contact->row.inverse_mass = contact->row.slip_inverse_mass =
        surface_point_inverse_mass_bound(&contact->surface_point);
}

void obstacles_begin_step(SoftBody *body, StepMoment moment)
{
    for (uint32_t i = 0; i < body->general.count; i++) {
        ObstacleContact *contact = body->general.items[i];
        row_reset(&contact->row);
        if (is_tracked(contact))
            track_sphere(contact, moment.elapsed);
        if (contact->supporting)
            solve_contact(contact, moment);
    }
}

// The same solve as above, in velocities, since the point's mass cancels. It has no branches, because whether a point
// presses or slips is unpredictable.
static void solve_resting(SoftBody *body, StepMoment moment)
{
    assert(!body->resting.count || !soft_is_solid(body->model));
    Dvec3 *points = body->view.nodes, *velocities = body->view.velocities;
    double rate = 1 / moment.step;
    array_each (const RestingPoint, rest, &body->resting) {
        Dvec3 *point = &points[rest->point], *velocity = &velocities[rest->point];
        double normal_change =
            maxd(rest->level + rest->rise * moment.elapsed - dvec3_dot(*point, rest->normal), 0) * rate;
        Dvec3 relative = dvec3_sub(*velocity, rest->ground);
        Dvec3 slip = dvec3_add_scaled(relative, rest->normal, -dvec3_dot(relative, rest->normal));
        double held = mind(rest->friction * normal_change / sqrt(dvec3_length_squared(slip) + DBL_MIN), 1);
        Dvec3 change = dvec3_add_scaled(dvec3_scale(rest->normal, normal_change), slip, -held);
        *velocity = dvec3_add(*velocity, change);
        *point = dvec3_add_scaled(*point, change, moment.step);
    }
}

// Contacts with a movable body all act on each other through it. After one pass, friction has acted against velocities
// that later contacts then changed, which can drive the body, and a wedged body has sunk. So they are repeated until a
// pass changes little. A solid's are repeated with its other contacts; see contact_passes.
static void solve_movable(SoftBody *body, StepMoment moment)
{
    ObstacleContact **contacts = body->general.items;
    int passes = soft_is_solid(body->model) ? 1 : MAX_MOVABLE_PASSES;
    double first = 0;
    for (int pass = 0; pass < passes; pass++) {
        double change = 0;
        for (uint32_t i = 0; i < body->movable_count; i++) {
            if (pass > 0 && is_tracked(contacts[i]))
                track_sphere(contacts[i], moment.elapsed);
            change += solve_contact(contacts[i], moment);
        }
        first = pass > 0 ? first : change;
        if (change <= MOVABLE_TOLERANCE * MOVABLE_TOLERANCE * first)
            return;
    }
}

void obstacles_solve(SoftBody *body, StepMoment moment)
{
    assert(body->movable_count <= body->general.count);
    assert(body->general.count + body->resting.count <= body->contacts.count);
    solve_movable(body, moment);
    for (uint32_t i = body->movable_count; i < body->general.count; i++)
        solve_contact(body->general.items[i], moment);
    solve_resting(body, moment);
}

// In each step the links draw the cloth into a load, and the contacts put it back. If that distance were not small
// beside the load, the cloth would come out on its other side.
void obstacles_measure(SoftBody *body)
{
    for (uint32_t i = 0; body->model->kind == SOFT_CLOTH && i < body->movable_count; i++) {
        const ObstacleContact *contact = body->general.items[i];
        double size = is_tracked(contact) ? contact->sphere_distance : contact->obstacle->shape->radius;
        double shift = contact->row.impulse * contact->row.inverse_mass * body->step;
        body->step_error = maxd(body->step_error, shift / (ALLOWED_CONTACT_SHIFT * size));
    }
}

void obstacles_project(SoftBody *body, double substep, bool *moved)
{
    if (soft_is_solid(body->model))
        return;
    bool disturbed = false;
    array_each (ObstacleContact, contact, &body->contacts) {
        const uint32_t *points = contact->surface_point.feature.points;
        if (moved ? !moved[points[0]] && !moved[points[1]] && !moved[points[2]]
                  : !contact->obstacle->movable && !disturbed)
            continue;
        // A point may use up some of its clearance, so that this seldom has to act.
        double separation = obstacle_separation(contact, substep) + body->model->radius * PROJECTION_SLOP;
        if (separation >= 0 || contact->row.inverse_mass <= 0)
            continue;
        surface_point_add(&contact->surface_point, body->view.nodes,
                          dvec3_scale(contact->row.normal, -separation / contact->row.inverse_mass));
        disturbed = true;
        for (int k = 0; moved && k < 3; k++)
            moved[points[k]] = true;
    }
}
