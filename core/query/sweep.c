// Shape casts: the first body that a moving shape meets, or all of them.
//
// Each part of the moving shape is swept by itself. Its box is cast through the broad phase, and then through the part
// tree of each compound that it meets, earliest first. Only a pair of parts whose boxes meet before the best hit so
// far gets a time-of-impact search. So the cost grows with the parts that come near each other, and not with the
// product of the two shapes' parts.
#include "collision/dispatch/time_of_impact.h"
#include "query/candidates.h"

// Shapes this near are touching, and a hit is timed to within it. It is a share of the smaller contact margin, which
// makes it 1 mm for everyday sizes.
static const float SLOP_IN_MARGINS = 0.05f;

// The most radians of a screw that one chord stands for. The path then strays from it by 2% of its radius.
static const double CHORD_ANGLE = PI / MAX_SWEEP_CHORDS;

// A spinning shape that grazes another advances slowly. With no work budget to end the search, it counts as a hit after
// this many calls of time_of_impact.
enum { MAX_UNBUDGETED_SEARCHES = 64 };

// A shape, or one of its parts, with the screw that its centred frame follows. A body's has no motion.
typedef struct {
    const carom_shape *shape;
    Screw motion;
    PartLineage lineage; // of a body's
} SweptShape;

typedef struct {
    const QueryScene *scene;
    const carom_shape *shape; // the whole of what moves
    const JointSet *joints;
    uint32_t own_body;     // the body whose shape it is, or NONE
    Material own_material; // of its section that is being swept
    CollideScratch *scratch;
    HitList *all; // NULL if only the first is wanted

    uint32_t chord_count;
    Pose poses[MAX_SWEEP_CHORDS + 1]; // of the whole shape, at the ends of the chords
    SweptShape moving;                // the part that is being swept
    Dvec3 moving_offset;              // its centre, in the whole shape's centred frame

    carom_id body; // that is being tested
    float slop;    // for that body

    carom_hit first;                    // its `point` and `normal` are found last
    SweptShape first_moving, first_met; // the two parts that make it
    float first_slop;
} Sweep;

static Trajectory moving_trajectory(const SweptShape *swept)
{
    return (Trajectory){.shape = swept->shape,
                        .rotation = narrow_rotation(swept->motion.start.rotation),
                        .angular_velocity = narrow(swept->motion.rotation_vector),
                        .screw = &swept->motion};
}

static Trajectory still_trajectory(const SweptShape *still)
{
    return (Trajectory){.shape = still->shape,
                        .center = still->motion.start.position,
                        .rotation = narrow_rotation(still->motion.start.rotation)};
}

// A part follows the same screw as its compound, at the velocity v + ω × r.
static SweptShape part_of(const SweptShape *compound, uint32_t index)
{
    assert(index < compound->shape->part_count);
    work_charge(WORK_SHAPE);
    const ShapePart *part = &compound->shape->parts[index];
    const Screw *motion = &compound->motion;
    Pose start =
        pose_multiply((Pose){motion->start.position, dquat_unit(motion->start.rotation)}, widen_transform(part->place));
    Dvec3 arm = dvec3_sub(start.position, motion->start.position);
    return (SweptShape){
        part->shape,
        {start, motion->rotation_vector, dvec3_add(motion->velocity, dvec3_cross(motion->rotation_vector, arm))},
        lineage_of_part(compound->lineage, compound->shape, index)};
}

// A box that holds the moving part at all times, in a frame that is given in the world.
static SweptBox swept_box_in(const Sweep *sweep, Pose frame, float padding)
{
    work_charge((uint64_t)WORK_CAST_BOX * (sweep->chord_count + 1));
    const Screw *motion = &sweep->moving.motion;
    SweptBox swept = {.chord_count = sweep->chord_count};
    for (uint32_t i = 0; i <= sweep->chord_count; i++)
        swept.points[i] = pose_unapply(frame, pose_apply(sweep->poses[i], sweep->moving_offset));
    if (dvec3_length_squared(motion->rotation_vector) > 0) {
        // Over a time t, a path with acceleration |ω × v| strays from its chord by at most |ω × v| t² / 8.
        double bulge = dvec3_length(dvec3_cross(motion->rotation_vector, motion->velocity)) /
                       (8 * sweep->chord_count * sweep->chord_count);
        swept.box = aabb_around((Vec3){0}, vec3_splat(sweep->moving.shape->radius + (float)bulge));
    } else {
        swept.box = shape_bounds(sweep->moving.shape, narrow_rotation(pose_relative(frame, motion->start).rotation));
    }
    swept.box = aabb_inflate(swept.box, padding + SLOP_IN_MARGINS * sweep->shape->margin);
    return swept;
}

static bool beats_first(const Sweep *sweep, double time)
{
    return comes_first(time, sweep->body, sweep->first.time, sweep->first.body);
}

static bool starts_inside(const Sweep *sweep, const Trajectory *still, const Trajectory *moving)
{
    ShapePair start = trajectories_at(still, moving, 0);
    sweep->scratch->local_manifolds.count = 0;
    return collide_shapes(&start, 0, NULL, sweep->scratch) < -sweep->slop && sweep->scratch->local_manifolds.count > 0;
}

// `entry` is the time at which the two shapes' boxes meet. The time found for a pair does not depend on the hits found
// before it, so neither does the answer depend on the layout of the trees.
static void sweep_pair(Sweep *sweep, const SweptShape *met, double entry)
{
    Trajectory still = still_trajectory(met), moving = moving_trajectory(&sweep->moving);
    ToiInput search = {.to = 1,
                       .slop = sweep->slop,
                       .depth = sweep->slop,
                       .touching_depth = sweep->slop,
                       .rewinds_touching = true,
                       .latest = sweep->first.time};
    bool inside = entry == 0 && sweep->own_body == NONE && starts_inside(sweep, &still, &moving);
    ToiResult result = inside ? TOI_HIT : TOI_UNDECIDED;
    double time = 0;
    for (int searches = 0; result == TOI_UNDECIDED && (searches < MAX_UNBUDGETED_SEARCHES || work_is_limited());
         searches++) {
        result = time_of_impact(&still, &moving, &search, sweep->scratch, &time);
        search.from = time;
    }
    if (result == TOI_NONE || !beats_first(sweep, time))
        return;
    sweep->first = (carom_hit){.body = sweep->body, .time = time};
    sweep->first_moving = sweep->moving;
    sweep->first_met = *met;
    sweep->first_slop = sweep->slop;
}

static void sweep_against(Sweep *sweep, const SweptShape *met, double entry);

typedef struct {
    Sweep *sweep;
    const SweptShape *compound;
} CompoundSweep;

static double sweep_against_part(void *context, uint32_t index, double entry)
{
    const CompoundSweep *within = context;
    SweptShape part = part_of(within->compound, index);
    sweep_against(within->sweep, &part, entry);
    return within->sweep->first.time;
}

// A body of the world meets a compound whole. It may have sunk into one part, and would then catch on the next.
static void sweep_against(Sweep *sweep, const SweptShape *met, double entry)
{
    if (!beats_first(sweep, entry))
        return;
    if (met->shape->category != CATEGORY_COMPOUND || sweep->own_body != NONE) {
        if (sweep->own_body != NONE || query_sees_material(sweep->scene, met->lineage.material))
            sweep_pair(sweep, met, entry);
        return;
    }
    Pose frame = {met->motion.start.position, dquat_unit(met->motion.start.rotation)};
    SweptBox swept = swept_box_in(sweep, frame, 4 * FLT_EPSILON * met->shape->radius);
    box_tree_sweep(&met->shape->part_tree, &swept, sweep->first.time, sweep_against_part, &(CompoundSweep){sweep, met});
}

static bool may_meet(const Sweep *sweep, uint32_t body)
{
    const BodySet *bodies = sweep->scene->bodies;
    if (sweep->own_body != NONE && (body == sweep->own_body || !bodies_may_meet(bodies, sweep->own_body, body) ||
                                    joints_disable_collision(sweep->joints, bodies, sweep->own_body, body)))
        return false;
    return query_shape_sees(sweep->scene, sweep->shape, body);
}

static carom_hit finished_hit(const Sweep *sweep);

static double sweep_against_body(void *context, uint32_t body, double entry)
{
    Sweep *sweep = context;
    const BodySet *bodies = sweep->scene->bodies;
    if (may_meet(sweep, body)) {
        PlacedShape placed = query_placed(sweep->scene, body);
        SweptShape met = {placed.shape, {.start = placed.frame}, placed.lineage};
        sweep->body = query_body_id(sweep->scene, body);
        sweep->slop = SLOP_IN_MARGINS * minf(met.shape->margin, sweep->shape->margin);
        if (sweep->own_body == NONE)
            sweep_against(sweep, &met, entry);
        for (uint32_t i = 0; sweep->own_body != NONE && i < body_section_count(bodies, body); i++) {
            met.shape = query_section(sweep->scene, body, i);
            if (met.shape && filters_pass(sweep->own_material, body_section(bodies, body, i).material))
                sweep_against(sweep, &met, entry);
        }
    }
    if (sweep->all && sweep->first.body) { // it starts afresh after each body
        hit_list_offer(sweep->all, finished_hit(sweep));
        sweep->first = (carom_hit){.time = 1};
    }
    return sweep->first.time;
}

static void sweep_parts(Sweep *sweep, const SweptShape *moving)
{
    if (moving->shape->category == CATEGORY_COMPOUND && sweep->own_body == NONE) {
        for (uint32_t i = 0; i < moving->shape->part_count; i++) {
            SweptShape part = part_of(moving, i);
            sweep_parts(sweep, &part);
        }
        return;
    }
    sweep->moving = *moving;
    sweep->moving_offset = pose_unapply(sweep->poses[0], moving->motion.start.position);
    SweptBox swept = swept_box_in(sweep, pose_identity(), 0);
    for (int tree = 0; query_tree(sweep->scene, tree); tree++)
        box_tree_sweep(query_tree(sweep->scene, tree), &swept, sweep->first.time, sweep_against_body, sweep);
}

static void sweep_sections(Sweep *sweep, const Screw *motion)
{
    for (uint32_t i = 0; i < body_section_count(sweep->scene->bodies, sweep->own_body); i++) {
        BodySection section = body_section(sweep->scene->bodies, sweep->own_body, i);
        sweep->own_material = section.material;
        if (!section.material.sensor)
            sweep_parts(sweep, &(SweptShape){section.shape, .motion = *motion});
    }
}

// Of the manifolds that touch, returns the one that closes fastest, since the shape may be sliding along the others.
static const LocalManifold *blocking_manifold(const Sweep *sweep, const Trajectory *moving)
{
    const LocalManifoldArray *manifolds = &sweep->scratch->local_manifolds;
    Vec3 velocity = trajectory_velocity(moving, sweep->first.time);
    const LocalManifold *blocking = NULL;
    float fastest = -FLT_MAX, deepest = FLT_MAX;
    array_each (const LocalManifold, manifold, manifolds)
        deepest = minf(deepest, local_manifold_separation(manifold));
    array_each (const LocalManifold, manifold, manifolds) {
        Vec3 turning = vec3_cross(moving->angular_velocity, manifold->points[0].position);
        float closing = -vec3_dot(vec3_add(velocity, turning), manifold->normal);
        if (local_manifold_separation(manifold) <= deepest + sweep->first_slop && (!blocking || closing > fastest)) {
            blocking = manifold;
            fastest = closing;
        }
    }
    return blocking;
}

static carom_hit finished_hit(const Sweep *sweep)
{
    Trajectory still = still_trajectory(&sweep->first_met), moving = moving_trajectory(&sweep->first_moving);
    ShapePair pair = trajectories_at(&still, &moving, sweep->first.time);
    sweep->scratch->local_manifolds.count = 0;
    collide_shapes(&pair, 2 * sweep->first_slop, NULL, sweep->scratch);
    const LocalManifold *blocking = blocking_manifold(sweep, &moving);
    Vec3 middle = {0};
    for (uint32_t i = 0; blocking && i < blocking->count; i++)
        middle = vec3_add_scaled(middle, blocking->points[i].position, 1 / (float)blocking->count);
    carom_hit hit = hit_of(sweep->first.body, dvec3_add(trajectory_center(&moving, sweep->first.time), widen(middle)),
                           blocking ? widen(blocking->normal) : dvec3_unit(pair.offset));
    hit.time = sweep->first.time;
    if (sweep->own_body == NONE) {
        Pose start = sweep->first_met.motion.start;
        PlacedShape leaf = {still.shape, {start.position, dquat_unit(start.rotation)}, sweep->first_met.lineage};
        hit.part = leaf.lineage.part;
        hit.triangle = surface_triangle_at(&leaf, hit.point, NONE);
    }
    return hit;
}

static carom_hit run_sweep(Sweep *sweep, const Screw *motion)
{
    sweep->first.time = 1;
    sweep->chord_count = minu(1 + (uint32_t)(dvec3_length(motion->rotation_vector) / CHORD_ANGLE), MAX_SWEEP_CHORDS);
    for (uint32_t i = 0; i <= sweep->chord_count; i++)
        sweep->poses[i] = screw_at(motion, (double)i / sweep->chord_count);
    if (sweep->own_body == NONE)
        sweep_parts(sweep, &(SweptShape){sweep->shape, .motion = *motion});
    else
        sweep_sections(sweep, motion);
    assert(sweep->first.time >= 0 && sweep->first.time <= 1);
    return sweep->first.body ? finished_hit(sweep) : sweep->first;
}

carom_hit query_sweep(const QueryScene *scene, const carom_shape *shape, const Screw *motion, CollideScratch *scratch)
{
    return run_sweep(&(Sweep){scene, shape, .own_body = NONE, .scratch = scratch}, motion);
}

void query_sweep_all(const QueryScene *scene, const carom_shape *shape, const Screw *motion, CollideScratch *scratch,
                     HitList *hits)
{
    run_sweep(&(Sweep){scene, shape, .own_body = NONE, .scratch = scratch, .all = hits}, motion);
}

carom_hit query_sweep_body(const QueryScene *scene, const JointSet *joints, uint32_t body, Dvec3 center, Dvec3 move,
                           CollideScratch *scratch)
{
    Screw motion = {{center, widen_rotation(scene->bodies->motions.items[body].rotation)}, .velocity = move};
    return run_sweep(&(Sweep){scene, body_shape(scene->bodies, body), joints, body, .scratch = scratch}, &motion);
}
