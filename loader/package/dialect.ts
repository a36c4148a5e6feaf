// Which API a plugin was written against, and for which host. None of its code is run.

import { opencode, opencode2, supportedHosts } from "../../profiles/index.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { toPackageName } from "../../runtime/config/spec.ts"
import type { Origin } from "../../runtime/plugin/context.ts"
import { CLASSIC_TOOLS } from "../../runtime/tools/names.ts"
import type { Manifest } from "./manifest.ts"

export type WrittenFor = Pick<Origin, "dialect" | "forks">

const FORKS = supportedHosts.filter((host) => host.pluginApi === "classic" && !host.reference)

/** Imports decide, then what the manifest declares, then the names in the code. In doubt, it is OpenCode 1.x. */
export function findDialect(imports: Set<string>, manifest: Manifest, readCode: () => string): WrittenFor {
  if ([...imports].some((each) => each.startsWith(`${opencode.nativePlugin}/v2/`))) return { dialect: "promise-v2" }
  const { dependencies, peerDependencies, devDependencies } = manifest
  const declared = Object.keys({ ...dependencies, ...peerDependencies, ...devDependencies })
  for (const packages of [[...imports].map(toPackageName), declared]) {
    if (packages.includes(opencode.nativePlugin)) return { dialect: "classic" }
    if (packages.includes(opencode2.nativePlugin)) return { dialect: "2.x" }
    const forks = FORKS.filter((fork) => packages.includes(fork.nativePlugin))
    if (forks.length) return toClassic(forks, readCode())
  }
  const code = readCode()
  const forks = FORKS.filter((fork) => testsForOwnNames(code, fork))
  return toClassic(forks, code)
}

/** A guard that reads only OpenCode's argument keys would let every call through under a fork's, whatever it declares. */
function toClassic(candidates: HostProfile[], code: string): WrittenFor {
  const forks = candidates.filter((fork) => {
    const keys = Object.values(fork.toolArguments ?? {}).flatMap(Object.entries)
    return keys.some(([, own]) => code.includes(own)) || !keys.some(([classic]) => code.includes(classic))
  })
  return { dialect: "classic", ...(forks.length > 0 && { forks: forks.map(({ id }) => id) }) }
}

/**
 * Whether code looks for a tool or an agent under a name that only this fork has, such as MiMo's `actor` or Kilo's
 * `code`. Argument keys tell nothing here, since hooks are served both spellings.
 */
function testsForOwnNames(code: string, { tools = {}, agents, operations }: HostProfile): boolean {
  const compares = (subject: string, name: string): boolean =>
    new RegExp(
      `(${subject}\\w{0,8}\\s*[=!]==?\\s*|${subject}\\)\\s*\\{[^]{0,2000}?\\bcase\\s*)["'\`]${name}["'\`]`,
      "i",
    ).test(code)
  const ownTools = Object.values(tools).filter((name) => !Object.values(CLASSIC_TOOLS).includes(name))
  return (
    ownTools.some((name) => compares("tool", name)) ||
    Object.entries(agents?.aliases ?? {}).some(
      ([classic, own]) => compares("agent", own) && !compares("agent", classic),
    ) ||
    (!!operations && new RegExp(`\\bargs\\??\\.${operations.envelope}\\??\\.action\\b`).test(code))
  )
}
