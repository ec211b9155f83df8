// A compound whose parts differ in friction, restitution, filter or sensing is also kept as sections: one compound for
// each set of like parts. All have the centred frame of the whole, so whatever takes the whole can take a section.
#pragma once

#include "carom/shape.h"

enum {
    MAX_SECTIONS = 64,
    MATERIAL_KEYS =
        CAROM_PART_FRICTION | CAROM_PART_RESTITUTION | CAROM_PART_GROUP | CAROM_PART_MASK | CAROM_PART_SENSOR,
};

typedef struct {
    float friction, restitution;
    uint32_t group, mask;
    bool sensor;
} Material;

typedef struct {
    carom_shape *shape; // retained
    uint32_t own;       // the CAROM_PART bits of what `material` sets; the rest of it is zero
    Material material;
} ShapeSection;

// What a section has of its own, and otherwise what `outer` has.
static inline Material material_within(const ShapeSection *section, Material outer)
{
    const Material *own = &section->material;
    return (Material){section->own & CAROM_PART_FRICTION ? own->friction : outer.friction,
                      section->own & CAROM_PART_RESTITUTION ? own->restitution : outer.restitution,
                      section->own & CAROM_PART_GROUP ? own->group : outer.group,
                      section->own & CAROM_PART_MASK ? own->mask : outer.mask,
                      section->own & CAROM_PART_SENSOR ? own->sensor : outer.sensor};
}

Material part_material(const carom_part *part, Material outer);

static inline bool filters_pass(Material a, Material b)
{
    return a.group & b.mask && b.group & a.mask;
}

// Whatever its body is.
static inline bool is_sensor_part(const carom_part *part)
{
    return part->own & CAROM_PART_SENSOR && part->sensor;
}

// Whether a compound of these parts would have at most MAX_SECTIONS.
bool sections_fit(const carom_part *parts, size_t count);

// Gives a compound its sections, if any of its parts has a material of its own. They must fit.
void split_into_sections(carom_shape *compound, const carom_part *parts, size_t count);

// Returns the union of some sections, which has a bit in `chosen` for each, or NULL if that is 0.
carom_shape *join_sections(const carom_shape *compound, uint64_t chosen);
