import {
  AMBER,
  BLUE,
  type BodyDefinition,
  body,
  box,
  CORAL,
  cylinder,
  demo,
  FLOOR,
  fixed,
  type JointDefinition,
  SLATE,
  STEEL,
  TEAL,
  turn,
  type Vector,
  X,
  Z,
} from "./parts/kit.ts";
import { gear } from "./parts/meshes.ts";

const MODULE = 0.16;
const BORE = 0.22;

/** Each gear lies in the direction `bearing` from the one before. */
const TRAIN = [
  { teeth: 12, bearing: 0, color: CORAL },
  { teeth: 24, bearing: 0.45, color: AMBER },
  { teeth: 14, bearing: -0.6, color: TEAL },
  { teeth: 18, bearing: 0.7, color: BLUE },
];

const gears: BodyDefinition[] = [];
const axles: BodyDefinition[] = [];
const hinges: JointDefinition[] = [];
let last = { teeth: 0, angle: 0, x: -4.9, y: 2.2 };
for (const [index, { teeth, bearing, color }] of TRAIN.entries()) {
  const apart = (MODULE * (last.teeth + teeth)) / 2;
  // Where the one has a tooth on the line between their centres, the other has a gap.
  const angle = bearing + Math.PI - (Math.PI - last.teeth * (bearing - last.angle)) / teeth;
  last = { teeth, angle, x: last.x + apart * Math.cos(bearing), y: last.y + apart * Math.sin(bearing) };
  const anchor: Vector = [last.x, last.y, 0];
  const name = `gear-${teeth}`;
  gears.push(
    body({ type: "mesh", mesh: name }, anchor, {
      name,
      rotation: turn(Z, angle),
      color,
      density: 100,
      friction: 0.05,
      angular_damping: 0.3,
    }),
  );
  axles.push(fixed(cylinder(BORE - 0.05, 1.1), [last.x, last.y, -0.2], { rotation: turn(X, Math.PI / 2), ...STEEL }));
  hinges.push({
    type: "hinge",
    name: `axle-${teeth}`,
    a: name,
    anchor,
    axis: Z,
    motor: index ? undefined : { speed: 1, max_force: 2000 },
  });
}

export default demo(
  {
    title: "Gears",
    description:
      "Only the red gear has a motor. The others turn because their teeth touch. Drop something between them.",
    camera: [3.5, 4.5, 13],
    target: [0.3, 2.7, 0],
  },
  {
    meshes: Object.fromEntries(TRAIN.map(({ teeth }) => [`gear-${teeth}`, gear(teeth, MODULE, 0.4, BORE)])),
    bodies: [FLOOR, fixed(box(11.4, 6, 0.3), [0.3, 3, -0.8], { color: SLATE }), ...axles, ...gears],
    joints: hinges,
  },
);
