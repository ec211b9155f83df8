// The secrets by which a connection is the same player again, after a lost link or a page's reload.
import type { Server } from "./server.ts";

const isGuestSecret = (secret: string): boolean => secret.startsWith("guest.");

/** The keys of the secrets that this page's open connections go by. A second connection is another guest. */
const taken = new Set<string>();

/** A browser may forbid storage, and the secret then lasts only as long as the page. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return globalThis.document ? use(sessionStorage) : undefined;
  } catch {
    return undefined;
  }
}

export class Identity {
  token: string | undefined;
  guestSecret: string | undefined;
  #storageKey: string | undefined;

  constructor(server: Server, world: string, { resume }: { resume?: string | false | undefined }) {
    this.token = server.token;
    const key = `carom.resume ${server.url.href} ${world}`;
    if (resume === undefined && !taken.has(key)) {
      taken.add(key);
      this.#storageKey = key;
      this.guestSecret = withStorage((storage) => storage.getItem(key)) ?? undefined;
    }
    if (resume) this.keep(resume);
  }

  /** Takes the `resume` of a hello. That of a ticket's holder is a ticket that lasts as long as they stay. */
  keep(resume: string): void {
    if (!isGuestSecret(resume)) {
      this.token = resume;
      return;
    }
    this.guestSecret = resume;
    const key = this.#storageKey;
    if (key) withStorage((storage) => storage.setItem(key, resume));
  }

  /** Lets the page's next connection to this world be the same guest. */
  release(): void {
    if (this.#storageKey) taken.delete(this.#storageKey);
    this.#storageKey = undefined;
  }

  /** A browser cannot add a header to a WebSocket's request, and a URL ends up in logs, so secrets go as subprotocols. */
  subprotocols(): string[] {
    const secrets = Object.entries({ token: this.token, resume: this.guestSecret }).flatMap(([kind, secret]) =>
      secret ? [`carom.${kind}.${encode(secret)}`] : [],
    );
    return secrets.length > 0 ? ["carom", ...secrets] : [];
  }
}

/** Of the characters that encodeURIComponent leaves alone, only parentheses may not be in a subprotocol's name. */
const encode = (secret: string): string => encodeURIComponent(secret).replaceAll("(", "%28").replaceAll(")", "%29");
