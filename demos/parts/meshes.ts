// Generated triangle meshes. All are closed and face outwards.
import { type Mesh, times, type Vector } from "./kit.ts";

const TURN = 2 * Math.PI;

/** A surface that closes on itself both ways. `point` takes whole steps along and around. */
function torusLike(along: number, around: number, point: (i: number, j: number) => Vector): Mesh {
  const index = (i: number, j: number) => (i % along) * around + (j % around);
  const cells = times(along, (i) => times(around, (j) => [i, j])).flat();
  return {
    vertices: cells.map(([i, j]) => point(i, j)),
    triangles: cells.flatMap(([i, j]): Vector[] => [
      [index(i, j), index(i, j + 1), index(i + 1, j + 1)],
      [index(i, j), index(i + 1, j + 1), index(i + 1, j)],
    ]),
  };
}

/** A ring about the y axis. */
export function ring(radius: number, tube: number): Mesh {
  return torusLike(40, 14, (i, j) => {
    const [u, v] = [(TURN * i) / 40, (TURN * j) / 14];
    const out = radius + tube * Math.cos(v);
    return [out * Math.cos(u), tube * Math.sin(v), out * Math.sin(u)];
  });
}

/** A tube that winds p times about the y axis and q times about the core of a ring. (2, 3) is the trefoil. */
export function knot(p: number, q: number, radius: number, tube: number): Mesh {
  const steps = 24 * (p + q);
  const swing = 0.45 * radius;
  return torusLike(steps, 12, (i, j) => {
    const [u, v, w] = [(p * TURN * i) / steps, (q * TURN * i) / steps, (TURN * j) / 12];
    const out = radius + swing * Math.cos(v);
    // The tube's section lies across the ring's normal and the direction in its surface at right angles to the curve.
    const pitch = Math.atan2(q * swing, p * out);
    const [normal, sideways] = [swing + tube * Math.cos(w), tube * Math.sin(w)];
    const radial = radius + normal * Math.cos(v) - sideways * Math.cos(pitch) * Math.sin(v);
    const ahead = -sideways * Math.sin(pitch);
    const y = normal * Math.sin(v) + sideways * Math.cos(pitch) * Math.cos(v);
    return [radial * Math.cos(u) - ahead * Math.sin(u), y, radial * Math.sin(u) + ahead * Math.cos(u)];
  });
}

/** A thick dish that stands on y = 0, with a drain too small to matter. */
export function dish(radius: number, height: number, wall: number): Mesh {
  const curve = (share: number): [number, number] => [Math.max(radius * share, 0.05), height * share ** 3];
  const outside = times(9, (step) => curve(step / 8));
  const inside = outside.map(([out, y]): [number, number] => [out * (1 - wall / radius), y + wall]).reverse();
  const section = [...outside, ...inside];
  return torusLike(48, section.length, (i, j) => {
    const [out, y] = section[j];
    return [out * Math.cos((TURN * i) / 48), y, out * Math.sin((TURN * i) / 48)];
  });
}

/** An involute spur gear about the z axis, with a tooth on +x. Its pitch radius is `module` × `teeth` / 2. */
export function gear(teeth: number, module: number, width: number, bore: number): Mesh {
  const pressureAngle = (22 * Math.PI) / 180;
  const backlash = 0.1;
  const pitch = (module * teeth) / 2;
  const base = pitch * Math.cos(pressureAngle);
  const involute = (angle: number) => Math.tan(angle) - angle;
  const halfTooth = (radius: number) =>
    ((1 - backlash) * Math.PI) / (2 * teeth) +
    involute(pressureAngle) -
    involute(Math.acos(Math.min(base / radius, 1)));
  const flank = [-1.3, -0.35, 0.3, 0.9].map((modules) => pitch + modules * module);
  const tooth = [
    ...flank.map((radius) => [radius, -halfTooth(radius)]),
    ...flank.map((radius) => [radius, halfTooth(radius)]).reverse(),
  ];
  return torusLike(teeth * tooth.length, 4, (i, j) => {
    const [radius, offset] = tooth[i % tooth.length];
    const onRim = j < 2;
    const angle = onRim
      ? (TURN * Math.floor(i / tooth.length)) / teeth + offset
      : (TURN * (i - 3.5)) / (teeth * tooth.length);
    const out = onRim ? radius : bore;
    return [out * Math.cos(angle), out * Math.sin(angle), (j === 0 || j === 3 ? 0.5 : -0.5) * width];
  });
}
