#include "soft/contact/internal_edges.h"

#include "geometry/triangle.h"
#include "soft/contact/rows.h"
#include "soft/contact/tuning.h"

// The obstacle's support function: it lies wholly behind the plane at this level.
static double obstacle_level(const SoftObstacle *obstacle, Dvec3 normal)
{
    return dvec3_dot(obstacle->center, normal) +
           shape_reach(obstacle->shape, narrow(dmat3_apply_transposed(obstacle->axes, normal)));
}

// Changes a contact's normal, and keeps its gap.
static void set_contact_normal(ObstacleContact *contact, Dvec3 normal)
{
    assert(is_unit_normal(normal));
    contact->row.offset +=
        dvec3_dot(surface_point_position(&contact->surface_point), dvec3_sub(normal, contact->row.normal));
    contact->row.normal = normal;
}

static bool is_hidden_by(const ObstacleContact *contact, const ObstacleContact *ground)
{
    Dvec3 normal = ground->row.normal;
    if (ground->obstacle == contact->obstacle || dvec3_dot(normal, contact->row.normal) > PARALLEL_COSINE)
        return false;
    SoftBody *body = contact->surface_point.body;
    double level = ground->row.offset - body->model->radius, tolerance = contact_tolerance(body->model);
    for (uint32_t i = 0; contact->surface_point.feature.count > 1 && i < contact->surface_point.feature.count; i++)
        if (dvec3_dot(starting_point(body, contact->surface_point.feature.points[i]), normal) < level - tolerance)
            return false;
    return obstacle_level(contact->obstacle, normal) < level + tolerance * HIDDEN_HEIGHT;
}

// Links the contacts of each vertex into a list.
static void list_by_point(SoftBody *body)
{
    array_resize(&body->last_contacts, body->model->point_count);
    array_zero(&body->last_contacts);
    array_each (ObstacleContact, contact, &body->contacts) {
        if (contact->surface_point.feature.count > 1)
            continue;
        ObstacleContact **last = &body->last_contacts.items[contact->surface_point.feature.points[0]];
        contact->earlier = *last;
        *last = contact;
    }
}

static const ObstacleContact *ground_that_hides(const ObstacleContact *contact)
{
    const SoftSurfacePoint *surface_point = &contact->surface_point;
    for (uint32_t i = 0; i < surface_point->feature.count; i++) {
        const ObstacleContact *ground = surface_point->body->last_contacts.items[surface_point->feature.points[i]];
        for (int tried = 0; ground && tried < MAX_GROUNDS; tried++, ground = ground->earlier)
            if (is_hidden_by(contact, ground))
                return ground;
    }
    return NULL;
}

// A solid's outward normal: that of the surface point's face, or for a vertex or an edge, of a face at one of its ends.
static Dvec3 surface_normal(const SoftSurfacePoint *surface_point, uint32_t end)
{
    assert(soft_is_solid(surface_point->body->model) && end < 2);
    const carom_soft_model *model = surface_point->body->model;
    const uint32_t *corners = surface_point->feature.points;
    if (surface_point->feature.count < 3)
        corners = model->faces.items[model->point_faces[corners[end]]].corners;
    Triangle face;
    for (int k = 0; k < 3; k++)
        face.corners[k] = starting_point(surface_point->body, corners[k]);
    return dvec3_unit(triangle_cross(&face));
}

// A load sinks a little between a solid's points, but must slide along the solid's surface, so the contact takes that
// normal.
static void follow_surface(ObstacleContact *contact)
{
    const SoftBody *body = contact->surface_point.body;
    Dvec3 inwards = dvec3_negate(surface_normal(&contact->surface_point, 0));
    if (dvec3_dot(inwards, contact->row.normal) < FLUSH_COSINE &&
        obstacle_level(contact->obstacle, inwards) <
            dvec3_dot(surface_point_position(&contact->surface_point), inwards) +
                SOLID_SINK * contact_tolerance(body->model))
        set_contact_normal(contact, inwards);
}

void fix_ground_normals(SoftBody *body)
{
    array_each (ObstacleContact, contact, &body->contacts)
        if (soft_is_solid(body->model) && contact->obstacle->movable && contact->surface_point.feature.count < 3)
            follow_surface(contact);
    if (body->neighbours.count < 2)
        return;
    list_by_point(body);
    array_each (ObstacleContact, contact, &body->contacts) {
        const ObstacleContact *ground = ground_that_hides(contact);
        if (ground)
            set_contact_normal(contact, ground->row.normal);
    }
}

// Whether the obstacle stays above the surface point, so that it cannot be pushing it sideways.
static bool passes_over(const ObstacleContact *contact, Dvec3 down)
{
    const SoftSurfacePoint *surface_point = &contact->surface_point;
    return obstacle_level(contact->obstacle, down) <
           dvec3_dot(surface_point_position(surface_point), down) - surface_point->body->model->radius * LOAD_CLEARANCE;
}

bool fix_load_normal(ObstacleContact *contact)
{
    assert(contact->obstacle->movable);
    const SoftSurfacePoint *surface_point = &contact->surface_point;
    if (!first_support(surface_point))
        return false;
    Dvec3 down = dvec3_negate(first_support(surface_point)->row.normal);
    if (!surface_point_claim_support(surface_point, contact->row.normal) &&
        !(passes_over(contact, down) && surface_point_claim_support(surface_point, down)))
        return false;
    set_contact_normal(contact, down);
    return true;
}

Dvec3 grazing_normal(const SoftSurfacePoint surface_points[2], Dvec3 between, double gap, Dvec3 approach)
{
    Dvec3 best = dvec3_unit(between);
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t side = i / 2;
        const SoftSurfacePoint *surface_point = &surface_points[side];
        // Only a firm surface stays flat under what slides on it.
        if (!soft_is_solid(surface_point->body->model) && !first_support(surface_point))
            continue;
        Dvec3 outwards = first_support(surface_point) ? first_support(surface_point)->row.normal
                                                      : surface_normal(surface_point, i % 2);
        Dvec3 normal = side ? outwards : dvec3_negate(outwards);
        if (dvec3_dot(between, normal) > GRAZING_GAP * gap && dvec3_dot(approach, normal) < dvec3_dot(approach, best))
            best = normal;
    }
    return best;
}
