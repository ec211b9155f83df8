// Which way the user wants to go, from the keys or from a stick on the screen.
import { Vector2 } from "three";
import { element } from "../ui/dom.ts";
import { isTyping } from "../ui/keys.ts";

/** These are physical key codes, so that they work on any keyboard layout. */
const DIRECTIONS: Record<string, [right: number, forward: number]> = {
  KeyW: [0, 1],
  KeyA: [-1, 0],
  KeyS: [0, -1],
  KeyD: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

export class Steering {
  readonly #down = new Set<string>();
  readonly #stick = new Vector2();

  constructor(signal: AbortSignal) {
    addEventListener("keydown", (event) => isTyping(event) || this.#down.add(event.code), { signal });
    addEventListener("keyup", (event) => this.#down.delete(event.code), { signal });
    addEventListener("blur", () => this.#down.clear(), { signal });
    const pad = this.#createPad();
    document.body.append(pad);
    signal.addEventListener("abort", () => pad.remove());
  }

  /** x is to the right and y forward, each from -1 to 1. */
  get direction(): Vector2 {
    const direction = this.#stick.clone();
    for (const code of this.#down) direction.add(new Vector2(...(DIRECTIONS[code] ?? [0, 0])));
    return direction.clampScalar(-1, 1);
  }

  /** From the left and right arrows: -1, 0 or 1. */
  get turn(): number {
    return Number(this.#down.has("ArrowRight")) - Number(this.#down.has("ArrowLeft"));
  }

  get boost(): boolean {
    return this.#down.has("ShiftLeft") || this.#down.has("ShiftRight");
  }

  #createPad(): HTMLElement {
    const knob = element("div", "knob");
    const pad = element("div", "stick", knob);
    const move = (event: PointerEvent) => {
      const { x, y, width } = pad.getBoundingClientRect();
      const radius = width / 2;
      this.#stick.set(event.clientX - x - radius, y + radius - event.clientY).divideScalar(radius);
      this.#stick.clampLength(0, pad.hasPointerCapture(event.pointerId) ? 1 : 0);
      knob.style.translate = `${this.#stick.x * 60}% ${this.#stick.y * -60}%`;
    };
    pad.onpointerdown = (event) => {
      pad.setPointerCapture(event.pointerId);
      move(event);
    };
    pad.onpointermove = pad.onlostpointercapture = move;
    return pad;
  }
}
