// Speculative contacts: the solver also gets points that are still apart, and lets each close its gap but no more.
//
// That stops a body at any speed. But the solver treats such a point as an endless plane, which would also stop a body
// that only passes near a corner, or slides over the seam between two tiles (a ghost collision). So a doubtful manifold
// is kept only if a time-of-impact search shows that the shapes really meet.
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
    float arrival;  // in ticks, when the first point is GHOST_SEARCH_DEPTH_SLOPS deep
    float approach; // the most that a point which lands soon closes in a tick
    Vec3 normal;
} Landing;

// Drops the points that will still be over a margin apart after the tick, and forecasts when the others land.
static Landing trim_manifold(const SpeculativePair *forecast, LocalManifold *manifold)
{
    Landing landing = {FLT_MAX, FLT_MAX, 0, manifold->normal};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < manifold->count; i++) {
        ManifoldPoint point = manifold->points[i];
        // A point that is apart goes on b's surface, where b will be touched.
        point.position = vec3_add_scaled(point.position, manifold->normal, maxf(point.separation, 0) / 2);
        float closing = maxf(-separation_change(forecast, manifold->normal, point.position), 0);
        landing.least = minf(landing.least, point.separation);
        landing.arrival =
            minf(landing.arrival,
                 (maxf(point.separation, 0) + GHOST_SEARCH_DEPTH_SLOPS * forecast->slop) / (closing + 1e-20f));
        landing.approach = maxf(landing.approach, point.separation < LANDS_SOON * closing ? closing : 0);
        manifold->points[kept] = point;
        kept += point.separation - closing < forecast->margin;
    }
    manifold->count = kept;
    return landing;
}

// Replaces the manifold with the one at the time of impact, and extrapolates its separations back to now.
static void take_manifold_at(const SpeculativePair *forecast, const Trajectory *a, const Trajectory *b, double time,
                             CollideScratch *scratch, Vec3 *offset)
{
    LocalManifoldArray *local_manifolds = &scratch->local_manifolds;
    SpeculativePair then = *forecast;
    then.shapes = trajectories_at(a, b, time);
    collide_convex(&then.shapes, &(ConvexQuery){.margin = 2 * forecast->margin, .axis = forecast->pair->axis},
                   local_manifolds);
    if (local_manifolds->count < 2)
        return;
    LocalManifold *manifold = local_manifolds->items;
    *manifold = array_pop(local_manifolds);
    *offset = narrow(then.shapes.offset);
    // The points move along arcs, which this takes as lines. The shapes are apart now, so no separation may be
    // negative.
    for (ManifoldPoint *point = manifold->points; point < manifold->points + manifold->count; point++)
        point->separation =
            maxf(point->separation - (float)time * separation_change(&then, manifold->normal, point->position), 0);
}

static bool carries_load(const SpeculativePair *forecast, Vec3 normal)
{
    // The only manifold of two convex shapes stays the same one however it turns.
    float alike = forecast->pair->flags & CONTACT_CONCAVE ? SAME_NORMAL_COSINE : -1;
    manifolds_each (at, forecast->update->contacts, forecast->pair) {
        const Manifold *manifold = &forecast->update->contacts->manifolds.items[at];
        if (manifold->impulse > 0 && vec3_dot(manifold->normal, normal) > alike)
            return true;
    }
    return false;
}

// Whether a manifold that is closing may be a ghost collision. Meshes and terrain deal with their own inner edges.
static bool may_be_ghost(const SpeculativePair *forecast, const LocalManifold *manifold, Landing landing)
{
    const carom_shape *a = forecast->shapes.a, *b = forecast->shapes.b;
    bool is_track = !(forecast->a->flags & BODY_DYNAMIC) ||
                    body_is_jointed(forecast->update->bodies, forecast->pair->a) ||
                    body_is_jointed(forecast->update->bodies, forecast->pair->b);
    bool closing = landing.least > forecast->margin ? landing.arrival < LANDS_SOON
                                                    : landing.arrival < FARTHEST_LANDING && is_track;
    return closing && landing.least >= -forecast->slop && a->solid.kind != CONVEX_HALF_SPACE &&
           a->category != CATEGORY_CONCAVE && b->category != CATEGORY_CONCAVE &&
           !carries_load(forecast, manifold->normal);
}

// Whether the shapes meet along their forecast paths.
static bool confirm_landing(const SpeculativePair *forecast, Landing landing, CollideScratch *scratch, Vec3 *offset)
{
    Trajectory a, b;
    forecast_paths(forecast, &a, &b);
    // Only gravity along the normal counts. The rest would sink a sliding body below the edge of the next tile.
    const BodyMotion *motions = forecast->update->bodies->motions.items;
    Vec3 coasting = vec3_scale(vec3_sub(motions[forecast->pair->b].velocity, motions[forecast->pair->a].velocity),
                               forecast->update->duration);
    b.velocity =
        vec3_add_scaled(coasting, landing.normal, vec3_dot(vec3_sub(forecast->advance, coasting), landing.normal));
    double time;
    ToiInput search = {.to = maxf(landing.arrival, LANDS_SOON),
                       .slop = forecast->slop,
                       .depth = GHOST_HIT_DEPTH_SLOPS * forecast->slop,
                       .touching_depth = GHOST_HIT_DEPTH_SLOPS * forecast->slop};
    ToiResult result = body_time_of_impact(forecast_bodies(forecast), MEET_SOLIDS, &a, &b, &search, scratch, &time);
    if (result == TOI_HIT && landing.least > forecast->margin && !(forecast->pair->flags & CONTACT_CONCAVE))
        take_manifold_at(forecast, &a, &b, time, scratch, offset);
    if (result == TOI_NONE) {
        forecast->pair->axis = (Vec3){0};
        forecast->pair->motion_bound = 0;
    }
    return result != TOI_NONE;
}

static bool is_penalty(const SpeculativePair *forecast)
{
    const BodySettings *settings = forecast->update->bodies->settings.items;
    return forecast->pair->flags & CONTACT_COMPLIANT &&
           settings[forecast->pair->a].stiffness + settings[forecast->pair->b].stiffness > 0;
}

// The most motion in a tick that the solver is trusted with: the smaller body's thickness (half of it in a concave
// pair), and at least half its bounding radius. Past that, a body may bounce or spin away from its points.
static float max_travel_without_ccd(const SpeculativePair *forecast)
{
    const BodyTraits *smaller = forecast->a->radius < forecast->b->radius ? forecast->a : forecast->b;
    float thickness = (forecast->pair->flags & CONTACT_CONCAVE ? 1.0f : 2.0f) * smaller->inner_radius;
    return maxf(thickness, 0.5f * smaller->radius);
}

// The reach in a's own frame, in which a load that rides in a spinning drum is slow.
static float relative_reach(const SpeculativePair *forecast, float reach)
{
    if (forecast->shapes.a->category == CATEGORY_CONVEX)
        return reach;
    float turning = forecast->shapes.b->symmetry == SYMMETRY_SPHERICAL
                        ? 0
                        : vec3_distance(forecast->rotation_vector_a, forecast->rotation_vector_b);
    return minf(reach, vec3_length(advance_seen_from_a(forecast)) + turning * forecast->b->radius);
}

static ConvexQuery query_ahead(const BodySet *bodies, const Contact *contact)
{
    const BodyTravel *a = &bodies->travels.items[contact->a], *b = &bodies->travels.items[contact->b];
    float margin = pair_margin(body_traits_of(bodies, contact->a), body_traits_of(bodies, contact->b));
    return (ConvexQuery){margin + (a->angular_ahead + b->angular_ahead), .advance = vec3_sub(b->ahead, a->ahead)};
}

bool stage_speculative(const ContactUpdate *update, const Contact *contact, BoxPair *staged)
{
    if (contact->flags & (CONTACT_CONCAVE | CONTACT_SENSOR | CONTACT_JOINED) ||
        body_shape(update->bodies, contact->b)->solid.kind != CONVEX_BOX)
        return false;
    ShapePair shapes = shapes_of(update->bodies, contact->a, contact->b);
    ConvexQuery query = query_ahead(update->bodies, contact);
    return stage_box_pair(&shapes, &query, staged);
}

// Looks as far as the pair can move if `ahead`, and returns a lower bound on its separation.
static float find_manifolds(SpeculativePair *forecast, float reach, bool ahead, const BoxContact *boxes,
                            TestBudget *budget, CollideScratch *scratch)
{
    Contact *contact = forecast->pair;
    if (contact->flags & CONTACT_CONCAVE)
        return collide_speculative_concave(forecast, reach, ahead ? reach : 0, budget, scratch);
    const ContactSet *contacts = forecast->update->contacts;
    ConvexQuery query =
        ahead ? query_ahead(forecast->update->bodies, contact) : (ConvexQuery){.margin = forecast->margin};
    query.axis = contact->axis;
    query.hint = &contacts->hints.items[contact - contacts->pairs.items];
    query.boxes = ahead ? boxes : NULL;
    float separation = collide_convex(&forecast->shapes, &query, &scratch->local_manifolds);
    contact->axis = query.axis;
    return separation;
}

bool collide_speculative(const ContactUpdate *update, Contact *contact, float reach, const BoxContact *boxes,
                         TestBudget *budget, CollideScratch *scratch, Vec3 *offset)
{
    assert(!(contact->flags & (CONTACT_SENSOR | CONTACT_JOINED)));
    assert(scratch->local_manifolds.count == 0);
    SpeculativePair forecast = forecast_pair(update, contact);
    bool penalty = is_penalty(&forecast),
         needs_ccd = relative_reach(&forecast, reach) > max_travel_without_ccd(&forecast) && !penalty;
    // A jointed body must not fly free after a time of impact, so it takes its impacts in the solver.
    bool is_jointed = body_is_jointed(update->bodies, contact->a) || body_is_jointed(update->bodies, contact->b);
    bool looks_ahead = !needs_ccd || (is_jointed && !(contact->flags & CONTACT_CONCAVE));
    float separation = find_manifolds(&forecast, reach, looks_ahead, boxes, budget, scratch);
    contact->flags &= ~CONTACT_TRACKED;
    contact->motion_bound = separation - forecast.margin / 2;
    *offset = narrow(forecast.shapes.offset);
    LocalManifoldArray *local_manifolds = &scratch->local_manifolds;
    bool may_meet = local_manifolds->count || (!looks_ahead && separation < reach);
    bool is_elastic = pair_restitution(forecast.a, forecast.b) > 0 && !penalty;
    if (may_meet && !penalty && ((is_jointed && (needs_ccd || is_elastic)) || outruns_manifolds(&forecast))) {
        hand_to_solver(&forecast, local_manifolds);
        return false;
    }
    if (local_manifolds->count == 0)
        return may_meet;

    float bounce = is_elastic ? update->bounce_threshold * update->duration : FLT_MAX;
    Landing landing = {0}, latest_doubt = {0};
    uint32_t kept = 0, certain = 0; // the doubtful manifolds are put last
    array_each (LocalManifold, manifold, local_manifolds) {
        landing = trim_manifold(&forecast, manifold);
        // Deep overlap means that the bodies were placed so and are being pushed apart, which must not count as a
        // bounce.
        bool rebounds = landing.approach > bounce && landing.least > -2 * forecast.margin;
        needs_ccd |= rebounds;
        if (manifold->count == 0 || rebounds)
            continue;
        local_manifolds->items[kept++] = *manifold;
        if (may_be_ghost(&forecast, manifold, landing)) {
            latest_doubt = landing.arrival > latest_doubt.arrival ? landing : latest_doubt;
        } else if (++certain < kept) {
            LocalManifold first_doubtful = local_manifolds->items[certain - 1];
            local_manifolds->items[certain - 1] = *manifold;
            local_manifolds->items[kept - 1] = first_doubtful;
        }
    }
    local_manifolds->count = kept;
    // The arms must meet in one point when the impulse comes, or its friction would change the angular momentum.
    if (kept && !(contact->flags & CONTACT_CONCAVE))
        *offset = vec3_add_scaled(*offset, landing.normal, -maxf(landing.least, 0));
    bool misses = certain < kept && !confirm_landing(&forecast, latest_doubt, scratch, offset);
    local_manifolds->count = misses ? certain : local_manifolds->count;
    // The solver keeps the separations current, so a touching pair needs no update until it has moved by half a margin.
    if (local_manifolds->count)
        contact->motion_bound =
            needs_ccd || misses || penalty || landing.least > forecast.margin ? 0 : minf(forecast.margin / 2, bounce);
    return needs_ccd;
}
