/** A value that calls its watchers when it changes. */
export class Watched<Value> {
  #value: Value;
  readonly #watchers: ((value: Value) => void)[] = [];

  constructor(value: Value) {
    this.#value = value;
  }

  get value(): Value {
    return this.#value;
  }

  set value(value: Value) {
    if (value === this.#value) return;
    this.#value = value;
    for (const watcher of this.#watchers) watcher(value);
  }

  /** The watcher is also called at once. */
  watch(watcher: (value: Value) => void): void {
    this.#watchers.push(watcher);
    watcher(this.#value);
  }
}
