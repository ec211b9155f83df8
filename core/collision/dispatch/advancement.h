// Conservative advancement on one pair of leaves. time_of_impact.c chooses the pairs.
#pragma once

#include "collision/chord.h"
#include "collision/dispatch/time_of_impact.h"

// What all the pairs of one search share.
typedef struct {
    const Trajectory *a, *b;
    const ToiInput *input;
    CollideScratch *scratch;
    float speed;        // an upper bound on the relative speed of the surfaces
    float acceleration; // an upper bound on the relative acceleration of the centres
    float start;        // the whole shapes' separation at the start, once `start_known`; only exact within the slop
    bool start_known;

    double from, to; // the interval that is being searched
    ToiResult result;
    double time; // of the result; until there is one, the latest time of interest
} ToiSearch;

// A shape, or a part of it at any depth.
typedef struct {
    const Trajectory *path; // of the whole
    const carom_shape *shape;
    Transform place; // in the whole's centred frame
} ToiPart;

typedef struct {
    ToiPart a, b;
    ShapePair ends[2]; // the parts, at the ends of the interval
    float strays[2];   // of b's chord as a sees it, and of a's as b sees it
} PartPair;

// Each lowers the search's time if it finds an earlier result.
void advance_whole(ToiSearch *search); // two shapes that have no parts, over the whole of the input's time
void advance_parts(ToiSearch *search, const PartPair *parts);
void advance_to_triangle(ToiSearch *search, const PartPair *parts, const Chord *chord, uint32_t triangle); // of a

// A shape that stays above this separation from a triangle does not hit it.
float triangle_hit_level(const ToiSearch *search, const carom_shape *shape);
