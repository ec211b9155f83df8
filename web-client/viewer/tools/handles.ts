// Arrows and rings on the selected body of a paused world, by which it is moved or turned along one axis.
import { Object3D } from "three";
import { TransformControls } from "three/addons/controls/TransformControls.js";
import { onKey } from "../ui/keys.ts";
import { attempt } from "../ui/notices.ts";
import type { Viewer } from "../viewer.ts";
import { keepAboveGround } from "./ground.ts";
import { throttle } from "./throttle.ts";

export type HandleMode = "none" | "translate" | "rotate";

const SET_MS = 50;

export function createHandles(viewer: Viewer): void {
  const { world, sceneView, orbit, selected, handles, edits } = viewer;
  const controls = new TransformControls(sceneView.camera, sceneView.canvas);
  const stand = new Object3D();
  sceneView.root.parent?.add(stand, controls.getHelper());
  let drag = new AbortController();
  let lift = (position: Object3D["position"]) => position;
  const send = throttle(SET_MS, (body: number) =>
    attempt(edits.continue({ body }, { position: stand.position.toArray(), rotation: stand.quaternion.toArray() })),
  );

  controls.addEventListener("change", () => sceneView.redraw());
  controls.addEventListener("mouseDown", () => {
    const body = selected.value ?? 0;
    drag = new AbortController();
    orbit.hold(drag.signal);
    lift = keepAboveGround(viewer, body);
    attempt(edits.remember({ body }, ["position", "rotation"]));
  });
  controls.addEventListener("objectChange", () => {
    lift(stand.position);
    send(selected.value ?? 0);
  });
  controls.addEventListener("mouseUp", () => {
    send.flush();
    drag.abort();
  });

  // A finger has not hovered before it presses, and a tool must know before the controls do.
  viewer.isOnHandle = ({ clientX, clientY }) => {
    const pointer = { x: (2 * clientX) / innerWidth - 1, y: 1 - (2 * clientY) / innerHeight, button: 0 };
    controls.pointerHover(pointer as PointerEvent);
    return controls.object !== undefined && controls.axis !== null;
  };

  sceneView.everyFrame("camera", () => {
    const body = world.paused && handles.value !== "none" ? world.body(selected.value ?? 0) : undefined;
    if (!body && controls.object) controls.detach();
    if (!body || controls.dragging) return;
    if (stand.position.toArray().some((part, axis) => part !== body.smooth.position[axis])) sceneView.redraw();
    stand.position.fromArray(body.smooth.position);
    stand.quaternion.fromArray(body.smooth.rotation);
    if (!controls.object) controls.attach(stand);
  });
  handles.watch((mode) => mode !== "none" && controls.setMode(mode));
  onKey(["m"], () => {
    handles.value = ({ none: "translate", translate: "rotate", rotate: "none" } as const)[handles.value];
  });
}
