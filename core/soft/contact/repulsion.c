// Solving the contacts among soft bodies.
#include "soft/contact/repulsion.h"
#include "soft/contact/tuning.h"

static bool pass_support_up(const SoftSurfacePoint *lower, const SoftSurfacePoint *upper, Dvec3 downwards)
{
    bool lent = false;
    if (!can_be_supported(upper->body) || !surface_point_is_supported(lower, downwards))
        return false;
    for (uint32_t k = 0; k < upper->feature.count; k++) {
        if (upper->weights[k] > SUPPORT_WEIGHT && !support_of(upper, k)) {
            upper->body->supports.items[upper->feature.points[k]] = first_support(lower);
            lent = true;
        }
    }
    return lent;
}

void repulsion_propagate_support(const SoftContactArray *contacts)
{
    bool lent = true;
    for (int layer = 0; lent && layer < MAX_SUPPORT_LAYERS; layer++) {
        lent = false;
        array_each (const SoftContact, contact, contacts)
            if (!contact->untangling)
                lent |=
                    pass_support_up(&contact->surface_points[0], &contact->surface_points[1], contact->row.normal) ||
                    pass_support_up(&contact->surface_points[1], &contact->surface_points[0],
                                    dvec3_negate(contact->row.normal));
    }
}

void repulsion_prepare(SoftContactArray *contacts)
{
    array_each (SoftContact, contact, contacts) {
        contact->row.inverse_mass = contact->row.slip_inverse_mass = 0;
        for (int side = 0; side < 2; side++) {
            if (contact->supported[side])
                continue;
            const SoftSurfacePoint *surface_point = &contact->surface_points[side];
            double bound = surface_point_inverse_mass_bound(surface_point);
            contact->row.inverse_mass += surface_point->body->model->kind == SOFT_MODAL
                                             ? surface_point_inverse_mass(surface_point, contact->row.normal)
                                             : bound;
            contact->row.slip_inverse_mass += bound;
        }
    }
}

static void solve_contact(SoftContact *contact, StepMoment moment)
{
    assert(contact->surface_points[0].body->step == moment.step &&
           contact->surface_points[1].body->step == moment.step);
    ContactRow *row = &contact->row;
    const SoftSurfacePoint *surface_points = contact->surface_points;
    double position = dvec3_dot(
        dvec3_sub(surface_point_position(&surface_points[0]), surface_point_position(&surface_points[1])), row->normal);
    double separation = row_separation(row, position, moment.elapsed);
    if (row->inverse_mass <= 0)
        return;
    if (contact->supported[0] || contact->supported[1]) {
        int lower = contact->supported[1];
        Dvec3 down = lower ? dvec3_negate(row->normal) : row->normal;
        double taken = surface_point_press_down(&surface_points[lower], down, row->inverse_mass * moment.step,
                                                moment.elapsed, &separation);
        if (taken > 0)
            surface_point_push(&surface_points[!lower], dvec3_scale(down, -taken));
    }
    if (separation >= 0 && row->impulse == 0)
        return;
    Dvec3 velocity = dvec3_sub(surface_point_velocity(&surface_points[0]), surface_point_velocity(&surface_points[1])),
          slip = row_slip(row, velocity);
    // A pin may overpower a contact. Correcting all the error in one small step would then give a huge speed, so the
    // correction stops the approach and adds only CATCH_UP_RATE times the error.
    double closing = row->recovery_speed - dvec3_dot(velocity, row->normal);
    if (separation < 0)
        separation = maxd(separation, mind((CATCH_UP_RATE * separation - closing) * moment.step, 0));
    if (contact->untangling)
        separation = maxd(separation, -MAX_UNTANGLING_ACCELERATION * moment.step * moment.step);
    double normal_change = row_solve_normal(row, separation, row->inverse_mass * moment.step);
    Dvec3 impulse = dvec3_add_scaled(row_solve_friction(row, slip, row->slip_inverse_mass, row->impulse), row->normal,
                                     normal_change);
    for (int side = 0; side < 2; side++) {
        if (contact->supported[side])
            surface_point_pass_load(&surface_points[side], normal_change);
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
