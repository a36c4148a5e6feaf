import { createHash } from "node:crypto"
import { mkdirSync, writeFileSync } from "node:fs"
import path from "node:path"
import Arborist from "@npmcli/arborist"
import binLinks from "bin-links"
import npa from "npm-package-arg"
import pacote from "pacote"
import { resolves, surveyFolder } from "../loader/apply.ts"
import { attempt, remove } from "../loader/files.ts"
import type { Installer, Job, Staged } from "../loader/job.ts"
import { isFacade } from "../loader/kit.ts"
import { readManifest } from "../loader/manifest.ts"
import type { Survey } from "../loader/survey.ts"
import { OcpError } from "../profiles/error.ts"
import { explain } from "./explain.ts"
import { type NpmOptions, npmOptions } from "./npm-config.ts"
import { Packuments } from "./packuments.ts"
import { settleAll, unpack } from "./unpack.ts"

/** Settings of npm's that describe a project, and must not shape a host's tree. */
const FIXED: NpmOptions = {
  ignoreScripts: true,
  audit: false,
  global: false,
  dryRun: false,
  omit: [],
  workspaces: [],
  installStrategy: "hoisted",
  installLinks: true,
  packageLock: true,
  save: true,
  saveType: "prod",
  savePrefix: "",
  Arborist,
}

type Node = Arborist.Node & { inert?: boolean }

/** Arborist resolves each tree, and the packages are then fetched and unpacked side by side. */
export async function createInstaller(job: Job, overrides: NpmOptions = {}): Promise<Installer> {
  const npm = { ...(await npmOptions(job.cwd, job.env)), ...FIXED, ...overrides }
  const registry = new Map<string, unknown>()
  const downloads = new Map<string, Promise<Buffer>>()

  async function normalize(typed: string): Promise<string> {
    const parsed = npa(typed, job.cwd)
    const source = parsed.type === "file" || parsed.type === "directory" ? `file:${parsed.fetchSpec}` : parsed.saveSpec
    if (parsed.name && !source) return typed
    const wanted = source ?? parsed.rawSpec
    const name = parsed.name ?? (await pacote.manifest(wanted, { ...npm, where: job.cwd })).name
    if (name) return `${npa(`${name}@0`).name}@${wanted}`
    throw new OcpError(
      "OCP_BAD_MANIFEST",
      `The package.json of ${typed} has no name.`,
      `Give it one: ocp install <name>@${typed}`,
    )
  }

  async function stage(
    spec: string,
    root: string,
    fresh: boolean,
    companions: string[] = [],
    known?: string,
  ): Promise<Staged> {
    job.progress(`Resolving ${spec}`)
    const options = { ...npm, ...(fresh && { preferOnline: true }), path: root }
    const packumentCache = new Packuments(() => job.kit, root, registry)
    const tree = await packumentCache.satisfying(() => {
      remove(root)
      mkdirSync(root, { recursive: true })
      writeFileSync(path.join(root, "package.json"), "{}\n")
      const lockOnly = { ...options, packumentCache, packageLockOnly: true, add: [spec, ...companions] }
      return new Arborist(lockOnly as never).reify(lockOnly)
    })
    const name = known ?? ([...tree.edgesOut.keys()][0] as string)

    job.progress(`Downloading ${spec}`)
    const nodes = ([...tree.inventory.values()] as Node[]).filter(
      (node) => !node.isRoot && !node.inert && !node.inBundle,
    )
    const digests = await settleAll(nodes.map((node) => fetchInto(node, options)))
    const folder = path.join(root, "node_modules", name)
    const survey = trySurvey(folder)

    const missing = missingCompanions(nodes, folder, survey, root)
    if (missing.length && !companions.length) return stage(spec, root, fresh, missing, name)
    if (companions.length) putFirst(name, root)
    await Promise.all(
      nodes
        .filter((node) => node.package.bin)
        .map((node) => binLinks({ path: node.path, pkg: node.package, force: true })),
    )
    const version = readManifest(folder)?.version
    return { name, version, survey, digest: createHash("sha256").update(digests.join()).digest("hex") }
  }

  /** Returns what identifies the unpacked bytes. As in npm, an optional package that cannot be had is left out. */
  async function fetchInto(node: Node, options: NpmOptions): Promise<string> {
    const source = node.resolved ? `${node.name}@${node.resolved}` : `${node.package.name}@${node.version}`
    const download =
      downloads.get(source) ?? pacote.tarball(source, { ...options, integrity: node.integrity ?? undefined })
    downloads.set(source, download)
    try {
      const tarball = await download
      await unpack(tarball, node.path)
      return `${node.location} ${node.integrity ?? createHash("sha256").update(tarball).digest("hex")}`
    } catch (error) {
      if (!node.optional || (error as NodeJS.ErrnoException).code === "ENOSPC") throw error
      remove(node.path)
      return ""
    }
  }

  const explained = async <T>(spec: string, work: Promise<T>): Promise<T> =>
    work.catch((error) => Promise.reject(explain(spec, error)))
  return {
    normalize: (typed) => explained(typed, normalize(typed)),
    stage: (spec, folder, { fresh }) => explained(spec, stage(spec, folder, fresh)),
  }
}

/** What the plugin, or a library of its that uses the API, imports without declaring it because the real API brings it. */
function missingCompanions(nodes: Node[], plugin: string, survey: Survey | undefined, root: string): string[] {
  const users = nodes.filter((node) => node.path !== plugin && [...node.edgesOut.keys()].some(isFacade))
  const surveys = [[plugin, survey] as const, ...users.map((node) => [node.path, trySurvey(node.path)] as const)]
  const missing = surveys.flatMap(([folder, each]) =>
    Object.entries(each?.companions ?? {}).filter(([name]) => !resolves(name, folder, root)),
  )
  return [...new Map(missing.reverse())].map(([name, version]) => `${name}@${version}`)
}

/** A library need not have an entry. For a plugin, adapting it will name the cause. */
function trySurvey(folder: string): Survey | undefined {
  return attempt(() => surveyFolder(folder))
}

/** Hosts take a tree's first dependency for the plugin, and npm sorts them by name. */
function putFirst(name: string, root: string): void {
  const { dependencies = {} } = readManifest(root) ?? {}
  writeFileSync(
    path.join(root, "package.json"),
    JSON.stringify({ dependencies: { [name]: "", ...dependencies } }, null, 2),
  )
}
