// fcl A.obj B.obj hit|pairs|distance < POSES: what `carom collide` asks, of each of FCL's trees that it traverses in
// place. A pose is seven numbers, a position and a quaternion. Prints the fastest tree's best pass, in microseconds a
// query, and the sum of its answers.
#include <fcl/geometry/bvh/BVH_model.h>
#include <fcl/narrowphase/collision.h>
#include <fcl/narrowphase/distance.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <iostream>

#include "obj.hpp"

using Surface = Mesh<fcl::Vector3d>;
using Poses = std::vector<fcl::Transform3d>;

enum class Query { hit, pairs, distance };

struct Result {
    double microseconds, sum;
};

static Poses read_poses()
{
    Poses poses;
    for (double x, y, z, i, j, k, w; std::cin >> x >> y >> z >> i >> j >> k >> w;)
        poses.emplace_back(fcl::Translation3d(x, y, z) * fcl::Quaterniond(w, i, j, k).normalized());
    return poses;
}

template <class Volume> static void build(fcl::BVHModel<Volume> &model, const Surface &surface)
{
    std::vector<fcl::Triangle> triangles;
    for (auto [i, j, k] : surface.triangles)
        triangles.emplace_back(i, j, k);
    model.beginModel();
    model.addSubModel(surface.points, triangles);
    model.endModel();
    model.computeLocalAABB();
}

static double ask(const fcl::CollisionGeometryd &a, const fcl::CollisionGeometryd &b, const fcl::Transform3d &pose,
                  Query query)
{
    static const fcl::Transform3d origin = fcl::Transform3d::Identity();
    if (query == Query::distance) {
        fcl::DistanceResultd result;
        fcl::distance(&a, origin, &b, pose, fcl::DistanceRequestd(), result);
        return std::max(0.0, result.min_distance);
    }
    static fcl::CollisionResultd result; // keeps its storage between queries
    result.clear();
    return double(
        fcl::collide(&a, origin, &b, pose, fcl::CollisionRequestd(query == Query::hit ? 1 : 100000000), result));
}

template <class Volume>
static Result measure(const Surface &first, const Surface &second, const Poses &poses, Query query)
{
    fcl::BVHModel<Volume> a, b;
    build(a, first);
    build(b, second);
    Result best{INFINITY, 0};
    for (int pass = 0; pass < 3; pass++) {
        auto start = std::chrono::steady_clock::now();
        best.sum = 0;
        for (const fcl::Transform3d &pose : poses)
            best.sum += ask(a, b, pose, query);
        std::chrono::duration<double, std::micro> spent = std::chrono::steady_clock::now() - start;
        best.microseconds = std::min(best.microseconds, spent.count() / double(poses.size()));
    }
    return best;
}

int main(int argc, char **argv)
{
    std::string word = argc == 4 ? argv[3] : "";
    if (word != "hit" && word != "pairs" && word != "distance") {
        std::fputs("usage: fcl A.obj B.obj hit|pairs|distance < POSES\n", stderr);
        return 2;
    }
    Query query = word == "hit" ? Query::hit : word == "pairs" ? Query::pairs : Query::distance;
    Surface a = read_obj<fcl::Vector3d>(argv[1]), b = read_obj<fcl::Vector3d>(argv[2]);
    Poses poses = read_poses();
    if (a.triangles.empty() || b.triangles.empty() || poses.empty()) {
        std::fputs("fcl: needs two readable OBJ files and at least one pose\n", stderr);
        return 1;
    }
    // FCL has no distance query on OBB trees, and rebuilds an RSS tree for every other query.
    Result results[] = {measure<fcl::OBBRSSd>(a, b, poses, query), measure<fcl::kIOSd>(a, b, poses, query),
                        query == Query::distance ? measure<fcl::RSSd>(a, b, poses, query)
                                                 : measure<fcl::OBBd>(a, b, poses, query)};
    Result best = *std::min_element(std::begin(results), std::end(results),
                                    [](Result x, Result y) { return x.microseconds < y.microseconds; });
    std::printf("{\"query_us\": %.3f, \"sum\": %.10g}\n", best.microseconds, best.sum);
}
