import type { Plugin } from "@opencode-ai/plugin"
import type { Guest } from "../guest.ts"

/** The 2.x `setup` of a package's classic plugin functions, given in the order in which they run. */
export async function setupClassic(_servers: Plugin[], _guest: Guest, _context: unknown): Promise<() => Promise<void>> {
  throw new Error("classic plugins are not served on this host")
}
