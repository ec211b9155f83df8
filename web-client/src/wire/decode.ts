// Decodes a server's MessagePack.
import { Decoder } from "@msgpack/msgpack";

/**
 * The library refuses a message that has this key anywhere. Operations may not bring it in, but a scene or a stored
 * world may hold it, so it passes through the library under an alias. No text from a server has a zero in it.
 */
const RESERVED_KEY = "__proto__";
const ALIAS = "\0";

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });
const ordinary = new Decoder();
const aliasing = new Decoder({
  keyDecoder: {
    canBeCached: () => true,
    decode(bytes, offset, length) {
      const key = utf8.decode(bytes.subarray(offset, offset + length));
      return key === RESERVED_KEY ? ALIAS : key;
    },
  },
});

/** `Object.fromEntries` makes the key an ordinary property, as `JSON.parse` does, and leaves the prototype alone. */
function restoreKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(restoreKeys);
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, content]) => [key === ALIAS ? RESERVED_KEY : key, restoreKeys(content)]),
  );
}

/** Throws if the bytes are not one MessagePack value. The slower way is taken only when the usual one fails. */
export function decodeMessage(bytes: ArrayBuffer): unknown {
  try {
    return ordinary.decode(bytes);
  } catch {
    return restoreKeys(aliasing.decode(bytes));
  }
}
