// Seeded values that trouble decoders. Each comes as `{ json, packed, value }`: its JSON text, its MessagePack bytes,
// and what JavaScript should make of it. A form that cannot express it is undefined, and so is the `value` of one that
// a server must refuse.
import { encode } from "@msgpack/msgpack";

const WORDS = [
  ...["__proto__", "constructor", "prototype", "toString", "hasOwnProperty", "toJSON", "then", "length", "type", "0"],
  ...["", " ", '"', "\\", "\n\t\x01\x1f\x7f", "\u2028", "\ufeff", "\uffff", "é", "球", "🎱", "%s%n", "</script>"],
];

const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const header = (tag, count) => [tag, count >> 8, count & 255];

export const plain = (value) => ({ json: JSON.stringify(value), packed: bytes(encode(value)), value });

const joined = (parts, form, join) => (parts.every((part) => part[form] !== undefined) ? join() : undefined);

export function list(items) {
  return {
    json: joined(items, "json", () => `[${items.map((item) => item.json)}]`),
    packed: joined(items, "packed", () => bytes(header(0xdc, items.length), ...items.map((item) => item.packed))),
    value: joined(items, "value", () => items.map((item) => item.value)),
  };
}

/** `entries` are pairs of a key and its content. */
export function map(entries) {
  const all = entries.flat();
  return {
    json: joined(all, "json", () => `{${entries.map(([key, content]) => `${key.json}:${content.json}`)}}`),
    packed: joined(all, "packed", () => bytes(header(0xde, entries.length), ...all.map((part) => part.packed))),
    value: joined(all, "value", () => Object.fromEntries(entries.map(([key, content]) => [key.value, content.value]))),
  };
}

/** A map whose contents are either such values or ordinary ones. */
export const fields = (object) =>
  map(
    Object.entries(object).map(([key, each]) => [
      plain(key),
      Object.hasOwn(each, "packed") || Object.hasOwn(each, "json") ? each : plain(each),
    ]),
  );

const rawText = (...content) => bytes([0xa0 + content.length], content);
const integer = (tag, number) =>
  bytes([tag], Buffer.from(BigInt.asUintN(64, number).toString(16).padStart(16, "0"), "hex"));

const BAD_TEXTS = [
  { json: '"\\ud800"', packed: rawText(0xed, 0xa0, 0x80) },
  { json: '"\\udc00\\ud800"', packed: rawText(0xed, 0xb0, 0x80, 0xed, 0xa0, 0x80) },
  { json: '"\\u0000"', packed: rawText(0) },
  { packed: rawText(0xc0, 0xaf) },
  { packed: rawText(0xf4, 0x90, 0x80, 0x80) },
  { packed: rawText(0xe7, 0x90) },
];

const BAD_KEYS = [1, null, true, 0.5, [], {}].map((key) => ({ ...plain(key), value: undefined }));

const BAD_SCALARS = [
  { json: "NaN", packed: bytes(encode(Number.NaN)) },
  { json: "1e999", packed: bytes(encode(Number.POSITIVE_INFINITY)) },
  { packed: bytes(encode(Uint8Array.of(1, 2))) },
  { packed: bytes(encode(new Date(0))) },
  { packed: bytes([0xd4, 5, 0]) },
];

const NUMBERS = [
  ...[0, -1, 0.1, 2 ** 32, 2 ** 53 - 1, 5e-324, Number.MAX_VALUE].map(plain),
  ...[2n ** 53n + 1n, 2n ** 63n - 1n, 2n ** 63n, 2n ** 64n - 1n, -(2n ** 63n)].map((number) => ({
    json: String(number),
    packed: integer(number < 0 ? 0xd3 : 0xcf, number),
    value: Number(number),
  })),
];

export function oddValues(random) {
  const below = (limit) => Math.floor(random() * limit);
  const pick = (choices) => choices[below(choices.length)];
  const some = (most, make) => Array.from({ length: below(most + 1) }, make);

  /** The long ones end anywhere in a character of several bytes, as seen by a quotation that is cut short. */
  function text() {
    if (random() < 0.04) return pick(BAD_TEXTS);
    if (random() < 0.6) return plain(pick(WORDS));
    return plain("x".repeat(1 + below(4)) + pick(WORDS).repeat(below(70)));
  }

  function nested(levels) {
    if (levels === 0) return pick(NUMBERS);
    return random() < 0.5 ? list([nested(levels - 1)]) : fields({ in: nested(levels - 1) });
  }

  function any(depth = 0) {
    const key = () => (random() < 0.03 ? pick(BAD_KEYS) : text());
    const scalars = [text, () => pick(NUMBERS), () => plain(pick([true, false, null]))];
    const containers = [
      () => list(some(3, () => any(depth + 1))),
      () => map(some(3, () => [key(), any(depth + 1)])),
      () => map(some(3, () => [key(), any(depth + 1)])),
      () => list(some(40, () => (random() < 0.5 ? pick(NUMBERS) : list(some(3, () => pick(NUMBERS)))))),
      () => nested(pick([14, 15, 16, 17, 30, 33, 200])),
    ];
    if (random() < 0.03) return pick(BAD_SCALARS);
    return pick(depth < 3 ? [...scalars, ...containers] : scalars)();
  }

  return { text, any };
}
