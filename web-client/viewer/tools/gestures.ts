// Tells a tap from a drag, for a mouse, a pen or a finger.

export interface Gesture {
  tap?(event: PointerEvent): void;
  drag?(event: PointerEvent): void;
}

const SLOP_PIXELS = 5;

/**
 * `press` is called when the main button goes down, before the camera hears of it, and says what follows.
 * Its `ended` aborts when the button comes up or a second finger comes down.
 */
export function onGesture(
  target: HTMLElement,
  signal: AbortSignal,
  press: (event: PointerEvent, ended: AbortSignal) => Gesture,
): void {
  let current: AbortController | undefined;

  function begin(down: PointerEvent): void {
    const interrupted = current?.signal.aborted === false;
    current?.abort();
    if (interrupted || down.button !== 0) return;
    const life = new AbortController();
    const gesture = press(down, life.signal);
    let dragging = false;
    const follow = (type: "pointermove" | "pointerup" | "pointercancel", handle: (event: PointerEvent) => void) =>
      addEventListener(type, (event) => event.pointerId === down.pointerId && handle(event), { signal: life.signal });

    current = life;
    follow("pointermove", (move) => {
      dragging ||= Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) > SLOP_PIXELS;
      if (dragging) gesture.drag?.(move);
    });
    follow("pointerup", (up) => {
      life.abort();
      if (!dragging) gesture.tap?.(up);
    });
    follow("pointercancel", () => life.abort());
  }

  target.addEventListener("pointerdown", begin, { capture: true, signal });
  signal.addEventListener("abort", () => current?.abort());
}
