// The geometries that are instanced. Each fills the unit cube, with its axis along y.
import {
  BoxGeometry,
  type BufferGeometry,
  CatmullRomCurve3,
  ConeGeometry,
  CylinderGeometry,
  SphereGeometry,
  TubeGeometry,
  Vector3,
} from "three";
import type { Pattern } from "./materials.ts";

export interface Primitive {
  pattern: Pattern;
  /** The levels of detail, finest first. */
  lods: BufferGeometry[];
}

function coil(turns: number, steps: number, sides: number): BufferGeometry {
  const along = Array.from({ length: turns * 8 + 1 }, (_, step) => {
    const angle = (step * Math.PI) / 4;
    return new Vector3(0.43 * Math.cos(angle), 0.9 * (step / 8 / turns - 0.5), 0.43 * Math.sin(angle));
  });
  // The wire is made round at the length that springs usually have, and then squeezed into the cube.
  const stretch = new Vector3(1, 8, 1);
  const points = [new Vector3(0, -0.5, 0), ...along, new Vector3(0, 0.5, 0)].map((point) => point.multiply(stretch));
  return new TubeGeometry(new CatmullRomCurve3(points), turns * steps, 0.07, sides).scale(1, 1 / stretch.y, 1);
}

export const BOX: Primitive = { pattern: "edges", lods: [new BoxGeometry()] };

export const SPHERE: Primitive = {
  pattern: "quarters",
  lods: [48, 20, 12].map((sides) => new SphereGeometry(0.5, sides, (sides * 2) / 3)),
};

export const CYLINDER: Primitive = {
  pattern: "quarters",
  lods: [48, 20, 12].map((sides) => new CylinderGeometry(0.5, 0.5, 1, sides)),
};

export const CONE: Primitive = { pattern: "none", lods: [new ConeGeometry(0.5, 1, 16)] };

export const COIL: Primitive = { pattern: "none", lods: [coil(12, 16, 6), coil(6, 6, 3)] };
