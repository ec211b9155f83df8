#include "soft/contact/seams.h"

#include "geometry/triangle.h"
#include "soft/contact/rows.h"

enum { MAX_GROUNDS = 8 }; // contacts of one point that are tried as its ground; eight boxes can meet at a corner
static const double parallel = 0.99999;   // the cosine between normals that need no turning
static const double flush = 0.9999;       // and above which a load's face is truer than a solid's
static const double skimming_share = 0.8; // of the gap, which a site must keep above a surface to skim it

// The obstacle lies wholly behind the plane at this level.
static double obstacle_level(const SoftObstacle *obstacle, Dvec3 normal)
{
    return dvec3_dot(obstacle->center, normal) +
           shape_reach(obstacle->shape, narrow(dmat3_apply_transposed(obstacle->axes, normal)));
}

// Keeps the gap.
static void turn_contact(ObstacleContact *contact, Dvec3 normal)
{
    contact->row.offset +=
        dvec3_dot(surface_point_position(&contact->surface_point), dvec3_sub(normal, contact->row.normal));
    contact->row.normal = normal;
}

static bool is_hidden_by(const ObstacleContact *contact, const ObstacleContact *ground)
{
    Dvec3 normal = ground->row.normal;
    if (ground->obstacle == contact->obstacle || dvec3_dot(normal, contact->row.normal) > parallel)
        return false;
    SoftBody *body = contact->surface_point.body;
    double level = ground->row.offset - body->model->radius, slack = allowed_bulge(body->model);
    for (uint32_t i = 0; contact->surface_point.part.count > 1 && i < contact->surface_point.part.count; i++)
        if (dvec3_dot(starting_point(body, contact->surface_point.part.points[i]), normal) < level - slack)
            return false;
    return obstacle_level(contact->obstacle, normal) < level + slack / 4;
}

// Chains each point's own contacts together.
static void list_by_point(SoftBody *body)
{
    array_resize(&body->last_contacts, body->model->point_count);
    array_zero(&body->last_contacts);
    array_each (ObstacleContact, contact, &body->contacts) {
        if (contact->surface_point.part.count > 1)
            continue;
        ObstacleContact **last = &body->last_contacts.items[contact->surface_point.part.points[0]];
        contact->earlier = *last;
        *last = contact;
    }
}

static const ObstacleContact *ground_that_hides(const ObstacleContact *contact)
{
    const SoftSurfacePoint *surface_point = &contact->surface_point;
    for (uint32_t i = 0; i < surface_point->part.count; i++) {
        const ObstacleContact *ground = surface_point->body->last_contacts.items[surface_point->part.points[i]];
        for (int tried = 0; ground && tried < MAX_GROUNDS; tried++, ground = ground->earlier)
            if (is_hidden_by(contact, ground))
                return ground;
    }
    return NULL;
}

// Of a solid, at the site's face, or else at a face of one of its ends.
static Dvec3 surface_normal(const SoftSurfacePoint *surface_point, uint32_t end)
{
    const carom_soft_model *model = surface_point->body->model;
    const uint32_t *corners = surface_point->part.points;
    if (surface_point->part.count < 3)
        corners = model->faces.items[model->point_faces[corners[end]]].corners;
    Triangle face;
    for (int k = 0; k < 3; k++)
        face.corners[k] = starting_point(surface_point->body, corners[k]);
    return dvec3_unit(triangle_cross(&face));
}

// A load sinks a little between a solid's points, but should slide on its surface.
static void follow_surface(ObstacleContact *contact)
{
    const SoftBody *body = contact->surface_point.body;
    Dvec3 inwards = dvec3_negate(surface_normal(&contact->surface_point, 0));
    if (dvec3_dot(inwards, contact->row.normal) < flush &&
        obstacle_level(contact->obstacle, inwards) <
            dvec3_dot(surface_point_position(&contact->surface_point), inwards) + 1.5 * allowed_bulge(body->model))
        turn_contact(contact, inwards);
}

void seams_smooth(SoftBody *body)
{
    array_each (ObstacleContact, contact, &body->contacts)
        if (soft_is_solid(body->model) && contact->obstacle->movable && contact->surface_point.part.count < 3)
            follow_surface(contact);
    if (body->neighbours.count < 2)
        return;
    list_by_point(body);
    array_each (ObstacleContact, contact, &body->contacts) {
        const ObstacleContact *ground = ground_that_hides(contact);
        if (ground)
            turn_contact(contact, ground->row.normal);
    }
}

// Between points, a load sinks to half their radius.
static bool passes_over(const ObstacleContact *contact, Dvec3 down)
{
    const SoftSurfacePoint *surface_point = &contact->surface_point;
    return obstacle_level(contact->obstacle, down) <
           dvec3_dot(surface_point_position(surface_point), down) - surface_point->body->model->radius / 4;
}

bool seams_lie_flat(ObstacleContact *contact)
{
    const SoftSurfacePoint *surface_point = &contact->surface_point;
    if (!first_backing(surface_point))
        return false;
    Dvec3 down = dvec3_negate(first_backing(surface_point)->row.normal);
    if (!surface_point_lean(surface_point, contact->row.normal) &&
        !(passes_over(contact, down) && surface_point_lean(surface_point, down)))
        return false;
    turn_contact(contact, down);
    return true;
}

Dvec3 seams_skim(const SoftSurfacePoint surface_points[2], Dvec3 between, double gap, Dvec3 approach)
{
    Dvec3 best = dvec3_unit(between);
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t side = i / 2;
        const SoftSurfacePoint *surface_point = &surface_points[side];
        // Only a firm surface stays flat under what slides on it.
        if (!soft_is_solid(surface_point->body->model) && !first_backing(surface_point))
            continue;
        Dvec3 outwards = first_backing(surface_point) ? first_backing(surface_point)->row.normal
                                                      : surface_normal(surface_point, i % 2);
        Dvec3 normal = side ? outwards : dvec3_negate(outwards);
        if (dvec3_dot(between, normal) > skimming_share * gap &&
            dvec3_dot(approach, normal) < dvec3_dot(approach, best))
            best = normal;
    }
    return best;
}
