import { createRequire } from "node:module"
import path from "node:path"
import { pathToFileURL } from "node:url"
import type * as EffectPackage from "effect"
import { OcpError } from "../../../../profiles/error.ts"
import type { PluginContext } from "../../../plugin/context.ts"

export type { EffectPackage }

/** The plugin's own copy of `effect`. Its values work only with the release that made them, so OCP carries none. */
export async function importEffect({ root }: PluginContext): Promise<typeof EffectPackage> {
  try {
    return await import(pathToFileURL(createRequire(path.join(root, "package.json")).resolve("effect")).href)
  } catch (cause) {
    const message =
      "it is written with Effect, which only OpenCode 2.x supplies, and no `effect` is installed beside it"
    throw new OcpError("OCP_EFFECT_MISSING", message, "Add effect to the plugin's dependencies.", { cause })
  }
}
