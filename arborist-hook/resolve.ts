import { mkdirSync, writeFileSync } from "node:fs"
import path from "node:path"
import Arborist from "@npmcli/arborist"
import npa from "npm-package-arg"
import { attempt, remove } from "../loader/fs/files.ts"
import type { Assets } from "../loader/package/assets.ts"
import { pack } from "../loader/package/facade-tarball.ts"
import type { Manifest } from "../loader/package/manifest.ts"
import { toOwnRegistry } from "./download.ts"
import { blameRelease, isBadSpec, leaveOut } from "./explain.ts"
import type { Node } from "./node.ts"
import type { NpmOptions } from "./npm-config.ts"
import { type PackumentCache, Packuments } from "./packuments.ts"

export interface Request {
  spec: string
  /** For a folder: takes the place of its own manifest. */
  manifest?: Manifest
  /** Further specs to install beside it. */
  extras?: string[]
}

export interface Resolved {
  tree: Node
  /** The optional packages that could not be resolved, each with the reason. */
  omitted: string[]
}

/** Resolves a tree into the new folder `root`, and writes its lockfile and the facades' tarballs there. */
export function resolveTree(
  { spec, manifest, extras = [] }: Request,
  root: string,
  npm: NpmOptions,
  { assets, packuments }: { assets: Assets; packuments: PackumentCache },
): Promise<Resolved> {
  const { name, type } = npa(spec)
  const standIn = path.join(root, ".ocp", "manifest.tgz")
  const packumentCache = new Packuments(() => assets, root, packuments)
  const options = {
    ...npm,
    path: root,
    packumentCache,
    packageLockOnly: true,
    // As on a host, a bare name means the tag. To npm it is any version, and one that is not deprecated wins.
    add: [manifest ? `${name}@file:${standIn}` : spec === name ? `${name}@latest` : spec, ...extras],
    // Else the tag would be looked up in a second, shorter document.
    fullMetadata: true,
    // Arborist opens a package that has a bundle or a shrinkwrap by its URL, and does not say that a registry gave that.
    // With these it may; "root" still bans a URL among the dependencies, and `download` applies the user's own setting.
    _isRoot: true,
    ...(npm.allowRemote === "none" && type !== "remote" && { allowRemote: "root" }),
    ...(npm.allowFile === "none" && manifest && { allowFile: "root" }),
  }

  return packumentCache.satisfying(async () => {
    remove(root)
    mkdirSync(path.dirname(standIn), { recursive: true })
    writeFileSync(path.join(root, "package.json"), "{}\n")
    if (manifest) writeFileSync(standIn, pack({ "package.json": JSON.stringify(manifest) }))

    const arborist = new Arborist(options as never)
    const ideal = await arborist.buildIdealTree({ ...options, complete: true } as never).catch((error) => {
      throw withCulprit(error, arborist.idealTree)
    })
    const omitted = listNodes(ideal).flatMap((node) =>
      node.inert && node.errors[0] ? leaveOut(node, node.errors[0]) : [],
    )
    const tree = await arborist.reify(options)
    remove(standIn)
    return { tree, omitted }
  })
}

export function listNodes(tree: Node): Node[] {
  return [...tree.inventory.values()].filter((node) => !node.isRoot)
}

interface Packument {
  versions?: Record<string, { dist?: { tarball?: string }; [field: string]: unknown }>
}

/** The registry's answers, kept for all the specs of one command. */
export class KnownPackuments extends Map<string, Packument> {
  readonly #npm: NpmOptions

  constructor(npm: NpmOptions) {
    super()
    this.#npm = npm
  }

  /** When Arborist opens a package to read its bundle or shrinkwrap, it drops the path of the registry's URL. */
  override set(key: string, packument: Packument): this {
    for (const version of Object.values(packument.versions ?? {})) {
      const isOpened = version.bundleDependencies || version.bundledDependencies || version._hasShrinkwrap
      if (isOpened && version.dist?.tarball) version.dist.tarball = toOwnRegistry(version.dist.tarball, this.#npm)
    }
    return super.set(key, packument)
  }
}

type ResolveError = Error & { code?: string; requiredBy?: string; edge?: { name: string } }

/** Finds the release that is at fault, if one is. The user's spec has parsed by now, so one that does not is a package's. */
function withCulprit(error: ResolveError, tree?: Node | null): Error {
  if (error.code === "ERESOLVE")
    return blameRelease(error, undefined, `versions of ${error.edge?.name ?? "a peer"} that exclude each other`)
  if (isBadSpec(error)) {
    const edges = (tree ? listNodes(tree) : []).flatMap((node) => [...node.edgesOut.values()])
    const edge = edges.find(({ to, name, spec }) => !to && !attempt(() => npa.resolve(name, spec)))
    return blameRelease(error, edge?.from?.pkgid, edge && `${edge.name}@${edge.spec}`)
  }
  const { requiredBy = "." } = error
  return requiredBy === "." ? error : blameRelease(error, tree?.inventory.get(requiredBy)?.pkgid)
}
