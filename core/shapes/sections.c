#include "shapes/sections.h"

#include "base/work_meter.h"
#include "shapes/shape.h"

static uint32_t section_count_of(const carom_part *part)
{
    return maxu(part->shape->section_count, 1);
}

Material part_material(const carom_part *part, Material outer)
{
    ShapeSection own = {
        .own = part->own,
        .material = {(float)part->friction, (float)part->restitution, part->group, part->mask, part->sensor}};
    return material_within(&own, outer);
}

// A section of a part, as the compound that holds the part sees it. A part that has no sections is one.
static ShapeSection section_of(const carom_part *part, uint32_t index)
{
    ShapeSection inner =
        part->shape->section_count ? part->shape->sections[index] : (ShapeSection){.shape = part->shape};
    return (ShapeSection){inner.shape, inner.own | (part->own & MATERIAL_KEYS),
                          material_within(&inner, part_material(part, (Material){0}))};
}

static bool are_alike(const ShapeSection *one, const ShapeSection *other)
{
    const Material *a = &one->material, *b = &other->material;
    return one->own == other->own && a->friction == b->friction && a->restitution == b->restitution &&
           a->group == b->group && a->mask == b->mask && a->sensor == b->sensor;
}

// Lists the different materials in order of first use. Returns how many there are, or MAX_SECTIONS + 1 for any more.
static uint32_t list_materials(const carom_part *parts, size_t count, ShapeSection found[MAX_SECTIONS])
{
    uint32_t kinds = 0;
    for (const carom_part *part = parts; part < parts + count; part++)
        for (uint32_t i = 0; i < section_count_of(part); i++) {
            ShapeSection section = section_of(part, i);
            uint32_t like = 0;
            while (like < kinds && !are_alike(&found[like], &section))
                like++;
            if (like == MAX_SECTIONS)
                return MAX_SECTIONS + 1;
            if (like == kinds)
                found[kinds++] = section;
        }
    return kinds;
}

bool sections_fit(const carom_part *parts, size_t count)
{
    ShapeSection found[MAX_SECTIONS];
    return list_materials(parts, count, found) <= MAX_SECTIONS;
}

void split_into_sections(carom_shape *compound, const carom_part *parts, size_t count)
{
    if (!(compound->parts_own & MATERIAL_KEYS))
        return;
    ShapeSection found[MAX_SECTIONS];
    uint32_t kinds = list_materials(parts, count, found);
    assert(kinds >= 1 && kinds <= MAX_SECTIONS);
    ARRAY(carom_part) alike = {0};
    for (ShapeSection *kind = found; kind < found + kinds; kind++) {
        alike.count = 0;
        for (const carom_part *part = parts; part < parts + count; part++)
            for (uint32_t i = 0; i < section_count_of(part); i++) {
                work_charge(1);
                ShapeSection section = section_of(part, i);
                if (are_alike(kind, &section))
                    array_push(&alike, (carom_part){section.shape, .pose = part->pose});
            }
        kind->shape = shape_within(compound, alike.items, alike.count);
    }
    array_free(&alike);
    compound->sections = duplicate(ShapeSection, found, kinds);
    compound->section_count = kinds;
}

size_t carom_shape_material_count(const carom_shape *shape)
{
    return shape->section_count;
}

carom_shape *join_sections(const carom_shape *compound, uint64_t chosen)
{
    carom_part parts[MAX_SECTIONS];
    size_t count = 0;
    for (uint32_t i = 0; i < compound->section_count; i++)
        if (chosen >> i & 1)
            parts[count++] = (carom_part){compound->sections[i].shape, .pose = pose_identity()};
    return count ? shape_within(compound, parts, count) : NULL;
}
