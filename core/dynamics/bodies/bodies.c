#include "dynamics/bodies/bodies.h"

uint32_t bodies_take_slot(BodySet *bodies)
{
    assert(bodies->free_slots.count <= bodies->traits.count);
    uint32_t body = bodies->free_slots.count ? array_pop(&bodies->free_slots) : bodies->traits.count;
    block_stamps_touch(&bodies->stamps, body);
    if (body < bodies->traits.count)
        return body;
    // All that can fail comes first, so that the arrays keep one length. Freeing the slot will need no memory.
    array_reserve(&bodies->motions, body + 1);
    array_reserve(&bodies->travels, body + 1);
    array_reserve(&bodies->traits, body + 1);
    array_reserve(&bodies->settings, body + 1);
    array_reserve(&bodies->adjacency, body + 1);
    array_reserve(&bodies->assets, body + 1);
    array_reserve(&bodies->free_slots, body + 1);
    bitset_cover(&bodies->awake, body + 1);
    bitset_cover(&bodies->unpaired, body + 1);
    bitset_cover(&bodies->changed, body + 1);
    bitset_cover(&bodies->steered, body + 1);
    bitset_cover(&bodies->breakable, body + 1);
    bitset_cover(&bodies->forcing, body + 1);
    array_add_zero(&bodies->motions);
    array_add_zero(&bodies->travels);
    array_add_zero(&bodies->traits);
    array_add_zero(&bodies->settings);
    array_add_zero(&bodies->adjacency);
    array_add_zero(&bodies->assets);
    return body;
}

void bodies_free_slot(BodySet *bodies, uint32_t body)
{
    assert(body_id(bodies, body));
    assert(bodies->adjacency.items[body].first_contact == NONE && bodies->adjacency.items[body].first_joint == NONE);
    block_stamps_touch(&bodies->stamps, body);
    body_assets_release(bodies->assets.items[body]);
    bodies->motions.items[body] = (BodyMotion){0};
    bodies->travels.items[body] = (BodyTravel){0};
    bodies->traits.items[body] = (BodyTraits){0};
    bodies->settings.items[body] = (BodySettings){0};
    bodies->adjacency.items[body] = (BodyAdjacency){0};
    bodies->assets.items[body] = (BodyAssets){0};
    bitset_remove(&bodies->awake, body);
    bitset_remove(&bodies->unpaired, body);
    bitset_remove(&bodies->changed, body);
    bitset_remove(&bodies->steered, body);
    bitset_remove(&bodies->breakable, body);
    bitset_remove(&bodies->forcing, body);
    array_push(&bodies->free_slots, body);
}

void body_assets_retain(BodyAssets assets)
{
    carom_shape_retain(assets.shape);
    if (assets.path)
        assets.path->references++;
    if (assets.vehicle)
        assets.vehicle->references++;
    if (assets.options)
        assets.options->references++;
}

void body_assets_release(BodyAssets assets)
{
    assert(!assets.path || assets.path->references > 0);
    carom_shape_release(assets.shape);
    if (assets.path && --assets.path->references == 0)
        memory_free(assets.path);
    if (assets.vehicle && --assets.vehicle->references == 0)
        memory_free(assets.vehicle);
    if (assets.options && --assets.options->references == 0) {
        carom_shape_release(assets.options->soft_shape);
        memory_free(assets.options);
    }
}

BodySection body_section(const BodySet *bodies, uint32_t body, uint32_t index)
{
    assert(index < body_section_count(bodies, body));
    const BodyTraits *traits = body_traits_of(bodies, body);
    const BodyAssets *assets = &bodies->assets.items[body];
    if (!(traits->flags & BODY_SECTIONED)) {
        const BodyAdjacency *adjacency = &bodies->adjacency.items[body];
        return (BodySection){
            assets->shape,
            {traits->friction, traits->restitution, adjacency->group, adjacency->mask, traits->flags & BODY_SENSOR}};
    }
    const ShapeSection *section = &assets->shape->sections[index];
    Material material = material_within(section, assets->options->material);
    material.friction = traits->flags & BODY_CHARACTER ? 0 : material.friction;
    material.sensor |= (traits->flags & BODY_SENSOR) != 0;
    return (BodySection){section->shape, material};
}

const carom_shape *body_soft_shape(const BodySet *bodies, uint32_t body)
{
    if (body_has(bodies, body, BODY_SENSOR))
        return NULL;
    if (body_has(bodies, body, BODY_SECTIONED))
        return bodies->assets.items[body].options->soft_shape;
    BodySection whole = body_section(bodies, body, 0);
    return meets_soft_bodies(whole.material) ? whole.shape : NULL;
}

Pose body_pose(const BodySet *bodies, uint32_t body)
{
    const BodyMotion *motion = &bodies->motions.items[body];
    Dquat rotation = dquat_unit(widen_rotation(motion->rotation));
    return (Pose){dvec3_sub(motion->center, dquat_rotate(rotation, body_shape(bodies, body)->mass.center)), rotation};
}

void set_body_pose(BodySet *bodies, uint32_t body, Pose pose)
{
    BodyMotion *motion = &bodies->motions.items[body];
    motion->rotation = narrow_rotation(dquat_unit(pose.rotation));
    pose.rotation = dquat_unit(widen_rotation(motion->rotation));
    motion->center = pose_apply(pose, body_shape(bodies, body)->mass.center);
}

static Vec3 along_free_axes(Dvec3 velocity, uint32_t lock)
{
    // Adding 0 turns a negative zero into a plain one.
    return vec3_add(vec3_multiply(narrow(velocity), free_axes(lock)), (Vec3){0});
}

void set_body_velocities(BodySet *bodies, uint32_t body, Dvec3 velocity, Dvec3 angular_velocity)
{
    uint32_t lock = body_lock(bodies, body);
    bodies->motions.items[body].velocity = along_free_axes(velocity, lock);
    bodies->motions.items[body].angular_velocity = along_free_axes(angular_velocity, lock >> 3);
}
