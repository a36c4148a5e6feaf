import type { Plugin } from "@opencode-ai/plugin"
import type { Guest } from "../guest.ts"
import type { Definition } from "../module.ts"

/** A 2.x plugin as a classic plugin function written for OpenCode 1.x. */
export function serveV2(_definition: Definition, _guest: Guest): Plugin {
  throw new Error("2.x plugins are not served on this host")
}
