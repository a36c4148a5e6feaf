import { mkdtempSync, realpathSync, writeFileSync } from "node:fs"
import path from "node:path"
import Arborist from "@npmcli/arborist"
import optionalSet from "@npmcli/arborist/lib/optional-set.js"
import binLinks from "bin-links"
import npa from "npm-package-arg"
import fetch from "npm-registry-fetch"
import pacote from "pacote"
import { getPackageName, type Tree } from "../loader/cache/layout.ts"
import type { Installer, Job, Staged } from "../loader/commands/job.ts"
import { attempt, formatJson, isInside, remove, replaceWithLink } from "../loader/fs/files.ts"
import { inspectFolder } from "../loader/package/apply.ts"
import { isFacade } from "../loader/package/assets.ts"
import { findPackage, listDependencies } from "../loader/package/dependencies.ts"
import type { PackageInfo } from "../loader/package/inspect.ts"
import { type Manifest, readManifest } from "../loader/package/manifest.ts"
import { OcpError } from "../profiles/error.ts"
import { redact } from "../runtime/util/redact.ts"
import { download } from "./download.ts"
import { explain, leaveOut } from "./explain.ts"
import type { Node } from "./node.ts"
import { loadNpmOptions, type NpmOptions, QUICK_QUESTION } from "./npm-config.ts"
import { copyFolders, planFolder } from "./plugin-folder.ts"
import { KnownPackuments, listNodes, resolveTree } from "./resolve.ts"
import { type Checksum, settleAll, unpack } from "./unpack.ts"

/** Settings of npm's that describe a project, and must not shape a host's tree. */
const FIXED: NpmOptions = {
  ignoreScripts: true,
  audit: false,
  dryRun: false,
  omit: [],
  workspaces: [],
  installStrategy: "hoisted",
  installLinks: false,
  packageLock: true,
  save: true,
  saveType: "prod",
  savePrefix: "",
  saveBundle: false,
  // Plugins run on the host's Bun, so `engines` is not to be compared with the Node that runs OCP.
  nodeVersion: null,
  npmVersion: null,
  Arborist,
}

/** What the user names is the root's own dependency, which `allow-git=root` and its kin permit. */
const NAMED_BY_USER = { _isRoot: true }

/**
 * Arborist resolves each tree, and the packages are then fetched and unpacked side by side. `scratch` gives a folder
 * that is deleted when the command ends.
 */
export async function createInstaller(job: Job, scratch: () => string): Promise<Installer> {
  // A dry run leaves npm's cache alone too.
  const npm: NpmOptions = {
    ...(await loadNpmOptions(job.cwd, job.env)),
    ...FIXED,
    ...(job.dryRun && { cache: scratch() }),
  }
  // npm's cache answers by itself under `prefer-offline`, and also whenever the registry cannot be reached.
  const uncached = (): NpmOptions => ({ ...npm, cache: scratch() })
  const shared = { assets: job.assets, packuments: new KnownPackuments(npm) }
  const downloads = new Map<string, Promise<Buffer>>()

  async function normalize(typed: string): Promise<string> {
    const parsed = parseSpec(typed, job.cwd)
    const source = isLocal(parsed) ? `file:${parsed.fetchSpec}` : parsed.saveSpec
    if (parsed.name && !source) return typed
    const wanted = source ?? parsed.rawSpec
    const name = parsed.name ?? (await pacote.manifest(wanted, { ...npm, ...NAMED_BY_USER })).name
    if (name) return `${npa(`${name}@0`).name}@${wanted}`
    const hint = `Give it one: ocp install <name>@${typed}`
    throw new OcpError("OCP_BAD_MANIFEST", `The package.json of ${typed} has no name.`, hint)
  }

  /** `extras` are the specs of the implicit dependencies, which only a first pass shows. */
  async function stage(spec: string, root: string, latest: boolean, extras: string[] = []): Promise<Staged> {
    job.progress(`Resolving ${spec}`)
    const parsed = parseSpec(spec, job.cwd)
    if (!parsed.name && parsed.type === "directory") return stage(await normalize(spec), root, latest)
    if (parsed.type === "directory") await pacote.manifest(parsed.raw, { ...npm, ...NAMED_BY_USER })
    const locate = (name: string): string => path.join(root, "node_modules", name)
    const local =
      parsed.type === "directory" ? planFolder(parsed.fetchSpec as string, locate(parsed.name ?? "")) : undefined
    const request = { spec, manifest: local?.manifest, extras }
    const { tree, omitted } = await resolveTree(request, root, latest ? uncached() : npm, shared)
    omitted.push(...(local?.omitted ?? []))
    const isExtra = (name: string): boolean => extras.some((extra) => extra.startsWith(`${name}@`))
    const name = parsed.name ?? ([...tree.edgesOut.keys()].find((each) => !isExtra(each)) as string)

    job.progress(`Downloading ${spec}`)
    // A link, and the folder that it leads to, come from no tarball of their own.
    const packages = listNodes(tree).filter((node) => !node.isLink && (node.resolved || node.isRegistryDependency))
    const fetched = packages.filter((node) => !node.inBundle && !local?.copies.has(node.path))
    const lost = new Set<Node>()
    const unpacked = await settleAll(
      fetched.map((node) =>
        fetchInto(node).catch((error) => {
          omitted.push(leaveOut(node, error))
          for (const each of optionalSet(node)) lost.add(each)
          return []
        }),
      ),
    )
    for (const node of lost) remove(node.path)
    const links = listNodes(tree).filter((node) => node.isLink && !node.inBundle)
    const written = [
      ...unpacked.flat(),
      ...(local ? copyFolders(local) : []),
      ...links.map((link) => writeLink(link, root)),
    ]

    const installed = new Map<string, Manifest>([
      ...packages.filter((node) => !lost.has(node)).map((node) => [node.path, node.package as Manifest] as const),
      ...[...(local?.copies.keys() ?? [])].map((folder) => [folder, readManifest(folder) ?? {}] as const),
    ])
    const inspected = tryInspect(locate(name))
    const missing = listMissingDependencies(installed, locate(name), inspected, root)
    if (missing.length && !extras.length) return stage(spec, root, latest, missing)

    const withBins = [...installed].filter(([, pkg]) => "bin" in pkg)
    await settleAll(withBins.map(([folder, pkg]) => binLinks({ path: folder, pkg, force: true })))
    writeRootManifest(root, name, isLocal(parsed) ? `file:${parsed.fetchSpec}` : undefined)
    const files = Object.fromEntries(
      written.map(([file, crc]) => [file.slice(root.length + 1).replaceAll("\\", "/"), crc]),
    )
    return { name, version: readManifest(locate(name))?.version, inspected, files, omitted: omitted.sort() }
  }

  async function fetchInto(node: Node): Promise<Checksum[]> {
    const key = node.resolved ?? node.pkgid
    if (!downloads.has(key)) downloads.set(key, download(node, npm))
    return unpack((await downloads.get(key)) as Buffer, node.path)
  }

  async function isAvailable(tree: Tree): Promise<boolean> {
    const source = readManifest(tree.root)?.dependencies?.[getPackageName(tree)] ?? ""
    // Such a path starts from the folder in which the tree was built.
    if (source.startsWith("file:.")) return false
    const spec = `${getPackageName(tree)}@${source}`
    const options = { ...uncached(), ...QUICK_QUESTION }
    if (npa(spec).type === "directory") return !!(await pacote.manifest(spec, { ...options, ...NAMED_BY_USER }))

    // A registry may still list a release whose tarball or dependency is gone.
    const root = mkdtempSync(path.join(realpathSync(scratch()), "tree-"))
    const { tree: again } = await resolveTree({ spec }, root, options, shared)
    // MiMo's installer reads no npm config, and would ask the public registry for a private scope.
    const isPrivate = (node: Node): boolean =>
      !!node.isRegistryDependency && fetch.pickRegistry(`${node.packageName}@0`, npm) !== npm.registry
    if (listNodes(again).some(isPrivate)) return false
    return !!(await download(again.children.get(getPackageName(tree)) as Node, options))
  }

  const explained = async <T>(spec: string, work: Promise<T>): Promise<T> =>
    work.catch((error) => Promise.reject(explain(spec, error)))
  return {
    normalize: (typed) => explained(typed, normalize(typed)),
    stage: (spec, folder, latest) => explained(spec, stage(spec, folder, latest)),
    isAvailable: (tree) => isAvailable(tree).catch(() => false),
  }
}

/** npm reads a blank or a bare range as a version of the package "undefined", and `file:` as the working folder. */
function parseSpec(spec: string, cwd: string): npa.Result {
  const parsed = /^\s*(file:\s*)?$|(^|@)npm:\s*$/.test(spec) ? undefined : npa(spec, cwd)
  if (parsed && (parsed.name || !parsed.registry || parsed.type === "alias")) return parsed
  const message = `${JSON.stringify(redact(spec))} names no package.`
  throw new OcpError("OCP_BAD_SPEC", message, "Give a name, a URL or a path. If it comes from a variable, check that.")
}

function isLocal({ type }: npa.Result): boolean {
  return type === "file" || type === "directory"
}

/** For a package that depends on a folder of its own, such as `file:./vendor`. The tree will be moved and copied. */
function writeLink({ path: link, realpath }: Node, root: string): Checksum {
  replaceWithLink(link, isInside(root, realpath) ? path.relative(path.dirname(link), realpath) : realpath, "dir")
  return [link, 0]
}

/** What the plugin, or a library of its that uses the API, imports without declaring it because the real API brings it. */
function listMissingDependencies(
  installed: Map<string, Manifest>,
  plugin: string,
  inspected: PackageInfo | undefined,
  root: string,
): string[] {
  const users = [...installed].filter(
    ([folder, manifest]) => folder !== plugin && listDependencies(manifest).some(({ name }) => isFacade(name)),
  )
  const inspections = [[plugin, inspected] as const, ...users.map(([folder]) => [folder, tryInspect(folder)] as const)]
  const missing = inspections.flatMap(([folder, each]) =>
    Object.entries(each?.implicitDependencies ?? {}).filter(([name]) => !findPackage(name, folder, root)),
  )
  return [...new Map(missing.reverse())].map(([name, version]) => `${name}@${version}`)
}

/** A library need not have an entry. For a plugin, adapting it will name the cause. */
function tryInspect(folder: string): PackageInfo | undefined {
  return attempt(() => inspectFolder(folder))
}

/** Hosts take a tree's first dependency for the plugin. npm sorts them by name, and makes a path relative to the draft. */
function writeRootManifest(root: string, name: string, localSource?: string): void {
  const { [name]: source, ...others } = readManifest(root)?.dependencies ?? {}
  const dependencies = { [name]: localSource ?? source, ...others }
  writeFileSync(path.join(root, "package.json"), formatJson({ dependencies }))
}
