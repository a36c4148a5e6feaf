import type { Plugin } from "@opencode-ai/plugin"
import type { Guest } from "../guest.ts"

/** Runs a classic plugin function on a classic host, and shows it OpenCode 1.x. */
export function adaptClassic(server: Plugin, _guest: Guest): Plugin {
  return server
}
