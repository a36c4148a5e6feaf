import type { Plugin } from "@opencode-ai/plugin"
import type { Context } from "../../opencode2/context.ts"
import type { Guest } from "../../plugin/context.ts"
import type { Definition } from "../../plugin/read-module.ts"
import { setupOnV2 } from "./on-2x.ts"
import { serveOnClassic } from "./on-classic.ts"
import { leavingDomainsToHost } from "./second-loader.ts"
import type { PromiseV2Plugin } from "./types.ts"

/** A Promise v2 plugin as a classic plugin function written for OpenCode 1.x. */
export function servePromiseV2(definition: Definition, guest: Guest): Plugin {
  const plugin = definition as PromiseV2Plugin
  return serveOnClassic(guest.host.reference ? leavingDomainsToHost(plugin, guest) : plugin, guest)
}

/** The 2.x `setup` of a Promise v2 plugin. */
export async function setupPromiseV2(definition: Definition, guest: Guest, context: unknown): Promise<unknown> {
  return setupOnV2(definition as PromiseV2Plugin, guest, context as Context)
}
