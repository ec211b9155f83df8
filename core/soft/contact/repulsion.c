// Solving the contacts among soft bodies.
#include "soft/contact/repulsion.h"

enum { MOST_LAYERS = 6 };
static const double catch_up_rate = 250;      // a second
static const double strongest_parting = 1000; // m/s²

static bool lend_backing(const SoftSurfacePoint *lower, const SoftSurfacePoint *upper, Dvec3 downwards)
{
    bool lent = false;
    if (!can_be_backed(upper->body) || !surface_point_is_backed(lower, downwards))
        return false;
    for (uint32_t k = 0; k < upper->part.count; k++) {
        if (upper->weights[k] > 0.25 && !backing_of(upper, k)) {
            upper->body->backings.items[upper->part.points[k]] = first_backing(lower);
            lent = true;
        }
    }
    return lent;
}

void repulsion_stack(const SoftContactArray *contacts)
{
    bool lent = true;
    for (int layer = 0; lent && layer < MOST_LAYERS; layer++) {
        lent = false;
        array_each (const SoftContact, contact, contacts)
            if (!contact->parting)
                lent |= lend_backing(&contact->surface_points[0], &contact->surface_points[1], contact->row.normal) ||
                        lend_backing(&contact->surface_points[1], &contact->surface_points[0],
                                     dvec3_negate(contact->row.normal));
    }
}

void repulsion_prepare(SoftContactArray *contacts)
{
    array_each (SoftContact, contact, contacts) {
        contact->row.mobility = contact->row.slip_mobility = 0;
        for (int side = 0; side < 2; side++) {
            if (contact->backed[side])
                continue;
            const SoftSurfacePoint *surface_point = &contact->surface_points[side];
            double bound = surface_point_mobility_bound(surface_point);
            contact->row.mobility += surface_point->body->model->kind == SOFT_MODAL
                                         ? surface_point_mobility(surface_point, contact->row.normal)
                                         : bound;
            contact->row.slip_mobility += bound;
        }
    }
}

static void solve_contact(SoftContact *contact, StepMoment moment)
{
    ContactRow *row = &contact->row;
    const SoftSurfacePoint *surface_points = contact->surface_points;
    double position = dvec3_dot(
        dvec3_sub(surface_point_position(&surface_points[0]), surface_point_position(&surface_points[1])), row->normal);
    double slack = row_slack(row, position, moment.elapsed);
    if ((slack >= 0 && row->impulse == 0) || row->mobility <= 0)
        return;
    if (contact->backed[0] || contact->backed[1]) {
        int lower = contact->backed[1];
        Dvec3 down = lower ? dvec3_negate(row->normal) : row->normal;
        double taken =
            surface_point_press_down(&surface_points[lower], down, row->mobility * moment.step, moment.elapsed, &slack);
        if (taken > 0)
            surface_point_push(&surface_points[!lower], dvec3_scale(down, -taken));
    }
    Dvec3 velocity = dvec3_sub(surface_point_velocity(&surface_points[0]), surface_point_velocity(&surface_points[1])),
          slip = row_slip(row, velocity);
    // Against a pin, a contact may be unable to hold. What it falls behind by must not become speed in one small step.
    double closing = row->recovery - dvec3_dot(velocity, row->normal);
    if (slack < 0)
        slack = maxd(slack, mind((catch_up_rate * slack - closing) * moment.step, 0));
    if (contact->parting)
        slack = maxd(slack, -strongest_parting * moment.step * moment.step);
    double pressed = row_solve_normal(row, slack, row->mobility * moment.step);
    Dvec3 impulse =
        dvec3_add_scaled(row_solve_friction(row, slip, row->slip_mobility, row->impulse), row->normal, pressed);
    for (int side = 0; side < 2; side++) {
        if (contact->backed[side])
            surface_point_pass_load(&surface_points[side], pressed);
        else
            surface_point_push(&surface_points[side], side ? dvec3_negate(impulse) : impulse);
    }
}

void repulsion_solve(SoftContactArray *contacts, StepMoment moment)
{
    array_each (SoftContact, contact, contacts) {
        if (moment.pass == 0)
            row_reset(&contact->row);
        if (moment.pass <
            maxu(contact_passes(contact->surface_points[0].body), contact_passes(contact->surface_points[1].body)))
            solve_contact(contact, moment);
    }
}
