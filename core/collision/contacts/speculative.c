// Which points of a pair matter in the coming tick.
//
// The solver treats a point that is still apart as a wall that may be reached but not passed. That stops a body at any
// speed, but a wall has no edge, so a point is kept only if the body will really get there.
#include "collision/contacts/speculative.h"

static SpeculativePair forecast_pair(const ContactUpdate *update, Contact *contact)
{
    const BodySet *bodies = update->bodies;
    const BodyTraits *a = body_traits_of(bodies, contact->a), *b = body_traits_of(bodies, contact->b);
    return (SpeculativePair){update,
                             contact,
                             a,
                             b,
                             shapes_of(bodies, contact->a, contact->b),
                             pair_margin(a, b),
                             pair_slop(a, b),
                             vec3_sub(bodies->travels.items[contact->b].ahead, bodies->travels.items[contact->a].ahead),
                             vec3_scale(bodies->motions.items[contact->a].angular_velocity, update->duration),
                             vec3_scale(bodies->motions.items[contact->b].angular_velocity, update->duration)};
}

typedef struct {
    float least;    // separation now
    float arrival;  // in ticks, when the first point lands
    float approach; // the most that a point which lands soon closes in a tick
    Vec3 normal;
} ManifoldForecast;

static const float soon = 1.25f; // ticks, with a little over for what the forecast leaves out

// Drops the points that are far, and stay so.
static ManifoldForecast trim_manifold(const SpeculativePair *view, LocalManifold *manifold)
{
    ManifoldForecast forecast = {FLT_MAX, FLT_MAX, 0, manifold->normal};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < manifold->count; i++) {
        ManifoldPoint point = manifold->points[i];
        // A point that is apart goes on b's surface, where b will be touched.
        point.position = vec3_add_scaled(point.position, manifold->normal, maxf(point.separation, 0) / 2);
        float closing = maxf(-opening(view, manifold->normal, point.position), 0);
        forecast.least = minf(forecast.least, point.separation);
        forecast.arrival = minf(forecast.arrival, (maxf(point.separation, 0) + 4 * view->slop) / (closing + 1e-20f));
        forecast.approach = maxf(forecast.approach, point.separation < soon * closing ? closing : 0);
        manifold->points[kept] = point;
        kept += point.separation - closing < view->margin;
    }
    manifold->count = kept;
    return forecast;
}

// Takes the patch where the shapes meet, and works its separations back to now.
static void take_manifold_at(const SpeculativePair *view, const Trajectory *a, const Trajectory *b, double time,
                             CollideScratch *scratch)
{
    LocalManifoldArray *local_manifolds = &scratch->local_manifolds;
    SpeculativePair then = *view;
    then.shapes = trajectories_at(a, b, time);
    collide_solids(&then.shapes, &(SolidQuery){.margin = 2 * view->margin, .axis = view->pair->axis}, local_manifolds);
    if (local_manifolds->count < 2)
        return;
    LocalManifold *manifold = local_manifolds->items;
    *manifold = array_pop(local_manifolds);
    // A turn carries the points along arcs, which the solver takes as lines; as it began apart, so must they.
    for (ManifoldPoint *point = manifold->points; point < manifold->points + manifold->count; point++)
        point->separation =
            maxf(point->separation - (float)time * opening(&then, manifold->normal, point->position), 0);
}

static bool carries_load(const SpeculativePair *view, Vec3 normal)
{
    // The only patch of two convex shapes stays the same one however it turns.
    float alike = view->pair->flags & CONTACT_CONCAVE ? 0.9999f : -1;
    manifolds_each (at, view->update->contacts, view->pair) {
        const Manifold *manifold = &view->update->contacts->manifolds.items[at];
        if (manifold->impulse > 0 && vec3_dot(manifold->normal, normal) > alike)
            return true;
    }
    return false;
}

// A patch that is closing may never land: the body may only pass a corner, or slide over the seam of two tiles.
// Meshes and terrain know their own seams.
static bool is_doubtful(const SpeculativePair *view, const LocalManifold *manifold, ManifoldForecast forecast)
{
    const float farthest_arrival = 96;
    const carom_shape *a = view->shapes.a, *b = view->shapes.b;
    bool closing = forecast.least > view->margin
                       ? forecast.arrival < soon
                       : forecast.arrival < farthest_arrival && !(view->a->flags & BODY_DYNAMIC);
    return closing && forecast.least >= -view->slop && a->solid.kind != CONVEX_HALF_SPACE &&
           a->category != CATEGORY_CONCAVE && b->category != CATEGORY_CONCAVE && !carries_load(view, manifold->normal);
}

static bool confirm_landing(const SpeculativePair *view, ManifoldForecast forecast, CollideScratch *scratch)
{
    Trajectory a, b;
    forecast_paths(view, &a, &b);
    // Gravity across the patch is left out: it would sink a body into the side of the tile after the one that holds it.
    const BodyMotion *motions = view->update->bodies->motions.items;
    Vec3 coasting =
        vec3_scale(vec3_sub(motions[view->pair->b].velocity, motions[view->pair->a].velocity), view->update->duration);
    b.velocity =
        vec3_add_scaled(coasting, forecast.normal, vec3_dot(vec3_sub(view->advance, coasting), forecast.normal));
    double time;
    ImpactSearch search = {.to = maxf(forecast.arrival, soon),
                           .slop = view->slop,
                           .depth = 2 * view->slop,
                           .touching_depth = 2 * view->slop};
    ImpactResult result = time_of_impact(&a, &b, &search, scratch, &time);
    if (result == IMPACT_FOUND && forecast.least > view->margin && !(view->pair->flags & CONTACT_CONCAVE))
        take_manifold_at(view, &a, &b, time, scratch);
    if (result == IMPACT_NONE) {
        view->pair->axis = (Vec3){0};
        view->pair->motion_bound = 0;
    }
    return result != IMPACT_NONE;
}

static bool is_penalty(const SpeculativePair *view)
{
    const BodySettings *settings = view->update->bodies->settings.items;
    return view->pair->flags & CONTACT_COMPLIANT &&
           settings[view->pair->a].stiffness + settings[view->pair->b].stiffness > 0;
}

// Past this much motion in a tick, a body may bounce or spin away from where its points were found.
static float solver_reach(const SpeculativePair *view)
{
    const BodyTraits *smaller = view->a->radius < view->b->radius ? view->a : view->b;
    float thickness = (view->pair->flags & CONTACT_CONCAVE ? 1.0f : 2.0f) * smaller->inner_radius;
    return maxf(thickness, 0.5f * smaller->radius);
}

// What rides in a spinning drum is not fast against it.
static float relative_reach(const SpeculativePair *view, float reach)
{
    if (view->shapes.a->category == CATEGORY_CONVEX)
        return reach;
    float turning = view->shapes.b->symmetry == SYMMETRY_SPHERICAL
                        ? 0
                        : vec3_distance(view->rotation_vector_a, view->rotation_vector_b);
    return minf(reach, vec3_length(advance_seen_from_a(view)) + turning * view->b->radius);
}

// Looks as far as the pair can move if `ahead`, and returns a lower bound on its separation.
static float find_manifolds(SpeculativePair *view, float reach, bool ahead, TestBudget *budget, CollideScratch *scratch)
{
    Contact *contact = view->pair;
    if (contact->flags & CONTACT_CONCAVE)
        return collide_speculative_concave(view, reach, ahead ? reach : 0, budget, scratch);
    const BodyTravel *travels = view->update->bodies->travels.items;
    const ContactSet *contacts = view->update->contacts;
    SolidQuery query = {
        .margin = view->margin, .axis = contact->axis, .hint = &contacts->hints.items[contact - contacts->pairs.items]};
    if (ahead) {
        query.margin += travels[contact->a].angular_ahead + travels[contact->b].angular_ahead;
        query.advance = view->advance;
    }
    float separation = collide_solids(&view->shapes, &query, &scratch->local_manifolds);
    contact->axis = query.axis;
    return separation;
}

// The speed of approach from which a landing is the impact stage's business.
static float least_impact(const SpeculativePair *view)
{
    const float crushing_speed = 1;
    return minf(pair_restitution(view->a, view->b) > 0 ? view->update->bounce_threshold : FLT_MAX,
                pair_crushes(view->a, view->b) ? crushing_speed : FLT_MAX);
}

bool collide_speculative(const ContactUpdate *update, Contact *contact, float reach, TestBudget *budget,
                         CollideScratch *scratch, Vec3 *offset)
{
    SpeculativePair view = forecast_pair(update, contact);
    bool penalty = is_penalty(&view), needs_ccd = relative_reach(&view, reach) > solver_reach(&view) && !penalty;
    float separation = find_manifolds(&view, reach, !needs_ccd, budget, scratch);
    contact->motion_bound = separation - view.margin / 2;
    *offset = narrow(view.shapes.offset);
    LocalManifoldArray *local_manifolds = &scratch->local_manifolds;
    if (local_manifolds->count == 0)
        return needs_ccd && separation < reach;

    float bounce = penalty ? FLT_MAX : least_impact(&view) * update->duration;
    ManifoldForecast forecast = {0}, latest_doubt = {0};
    uint32_t kept = 0, certain = 0; // the doubtful patches come last
    array_each (LocalManifold, manifold, local_manifolds) {
        forecast = trim_manifold(&view, manifold);
        // Bodies that were put inside each other are being pushed about, which is no impact to rebound from.
        bool rebounds = forecast.approach > bounce && forecast.least > -2 * view.margin;
        needs_ccd |= rebounds;
        if (manifold->count == 0 || rebounds)
            continue;
        local_manifolds->items[kept++] = *manifold;
        if (is_doubtful(&view, manifold, forecast)) {
            latest_doubt = forecast.arrival > latest_doubt.arrival ? forecast : latest_doubt;
        } else if (++certain < kept) {
            LocalManifold first_doubtful = local_manifolds->items[certain - 1];
            local_manifolds->items[certain - 1] = *manifold;
            local_manifolds->items[kept - 1] = first_doubtful;
        }
    }
    local_manifolds->count = kept;
    bool passes = certain < kept && !confirm_landing(&view, latest_doubt, scratch);
    local_manifolds->count = passes ? certain : local_manifolds->count;
    // The solver follows the points' separations, which is as good as finding them again until the pair has shifted.
    if (local_manifolds->count)
        contact->motion_bound =
            needs_ccd || passes || penalty || forecast.least > view.margin ? 0 : minf(view.margin / 2, bounce);
    return needs_ccd;
}
