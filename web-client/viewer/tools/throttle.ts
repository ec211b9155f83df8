export interface Throttled<Value> {
  (value: Value): void;
  /** Sends a waiting value now. */
  flush(): void;
}

/** Passes values on at most once in `milliseconds`. The newest is never lost. */
export function throttle<Value>(milliseconds: number, send: (value: Value) => void): Throttled<Value> {
  let waiting: [Value] | undefined;
  let resting = false;

  function flush(): void {
    if (!waiting) return;
    const [value] = waiting;
    waiting = undefined;
    send(value);
  }

  function wake(): void {
    resting = waiting !== undefined;
    if (resting) setTimeout(wake, milliseconds);
    flush();
  }

  function offer(value: Value): void {
    waiting = [value];
    if (!resting) wake();
  }
  return Object.assign(offer, { flush });
}
