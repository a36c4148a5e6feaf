import { BUNDLED_PROVIDER } from "../profiles/opencode.ts"
import { isFacade } from "./kit.ts"
import type { Manifest } from "./manifest.ts"

/** The facades that replace dependencies of this package. */
function aliasesOf({ dependencies, peerDependencies, optionalDependencies }: Manifest): string[] {
  return Object.keys({ ...dependencies, ...peerDependencies, ...optionalDependencies }).filter(isFacade)
}

/** Whether a package that no config names yet says of itself that it is a plugin. */
export function isPlugin(manifest: Manifest): boolean {
  const { name = "", keywords, engines, devDependencies } = manifest
  if (/^@(opencode|opencode-ai|kilocode|mimo-ai|opencode-compat)\//.test(name)) return false
  const declared = [...aliasesOf(manifest), ...Object.keys(devDependencies ?? {}).filter(isFacade)]
  if (engines?.opencode || declared.some((api) => api.endsWith("/plugin"))) return true
  return [name, ...(Array.isArray(keywords) ? keywords : [])].some((word) => /(^|[^a-z])opencode([^a-z]|$)/i.test(word))
}

/** Whether a package that no config names yet is built on the AI SDK's provider interface. */
export function isProvider({ name = "", dependencies, peerDependencies, devDependencies }: Manifest): boolean {
  const declared = Object.keys({ ...dependencies, ...peerDependencies, ...devDependencies })
  return name !== "ai" && !BUNDLED_PROVIDER.test(name) && declared.some((each) => each.startsWith("@ai-sdk/"))
}
