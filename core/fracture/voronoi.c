#include "fracture/voronoi.h"

#include "fracture/blocks.h"
#include "geometry/polygon.h"
#include "shapes/building.h"

enum { CANDIDATES_A_SITE = 16 };

// Pieces grow in step with their distance from the impact, plus this share of the shape's radius.
static const double finest = 0.35;
static const double hull_allowance = 5e-4; // as a share of a piece's volume

typedef struct {
    BlockArray blocks;
    PointArray sites, points, polygon, spare;
    ARRAY(HalfSpace) walls;
} Fracture;

// Best-candidate sampling: each Voronoi site is the candidate that lies farthest from the others, relative to the size
// that pieces should have there.
static void choose_sites(Fracture *job, Dvec3 impact, double radius, uint32_t count, uint64_t seed)
{
    double volume = 0;
    array_each (Block, part, &job->blocks)
        volume += part->volume;
    uint32_t candidate_count = CANDIDATES_A_SITE * (count + 8);
    Dvec3 *candidates = allocate(Dvec3, candidate_count);
    double *clearances = allocate(double, candidate_count);
    for (uint32_t i = 0; i < candidate_count; i++) {
        candidates[i] = blocks_random_point(&job->blocks, volume, &seed);
        clearances[i] = 4 * radius;
    }
    while (job->sites.count < count) {
        uint32_t best = 0;
        double most = 0;
        for (uint32_t i = 0; i < candidate_count; i++) {
            double score = clearances[i] / (dvec3_distance(candidates[i], impact) + finest * radius);
            best = score > most ? i : best;
            most = maxd(score, most);
        }
        array_push(&job->sites, candidates[best]);
        for (uint32_t i = 0; i < candidate_count; i++)
            clearances[i] = mind(clearances[i], dvec3_distance(candidates[i], candidates[best]));
    }
    memory_free(candidates);
    memory_free(clearances);
}

// Keeps the walls of a site's cell that cut the block. Returns false if one has it all outside.
static bool find_walls(Fracture *job, uint32_t site, const Hull *polyhedron)
{
    job->walls.count = 0;
    Dvec3 here = job->sites.items[site];
    for (uint32_t other = 0; other < job->sites.count; other++) {
        if (other == site)
            continue;
        Dvec3 normal = dvec3_unit(dvec3_sub(job->sites.items[other], here));
        HalfSpace wall = {normal, dvec3_dot(normal, dvec3_lerp(here, job->sites.items[other], 0.5))};
        const Dvec3 *vertices = polyhedron->surface.vertices;
        if (dvec3_dot(vertices[hull_support(polyhedron, vec3_negate(narrow(normal)))], normal) >= wall.offset)
            return false;
        if (dvec3_dot(vertices[hull_support(polyhedron, narrow(normal))], normal) > wall.offset)
            array_push(&job->walls, wall);
    }
    return true;
}

static void clip_to_walls(Fracture *job, uint32_t skipped)
{
    for (uint32_t i = 0; i < job->walls.count && job->polygon.count > 0; i++)
        if (i != skipped)
            polygon_clip(&job->polygon, job->walls.items[i], &job->spare);
}

// Faces share their corners, and copies that differ by rounding would give the hull slivers.
static void keep_corners(Fracture *job, double size)
{
    array_each (Dvec3, corner, &job->polygon) {
        bool known = false;
        for (uint32_t i = job->points.count; i-- > 0 && !known;)
            known = dvec3_length_squared(dvec3_sub(job->points.items[i], *corner)) < 1e-8 * size * size;
        if (!known)
            array_push(&job->points, *corner);
    }
}

// The corners of a block's share of a cell: those of its faces within the walls, and of the walls within it.
static void cut_block(Fracture *job, const Block *part)
{
    const Hull *polyhedron = part->polyhedron;
    const HullFace *faces = polyhedron->faces;
    job->points.count = 0;
    for (const HullFace *face = faces; face < faces + polyhedron->face_count; face++) {
        job->polygon.count = 0;
        for (uint32_t i = 0; i < face->count; i++)
            array_push(&job->polygon, polyhedron->surface.vertices[polyhedron->corners[face->first + i]]);
        clip_to_walls(job, NONE);
        keep_corners(job, part->radius);
    }
    for (uint32_t index = 0; index < job->walls.count; index++) {
        HalfSpace wall = job->walls.items[index];
        Dvec3 middle =
            dvec3_add_scaled(polyhedron->center, wall.normal, wall.offset - dvec3_dot(polyhedron->center, wall.normal));
        Dvec3 u = dvec3_scale(dvec3_perpendicular(wall.normal), 2 * part->radius), v = dvec3_cross(wall.normal, u);
        job->polygon.count = 0;
        for (int i = 0; i < 4; i++)
            array_push(&job->polygon, dvec3_add_scaled(middle, i % 2 ? v : u, i < 2 ? 1 : -1));
        clip_to_walls(job, index);
        for (const HullFace *face = faces; face < faces + polyhedron->face_count && job->polygon.count > 0; face++) {
            Dvec3 normal = widen(face->normal);
            polygon_clip(&job->polygon, (HalfSpace){normal, face->offset + dvec3_dot(normal, polyhedron->center)},
                         &job->spare);
        }
        keep_corners(job, part->radius);
    }
}

// The hull of job->points about its own centre, and where that is.
static carom_part centred_hull(Fracture *job)
{
    Hull *first = hull_create(job->points.items, job->points.count);
    if (!first)
        return (carom_part){0};
    job->points.count = 0;
    for (uint32_t i = 0; i < first->vertex_count; i++)
        array_push(&job->points, dvec3_sub(first->surface.vertices[i], first->center));
    Pose place = {first->center, dquat_identity()};
    hull_destroy(first);
    return (carom_part){
        make_shape(&(carom_shape_def){CAROM_SHAPE_HULL, .points = job->points.items, .point_count = job->points.count}),
        .pose = place};
}

// One hull is quicker than a compound, and has no seams to catch on, so it stands in where the piece is convex.
static carom_part one_hull_for(Fracture *job, const carom_part *parts, uint32_t count, double volume)
{
    job->points.count = 0;
    for (const carom_part *part = parts; part < parts + count; part++)
        for (size_t i = 0; i < part->shape->surface.vertex_count; i++)
            array_push(&job->points, pose_apply(part->pose, part->shape->surface.vertices[i]));
    carom_part whole = centred_hull(job);
    if (whole.shape && fabs(whole.shape->mass.volume / volume - 1) < hull_allowance)
        return whole;
    carom_shape_release(whole.shape);
    return (carom_part){0};
}

static Shard make_shard(Fracture *job, uint32_t site)
{
    ARRAY(carom_part) parts = {0};
    MassProperties mass = {0};
    array_each (Block, part, &job->blocks) {
        if (!find_walls(job, site, part->polyhedron))
            continue;
        cut_block(job, part);
        carom_part cut = centred_hull(job);
        if (cut.shape) {
            array_push(&parts, cut);
            mass = mass_combined(mass, mass_placed(cut.shape->mass, cut.pose));
        }
    }
    carom_part whole = parts.count > 1 ? one_hull_for(job, parts.items, parts.count, mass.volume) : (carom_part){0};
    array_each (carom_part, part, &parts)
        part->pose.position = dvec3_sub(part->pose.position, mass.center);
    Shard made = {NULL, mass.center};
    if (whole.shape)
        made = (Shard){whole.shape, whole.pose.position};
    else if (parts.count == 1)
        made.shape = carom_shape_retain(parts.items[0].shape);
    else if (parts.count > 1)
        made.shape =
            make_shape(&(carom_shape_def){CAROM_SHAPE_COMPOUND, .parts = parts.items, .part_count = parts.count});
    array_each (carom_part, part, &parts)
        carom_shape_release(part->shape);
    array_free(&parts);
    return made;
}

ShardArray shape_fracture(const carom_shape *shape, Dvec3 impact, uint32_t count, uint64_t seed)
{
    Fracture job = {.blocks = blocks_of(shape)};
    ShardArray shards = {0};
    if (job.blocks.count > 0)
        choose_sites(&job, impact, shape->radius, count, seed);
    for (uint32_t site = 0; site < job.sites.count; site++) {
        Shard made = make_shard(&job, site);
        if (made.shape)
            array_push(&shards, made);
    }
    blocks_free(&job.blocks);
    array_free(&job.sites);
    array_free(&job.points);
    array_free(&job.polygon);
    array_free(&job.spare);
    array_free(&job.walls);
    return shards;
}
