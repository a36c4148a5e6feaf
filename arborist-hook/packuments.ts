import { existsSync } from "node:fs"
import path from "node:path"
import validVersion from "semver/functions/valid.js"
import minVersion from "semver/ranges/min-version.js"
import { replaceFile } from "../loader/fs/files.ts"
import { type Assets, FACADES, isFacade, readFacadeManifest } from "../loader/package/assets.ts"
import { packFacade } from "../loader/package/facade-tarball.ts"

/** The part of a Map that pacote asks of a `packumentCache`. */
export interface PackumentCache {
  has(key: string): boolean
  get(key: string): unknown
  set(key: string, packument: unknown): unknown
  delete(key: string): unknown
}

/**
 * Arborist has no hooks, but pacote asks this object before it asks the network. It answers for the API packages with
 * tarballs in `<root>/.ocp`, and leaves every other name to `others`.
 */
export class Packuments implements PackumentCache {
  readonly #offered = new Set<string>()
  readonly #assets: () => Assets
  readonly #root: string
  readonly #others: PackumentCache

  constructor(assets: () => Assets, root: string, others: PackumentCache = new Map()) {
    this.#assets = assets
    this.#root = root
    this.#others = others
  }

  has(key: string): boolean {
    return findFacade(key) !== undefined || this.#others.has(key)
  }

  get(key: string): unknown {
    const name = findFacade(key)
    return name ? this.#packument(name) : this.#others.get(key)
  }

  set(key: string, packument: unknown): unknown {
    return this.#others.set(key, packument)
  }

  delete(key: string): unknown {
    return this.#others.delete(key)
  }

  /** Runs `resolve`, and again whenever it failed only because no facade was on offer for some plugin's range. */
  async satisfying<T>(resolve: () => Promise<T>): Promise<T> {
    try {
      return await resolve()
    } catch (error) {
      const { code, name = "", wanted = "" } = error as { code?: string; name?: string; wanted?: string }
      const version = code === "ETARGET" && isFacade(name) ? minVersion(wanted)?.version : undefined
      if (!version || this.#offered.has(version)) throw error
      this.#offered.add(version)
      return this.satisfying(resolve)
    }
  }

  /** Any exact version and any tag exists the moment it is asked for. */
  #packument(name: string): object {
    const latest = FACADES[name]?.version as string
    const listed = Object.fromEntries(
      [latest, ...this.#offered].map((version) => [version, this.#manifest(name, version)]),
    )
    const exact = (_: object, key: string): object | undefined =>
      listed[key] ?? (validVersion(key) ? this.#manifest(name, key) : undefined)
    return {
      name,
      "dist-tags": new Proxy({ latest }, { get: () => latest }),
      versions: new Proxy(listed, { get: exact }),
    }
  }

  /** Only a version that is chosen has its `dist` read, and so gets packed. */
  #manifest(name: string, version: string): object {
    const manifest = { ...readFacadeManifest(this.#assets(), name), version }
    let dist: object | undefined
    return Object.defineProperty(manifest, "dist", {
      enumerable: true,
      get: () => (dist ??= this.#dist(name, version)),
    })
  }

  #dist(name: string, version: string): object {
    const { fileName, bytes, integrity } = packFacade(this.#assets(), name, version)
    const file = path.join(this.#root, ".ocp", fileName)
    if (!existsSync(file)) replaceFile(file, bytes)
    return { tarball: `file:${file}`, integrity }
  }
}

/** A key looks like `full:<registry>/@opencode-ai%2fplugin`. */
function findFacade(key: string): string | undefined {
  const name = key.slice(key.lastIndexOf("/") + 1).replace(/%2f/i, "/")
  return isFacade(name) ? name : undefined
}
