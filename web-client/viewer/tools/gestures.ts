// Tells a tap from a drag, for a mouse, a pen or a finger.

export interface Gesture {
  tap?(event: PointerEvent): void;
  drag?(event: PointerEvent): void;
}

const SLOP_PIXELS = 5;

/**
 * `press` is called when the main button goes down, before the camera controls see the event, and returns the handlers.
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
    const lifetime = new AbortController();
    const gesture = press(down, lifetime.signal);
    let dragging = false;
    const follow = (type: "pointermove" | "pointerup" | "pointercancel", handle: (event: PointerEvent) => void) =>
      addEventListener(type, (event) => event.pointerId === down.pointerId && handle(event), {
        signal: lifetime.signal,
      });

    current = lifetime;
    follow("pointermove", (move) => {
      dragging ||= Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) > SLOP_PIXELS;
      if (dragging) gesture.drag?.(move);
    });
    follow("pointerup", (up) => {
      lifetime.abort();
      if (!dragging) gesture.tap?.(up);
    });
    follow("pointercancel", () => lifetime.abort());
  }

  target.addEventListener("pointerdown", begin, { capture: true, signal });
  signal.addEventListener("abort", () => current?.abort());
}
