// A scene's shapes as Bullet's.
#pragma once

#include <BulletCollision/CollisionDispatch/btInternalEdgeUtility.h>
#include <BulletCollision/Gimpact/btGImpactShape.h>
#include <LinearMath/btConvexHullComputer.h>
#include <btBulletDynamicsCommon.h>

#include <algorithm>

#include "json.hpp"
#include "obj.hpp"

using Surface = Mesh<btVector3>;

// Bullet wants a body's frame on its principal axes. `frame` places those in the scene's shape frame.
struct Solid {
    btCollisionShape *shape = nullptr;
    btScalar volume = 0;
    btVector3 unit_inertia{0, 0, 0};
    btTransform frame = btTransform::getIdentity();
};

// Bullet's default, reduced for small shapes.
inline btScalar margin_for(btScalar inner_radius)
{
    return std::min<btScalar>(0.04, inner_radius / 5);
}

inline Solid primitive(btCollisionShape *shape, btScalar volume)
{
    Solid solid{shape, volume};
    shape->calculateLocalInertia(1, solid.unit_inertia);
    return solid;
}

// Exact integrals, since Bullet's own inertia of a hull or a mesh is its bounding box's. Moves the surface onto its
// principal axes.
inline Solid weigh(Surface &surface)
{
    Solid solid;
    btVector3 first(0, 0, 0);
    btMatrix3x3 second(0, 0, 0, 0, 0, 0, 0, 0, 0);
    auto outer = [](const btVector3 &p) { return btMatrix3x3(p * p.x(), p * p.y(), p * p.z()); };
    for (auto [i, j, k] : surface.triangles) {
        btVector3 a = surface.points[i], b = surface.points[j], c = surface.points[k], sum = a + b + c;
        btScalar volume = a.dot(b.cross(c)) / 6;
        solid.volume += volume;
        first += sum * (volume / 4);
        second += (outer(a) + outer(b) + outer(c) + outer(sum)) * (volume / 20);
    }
    if (!(solid.volume > 0))
        unsupported("a dynamic shape with no volume");
    solid.frame.setOrigin(first / solid.volume);
    btMatrix3x3 spread = second * (1 / solid.volume) - outer(solid.frame.getOrigin());
    spread.diagonalize(solid.frame.getBasis(), 1e-7f, 50);
    solid.unit_inertia = {spread[1][1] + spread[2][2], spread[0][0] + spread[2][2], spread[0][0] + spread[1][1]};
    for (btVector3 &point : surface.points)
        point = solid.frame.invXform(point);
    return solid;
}

inline Surface wrap(const std::vector<btVector3> &points)
{
    btConvexHullComputer hull;
    hull.compute(&points.at(0).x(), sizeof(btVector3), int(points.size()), 0, 0);
    Surface surface;
    for (int i = 0; i < hull.vertices.size(); i++)
        surface.points.push_back(points[hull.original_vertex_index[i]]);
    for (int i = 0; i < hull.faces.size(); i++) {
        const auto *first = &hull.edges[hull.faces[i]];
        int apex = first->getSourceVertex();
        for (auto *edge = first->getNextEdgeOfFace(); edge->getTargetVertex() != apex; edge = edge->getNextEdgeOfFace())
            surface.triangles.push_back({apex, edge->getSourceVertex(), edge->getTargetVertex()});
    }
    return surface;
}

inline std::vector<btVector3> read_points(Json list)
{
    std::vector<btVector3> points;
    for (Json point : list.items())
        points.push_back(point.vector());
    return points;
}

inline Solid make_hull(Json points)
{
    Surface surface = wrap(read_points(points));
    Solid solid = weigh(surface);
    // A hull's margin lies outside its points, so shrink it by as much.
    btConvexHullComputer core;
    btScalar margin = core.compute(&surface.points[0].x(), sizeof(btVector3), int(surface.points.size()), 0.04, 0.2);
    if (margin < 0 || core.vertices.size() < 4)
        unsupported("a hull that Bullet cannot build");
    auto *hull = new btConvexHullShape(&core.vertices[0].x(), core.vertices.size());
    hull->setMargin(margin);
    hull->recalcLocalAabb();
    solid.shape = hull;
    return solid;
}

inline Surface read_mesh(Json source)
{
    Surface surface =
        source["file"] ? read_obj<btVector3>(source["file"].text()) : Surface{read_points(source["vertices"]), {}};
    for (Json corners : source["triangles"].items())
        surface.triangles.push_back(
            {int(corners.at(0).number()), int(corners.at(1).number()), int(corners.at(2).number())});
    if (surface.triangles.empty())
        unsupported("a mesh that is neither inline nor a readable OBJ file");
    return surface;
}

inline Solid make_mesh(Json source, btScalar scale, bool dynamic)
{
    Surface surface = read_mesh(source);
    for (btVector3 &point : surface.points)
        point *= scale;
    Solid solid = dynamic ? weigh(surface) : Solid{};
    auto *triangles = new btTriangleMesh;
    for (const btVector3 &point : surface.points)
        triangles->findOrAddVertex(point, false);
    for (auto [i, j, k] : surface.triangles)
        triangles->addTriangleIndices(i, j, k);
    if (dynamic) {
        auto *shape = new btGImpactMeshShape(triangles);
        shape->updateBound();
        solid.shape = shape;
    } else {
        auto *shape = new btBvhTriangleMeshShape(triangles, true);
        btGenerateInternalEdgeInfo(shape, new btTriangleInfoMap);
        solid.shape = shape;
    }
    return solid;
}

inline Solid make_solid(Json shape, Json meshes, bool dynamic)
{
    shape.only("type radius length size points mesh scale");
    std::string type = shape["type"].text();
    btScalar radius = shape["radius"].number(), length = shape["length"].number();
    if (type == "sphere")
        return primitive(new btSphereShape(radius), SIMD_PI * radius * radius * radius * 4 / 3);
    if (type == "capsule")
        return primitive(new btCapsuleShape(radius, length), SIMD_PI * radius * radius * (length + radius * 4 / 3));
    if (type == "box") {
        btVector3 size = shape["size"].vector();
        auto *box = new btBoxShape(size / 2);
        box->setMargin(margin_for(size[size.minAxis()] / 2));
        return primitive(box, size.x() * size.y() * size.z());
    }
    if (type == "plane")
        return {new btStaticPlaneShape({0, 1, 0}, 0)};
    if (type == "hull")
        return make_hull(shape["points"]);
    if (type == "mesh")
        return make_mesh(meshes[shape["mesh"].text()], shape["scale"].number(1), dynamic);
    unsupported("shape " + type);
}
