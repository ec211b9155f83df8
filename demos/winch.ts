import {
  type BodyDefinition,
  bar,
  body,
  box,
  CORAL,
  demo,
  FLOOR,
  fixed,
  type JointDefinition,
  rainbow,
  SLATE,
  STEEL,
  type Vector,
  WOOD,
  X,
  Z,
} from "./parts/kit.ts";
import { gear } from "./parts/meshes.ts";

const MODULE = 0.08;
const HEIGHT = 2.2;

/** Each stage is a small gear that drives a large one, whose shaft carries the next stage's small gear. */
const STAGES = [
  [10, 20],
  [10, 25],
  [12, 24],
];

const shafts: BodyDefinition[] = [];
const joints: JointDefinition[] = [];
let x = -4.2;
for (let index = 0; index <= STAGES.length; index++) {
  const [before, after] = [STAGES[index - 1], STAGES[index]];
  if (before) x += (MODULE * (before[0] + before[1])) / 2;
  const wheel = (teeth: number, stage: number) => ({
    shape: { type: "mesh" as const, mesh: `gear-${teeth}` },
    position: [0, 0, 0.3 * stage] as Vector,
  });
  const parts = [...(before ? [wheel(before[1], index - 1)] : []), ...(after ? [wheel(after[0], index)] : [])];
  const name = `shaft-${index}`;
  shafts.push(body({ type: "compound", parts }, [x, HEIGHT, 0], { name, mass: 20, color: rainbow(index) }));
  joints.push({
    type: "hinge",
    name: `bearing-${index}`,
    a: name,
    axis: Z,
    motor: index ? undefined : { speed: 8, max_force: 400 },
  });
  if (before) joints.push({ type: "gear", a: `shaft-${index - 1}`, b: name, ratio: -before[0] / before[1] });
}

const pin: Vector = [x, HEIGHT + 0.7, 0.8];
const overCrank: Vector = [x, 5.5, 0.8];
const overLoad: Vector = [3, 5.5, 0.8];

export default demo(
  {
    title: "Winch",
    description: "Three gear joints make a weak motor ten times as strong. It lifts 300 kg over a pulley.",
    camera: [2.5, 4.5, 12],
    target: [-0.5, 2.8, 0],
  },
  {
    meshes: Object.fromEntries(STAGES.flat().map((teeth) => [`gear-${teeth}`, gear(teeth, MODULE, 0.2, 0.06)])),
    bodies: [
      FLOOR,
      fixed(box(6.4, 3.8, 0.2), [-2, 1.9, -0.4], { color: SLATE }),
      bar([x - 0.5, 5.6, 0.8], [3.5, 5.6, 0.8], 0.08, STEEL),
      ...shafts,
      body(box(1), [3, 0.55, 0.8], { name: "load", mass: 300, color: WOOD }),
      body(box(0.25, 0.05, 0.05), [3, 1.1, 0.8], { name: "hook", mass: 1, color: CORAL }),
    ],
    joints: [
      ...joints,
      { type: "hinge", a: "load", b: "hook", anchor: [3, 1.07, 0.8], axis: X, friction: 5 },
      { type: "pulley", a: `shaft-${STAGES.length}`, b: "hook", anchor: pin, pulley_a: overCrank, pulley_b: overLoad },
    ],
  },
);
