// The entropy layer of the packed stream: adaptive bits, and integers made of them.

/** Where each family of probabilities starts in a model. */
export const SIGNS = 2304;
export const SIZES = 2340;
export const SIZE_COUNT = 12;
const PLAIN = 5796;
const MODEL_SIZE = 5866;

const EVEN = 16384;
const MAX_BITS = 52;

export function newModel(): Uint16Array {
  return new Uint16Array(MODEL_SIZE).fill(EVEN);
}

export function damaged(): Error {
  return new Error("the packed frame is damaged");
}

export class RangeDecoder {
  private range = 2 ** 32 - 1;
  private code = 0;
  private position = 0;

  constructor(
    private readonly data: Uint8Array,
    private readonly model: Uint16Array,
  ) {
    for (let i = 0; i < 4; i++) this.shiftIn();
  }

  /** `high`, followed by that many bits, each with a probability of one half. */
  raw(count: number, high = 0): number {
    let value = high;
    for (let i = 0; i < count; i++) value = 2 * value + this.split(EVEN);
    return value;
  }

  integer(zero: number, sign: number, size: number): number {
    if (!this.bit(zero)) return 0;
    const negative = this.bit(sign);
    let bits = 0;
    while (this.bit(size + Math.min(bits, SIZE_COUNT - 1))) {
      if (++bits > MAX_BITS) throw damaged();
    }
    const magnitude = this.raw(bits, 1);
    return negative ? -magnitude : magnitude;
  }

  plain(field: number): number {
    const first = PLAIN + (SIZE_COUNT + 2) * field;
    return this.integer(first, first + 1, first + 2);
  }

  count(most: number): number {
    const count = this.plain(0);
    if (count < 0 || count > most) throw damaged();
    return count;
  }

  private bit(index: number): number {
    const probability = this.model[index];
    const bit = this.split(probability);
    this.model[index] = bit ? probability - (probability >> 6) : probability + ((32768 - probability) >> 6);
    return bit;
  }

  private split(probability: number): number {
    const bound = (this.range >>> 15) * probability;
    const bit = this.code < bound ? 0 : 1;
    if (bit) this.code -= bound;
    this.range = bit ? this.range - bound : bound;
    for (; this.range < 2 ** 24; this.range *= 256) this.shiftIn();
    return bit;
  }

  private shiftIn(): void {
    // The encoder leaves out only the last three bytes.
    if (this.position >= this.data.length + 3) throw damaged();
    this.code = this.code * 256 + (this.position < this.data.length ? this.data[this.position] : 0);
    this.position++;
  }
}
