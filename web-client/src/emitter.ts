type Listener<Value> = (value: Value) => void;

/** Listeners by type, where `Events` maps each type to its value. */
export class Emitter<Events> {
  readonly #listeners: { [Type in keyof Events]?: Set<Listener<Events[Type]>> } = {};

  add<Type extends keyof Events>(type: Type, listener: Listener<Events[Type]>): void {
    this.#listeners[type] ??= new Set();
    this.#listeners[type].add(listener);
  }

  delete<Type extends keyof Events>(type: Type, listener: Listener<Events[Type]>): void {
    this.#listeners[type]?.delete(listener);
  }

  has(type: keyof Events): boolean {
    return Boolean(this.#listeners[type]?.size);
  }

  /** A listener's exception is thrown again later, so that it stops neither the other listeners nor the stream. */
  emit<Type extends keyof Events>(type: Type, value: Events[Type]): void {
    if (!Object.hasOwn(this.#listeners, type)) return;
    for (const listener of [...(this.#listeners[type] ?? [])]) {
      try {
        listener(value);
      } catch (error) {
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}
