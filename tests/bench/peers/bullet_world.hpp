// A scene as a Bullet world: ten solver iterations, one thread, and cloth with cluster self-collision.
#pragma once

#include <BulletCollision/Gimpact/btGImpactCollisionAlgorithm.h>
#include <BulletSoftBody/btSoftBodyHelpers.h>
#include <BulletSoftBody/btSoftBodyRigidBodyCollisionConfiguration.h>
#include <BulletSoftBody/btSoftRigidDynamicsWorld.h>

#include <map>

#include "bullet_shapes.hpp"

class World
{
  public:
    struct Mover {
        btRigidBody *body;
        const Solid *solid;
    };

    static constexpr btScalar tick_seconds = 1.0 / 60;
    std::vector<Mover> movers;
    std::vector<btSoftBody *> cloths;

    explicit World(Json scene)
        : dynamics(make_dynamics()), meshes(scene["meshes"]), sleep(!json_is_false(scene["sleep"].value))
    {
        scene.only("sleep meshes bodies joints soft");
        for (Json body : scene["bodies"].items())
            add_body(body);
        for (Json joint : scene["joints"].items())
            add_joint(joint);
        for (Json soft : scene["soft"].items())
            add_cloth(soft);
    }

    void step()
    {
        dynamics->stepSimulation(tick_seconds, 0);
        for (btRigidBody *body : kinematic) {
            btTransform next;
            body->predictIntegratedTransform(tick_seconds, next);
            body->setCenterOfMassTransform(next);
            dynamics->updateSingleAabb(body);
        }
    }

  private:
    // Kinematic bodies keep their velocities, which Bullet would otherwise derive from their poses.
    struct Dynamics final : btSoftRigidDynamicsWorld {
        using btSoftRigidDynamicsWorld::btSoftRigidDynamicsWorld;
        void saveKinematicState(btScalar /*seconds*/) override
        {
        }
    };

    Dynamics *dynamics;
    Json meshes;
    bool sleep;
    std::map<std::pair<std::string, bool>, Solid> solids;
    std::map<std::string, btRigidBody *> named;
    std::vector<btRigidBody *> kinematic;

    static bool is_mesh(const btCollisionObject *object)
    {
        return object->getCollisionShape()->getShapeType() == TRIANGLE_MESH_SHAPE_PROXYTYPE;
    }

    static Dynamics *make_dynamics()
    {
        btDefaultCollisionConstructionInfo pools; // these spill to the heap when full
        pools.m_defaultMaxPersistentManifoldPoolSize = pools.m_defaultMaxCollisionAlgorithmPoolSize = 32768;
        auto *config = new btSoftBodyRigidBodyCollisionConfiguration(pools);
        config->setPlaneConvexMultipointIterations(); // else a box gains one plane contact a step, and stacks lean
        auto *dispatcher = new btCollisionDispatcher(config);
        btGImpactCollisionAlgorithm::registerAlgorithm(dispatcher);
        auto *world = new Dynamics(dispatcher, new btDbvtBroadphase, new btSequentialImpulseConstraintSolver, config);
        world->setForceUpdateAllAabbs(false);
        world->setGravity({0, -9.81, 0});
        world->getWorldInfo().m_gravity = world->getGravity();
        gCalculateCombinedFrictionCallback = [](auto *a, auto *b) {
            return btSqrt(a->getFriction() * b->getFriction());
        };
        // Smooths over the inner edges of triangle meshes.
        gContactAddedCallback = [](btManifoldPoint &point, auto *other, int, int, auto *mesh, int part, int triangle) {
            if (is_mesh(mesh->getCollisionObject()))
                btAdjustInternalEdgeContacts(point, mesh, other, part, triangle);
            return true;
        };
        return world;
    }

    void add_body(Json def)
    {
        def.only("name motion shape position rotation angular_velocity");
        std::string motion = def["motion"].text("dynamic");
        bool dynamic = motion == "dynamic";
        Solid &solid = solids[{def["shape"].dump(), dynamic}];
        if (!solid.shape)
            solid = make_solid(def["shape"], meshes, dynamic);
        btScalar mass = dynamic ? 1000 * solid.volume : 0;
        btRigidBody::btRigidBodyConstructionInfo info(mass, nullptr, solid.shape, solid.unit_inertia * mass);
        info.m_startWorldTransform = def.pose() * solid.frame;
        // The defaults, 0.8 m/s and 1 rad/s, would freeze bodies that are plainly moving.
        info.m_linearSleepingThreshold = 0.05f;
        info.m_angularSleepingThreshold = 0.1f;
        auto *body = new btRigidBody(info);
        if (motion == "kinematic") {
            body->setCollisionFlags(btCollisionObject::CF_KINEMATIC_OBJECT);
            kinematic.push_back(body);
        }
        if (is_mesh(body))
            body->setCollisionFlags(body->getCollisionFlags() | btCollisionObject::CF_CUSTOM_MATERIAL_CALLBACK);
        if (motion != "static") {
            body->setAngularVelocity(def["angular_velocity"].vector());
            if (!dynamic || !sleep)
                body->setActivationState(DISABLE_DEACTIVATION);
            movers.push_back({body, &solid});
        }
        dynamics->addRigidBody(body);
        named[def["name"].text()] = body;
    }

    void add_joint(Json def)
    {
        def.only("type a b anchor");
        btRigidBody *a = named[def["a"].text("?")], *b = named[def["b"].text("?")];
        if (def["type"].text() != "ball" || !a || !b)
            unsupported("a joint other than a ball between two named bodies");
        btVector3 anchor = def["anchor"].vector();
        btVector3 on_a = a->getWorldTransform().invXform(anchor), on_b = b->getWorldTransform().invXform(anchor);
        dynamics->addConstraint(new btPoint2PointConstraint(*a, *b, on_a, on_b), true);
    }

    // Rigid bodies meet the cloth's points; the cloth meets itself as convex clusters of about 16 points each.
    void add_cloth(Json def)
    {
        def.only("type name origin u v resolution mass");
        if (def["type"].text() != "cloth")
            unsupported("soft body " + def["type"].text());
        btVector3 origin = def["origin"].vector(), u = def["u"].vector(), v = def["v"].vector();
        int across = int(def["resolution"].at(0).number()), along = int(def["resolution"].at(1).number());
        btSoftBody *cloth = btSoftBodyHelpers::CreatePatch(dynamics->getWorldInfo(), origin, origin + u, origin + v,
                                                           origin + u + v, across, along, 0, true);
        cloth->getCollisionShape()->setMargin(0.01);
        cloth->m_cfg.piterations = 10;
        cloth->m_cfg.kDF = 0.5;
        cloth->m_cfg.collisions =
            btSoftBody::fCollision::SDF_RS | btSoftBody::fCollision::CL_SS | btSoftBody::fCollision::CL_SELF;
        cloth->setTotalMass(def["mass"].number(1));
        cloth->generateClusters(across * along / 16);
        cloth->setActivationState(DISABLE_DEACTIVATION);
        dynamics->addSoftBody(cloth);
        cloths.push_back(cloth);
    }
};
