#include "soft/contact/pulls.h"

#include "soft/site.h"

static const double pull_rate = 15, fastest_pull = 10; // a second, and m/s
static const double strongest_pull = 40;               // m/s², on all that hangs from the grab

void pulls_add(soft_body *body, const soft_grab *grab, const soft_clock *clock)
{
    double mass = body->model->mass;
    array_each (const soft_tie, tie, &body->ties) {
        double inverse_mass = dvec3_largest(tie->obstacle->inverse_mass) * tie->sharers;
        mass += inverse_mass > 0 ? 1 / inverse_mass : 0;
    }
    soft_site site = point_site(body, grab->point);
    dvec3 way = dvec3_sub(dvec3_sub(grab->target, grab->offset), site_position(&site));
    dvec3 velocity = limited(dvec3_scale(way, mind(pull_rate, 1 / clock->substep)), fastest_pull);
    array_push(&body->pulls, (soft_pull){grab->point, velocity, strongest_pull * mass});
}

void pulls_solve(soft_body *body)
{
    array_each (const soft_pull, pull, &body->pulls) {
        soft_site site = point_site(body, pull->point);
        double mobility = site_mobility_bound(&site);
        if (mobility > 0)
            site_push(&site, limited(dvec3_scale(dvec3_sub(pull->velocity, site_velocity(&site)), 1 / mobility),
                                     pull->force * body->step));
    }
}
