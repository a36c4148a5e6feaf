import { fileURLToPath, pathToFileURL } from "node:url"
import { getMessage } from "../../../profiles/error.ts"
import { toNpmName } from "../../opencode2/aisdk.ts"
import type { Context } from "../../opencode2/context.ts"
import type { PluginContext } from "../../plugin/context.ts"
import { patchProcess } from "../../process/per-project/index.ts"
import { getCodeOwner, getProject, workIn } from "../../process/project-cwd.ts"
import { inProject } from "./in-project.ts"
import { adaptProvider, adoptModel, adopts } from "./index.ts"
import { findOriginal, writeStandIn } from "./stand-in.ts"

/** What to tell a host in place of a provider's `npm`. Anything but a file URL stays: a package has its own entry. */
export function redirected(npm: string, plugin: PluginContext): string {
  if (!adopts(plugin) || !npm.startsWith("file://") || findOriginal(npm) !== npm) return npm
  try {
    return writeStandIn(plugin.host, npm, async () => adaptProvider(await import(npm), findOwner(npm, plugin)))
  } catch (error) {
    plugin.report.problem("provider-redirect", `a provider file runs without translation: ${getMessage(error)}`)
    return npm
  }
}

/** On OpenCode 2.x, adopts the providers that are named by file, and has them work in this project. */
export async function adoptFileProviders(
  context: Pick<Context, "aisdk" | "location">,
  plugin: PluginContext,
): Promise<void> {
  if (!plugin.providerShim) return
  const { directory } = context.location
  const run = workIn(directory)
  // The host imports the file and calls its factory right after this hook, where only the call stack tells whose it is.
  await context.aisdk.hook("sdk", ({ model }) => {
    const url = toNpmName(model.package)
    if (!url.startsWith("file://")) return
    patchProcess()
    const owner = Object.assign(getCodeOwner(url), { paths: [fileURLToPath(url)] })
    run(() => owner.projects.add(getProject(directory)))
  })
  await context.aisdk.hook("language", (event) => {
    const url = toNpmName(event.model.package)
    if (!url.startsWith("file://")) return
    const sdk = event.sdk as { languageModel?(id: string): unknown }
    const language = event.language ?? run(() => sdk.languageModel?.(event.model.modelID))
    event.language = inProject(adoptModel(language, findOwner(url, plugin)), run)
  })
}

/** A plugin's dialect speaks for its own files only. */
function findOwner(url: string, plugin: PluginContext): PluginContext {
  return url.startsWith(pathToFileURL(`${plugin.root}/`).href) ? plugin : { ...plugin, dialect: "classic" }
}
