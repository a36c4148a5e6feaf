import type { Plugin } from "@opencode-ai/plugin"
import type { Guest } from "../guest.ts"
import type { Definition } from "../module.ts"

/** A Promise v2 plugin as a classic plugin function written for OpenCode 1.x. */
export function servePromiseV2(_definition: Definition, _guest: Guest): Plugin {
  throw new Error("Promise v2 plugins are not served on this host")
}

/** The 2.x `setup` of a Promise v2 plugin. */
export async function setupPromiseV2(_definition: Definition, _guest: Guest, _context: unknown): Promise<unknown> {
  throw new Error("Promise v2 plugins are not served on this host")
}
