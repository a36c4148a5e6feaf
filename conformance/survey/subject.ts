import { type Dependency, listDependencies } from "../../loader/package/dependencies.ts"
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
    const needs = listDependencies(manifest)
    const listRanges = (kind: Dependency["kind"]): object =>
      Object.fromEntries(needs.filter((each) => each.kind === kind).map(({ name, range }) => [name, range]))
    const project = { dependencies: listRanges("required"), optionalDependencies: listRanges("optional") }
    const closure = await resolveClosure(project)
    const own = toPackage(manifest, await pacote.tarball(spec, settings))
    return { spec: `${manifest.name}@${manifest.version}`, packages: [...closure, own] }
  } catch (cause) {
    const hint = "Name a package, a tarball, a git URL or a built package folder, as for npm install."
    throw new OcpError("OCP_DOWNLOAD_FAILED", `Could not get ${spec}: ${getMessage(cause)}`, hint, { cause })
  }
}
