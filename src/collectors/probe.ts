/** What one row of the collectors' table asks for. Paths are glob patterns; put a node's own paths through `literal`. */
export interface Wants {
  /** Content, redacted. Never name a private key here. */
  read?: (string | undefined)[];
  /** Only type, mode, size and time. */
  stat?: (string | undefined)[];
  /** Log files, of which the end is taken. */
  tail?: (string | undefined)[];
  /** Read-only commands, by the name under which their output is kept. They run only on a live node. */
  run?: Record<string, string[] | undefined>;
}
