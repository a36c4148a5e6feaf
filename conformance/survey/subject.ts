import { getMessage, OcpError } from "../../profiles/error.ts"
import { npm } from "../npm.ts"
import { type Manifest, resolveClosure, toPackage } from "../packages.ts"
import type { Subject } from "./observe.ts"

/** Downloads or packs anything that npm takes as a spec. None of its scripts run. */
export async function toSubject(spec: string): Promise<Subject> {
  const { default: Arborist } = await import("@npmcli/arborist")
  const { pacote, options } = await npm()
  try {
    const settings = { ...options, Arborist, ignoreScripts: true, fullMetadata: true }
    const manifest = (await pacote.manifest(spec, settings)) as unknown as Manifest
    if (!manifest.name || !manifest.version) throw new Error("its package.json needs a name and a version")
    const optionalPeers = manifest.peerDependenciesMeta as Record<string, { optional?: boolean }> | undefined
    const peers = Object.entries(manifest.peerDependencies ?? {}).filter(([name]) => !optionalPeers?.[name]?.optional)
    const { optionalDependencies } = manifest
    const dependencies = { ...Object.fromEntries(peers), ...(manifest.dependencies ?? {}) }
    const closure = await resolveClosure({ dependencies, optionalDependencies })
    const own = toPackage(manifest, await pacote.tarball(spec, settings))
    return { spec: `${manifest.name}@${manifest.version}`, packages: [...closure, own] }
  } catch (cause) {
    const hint = "Name a package, a tarball, a git URL or a built package folder, as for npm install."
    throw new OcpError("OCP_DOWNLOAD_FAILED", `Could not get ${spec}: ${getMessage(cause)}`, hint, { cause })
  }
}
