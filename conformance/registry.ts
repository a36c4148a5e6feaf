import type { IncomingMessage, ServerResponse } from "node:http"
import { setTimeout as sleep } from "node:timers/promises"
import semver from "semver"
import { requireSeal } from "./namespace.ts"
import { fetchPinnedClosure, type InlinePackage, type Manifest, type Package, packInline } from "./packages.ts"

export interface RegistryRequest {
  method: string
  /** Decoded, such as `/@scope/name` or `/name/-/name-1.0.0.tgz`. */
  path: string
  name: string
  tarball: boolean
  authorization?: string
  /** 0 until the registry has answered. */
  status: number
}

export interface Fault {
  /** Limits the fault to the paths that match. */
  path?: RegExp
  /** Limits the fault to so many requests. */
  times?: number
  /** Milliseconds before each answer. */
  latency?: number
  /** Accepts the request and never answers. */
  stall?: boolean
  /** Drops the connection without an answer. */
  reset?: boolean
  /** Drops the connection half-way through a tarball. */
  cut?: boolean
  /** Serves a well-formed tarball that does not match its integrity. */
  corrupt?: boolean
  /** Answers 401 without this bearer token. */
  token?: string
  status?: number
}

/** A read-only npm registry that holds only what it was given. */
export class Registry {
  /** As the sandbox sees it, with a final slash. */
  url = ""
  readonly requests: RegistryRequest[] = []
  readonly #packages = new Map<string, { versions: Map<string, Package>; tags: Record<string, string> }>()
  readonly #faults = new Set<Fault>()

  /** Returns the tarball's URL. `latest` is the highest release, unless a tag says otherwise. */
  publish(fields: InlinePackage, tags: string[] = []): string {
    const packed = packInline(fields)
    this.add(packed, tags)
    return toTarballURL(this.url, packed)
  }

  /** Adds real packages from npm with everything that they install. Refused where there is no isolation. */
  async stock(...specs: string[]): Promise<void> {
    requireSeal()
    for (const spec of specs) for (const each of await fetchPinnedClosure(spec)) this.add(each)
  }

  add(packed: Package, tags: string[] = []): void {
    const { name, version } = packed.manifest
    const entry = this.#packages.get(name) ?? { versions: new Map(), tags: {} as Record<string, string> }
    entry.versions.set(version, packed)
    for (const tag of tags) entry.tags[tag] = version
    this.#packages.set(name, entry)
  }

  /** Returns the function that ends the fault. */
  fault(fault: Fault): () => void {
    const own = { ...fault }
    this.#faults.add(own)
    return () => this.#faults.delete(own)
  }

  /** Whether a request to some other host name is meant for a registry. */
  claims(request: IncomingMessage): boolean {
    return "pacote-version" in request.headers || this.#packages.has(toLogEntry(request).name)
  }

  async answer(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const entry = toLogEntry(request)
    this.requests.push(entry)
    const fault = this.#takeFault(entry)
    if (fault.latency) await sleep(fault.latency)
    if (fault.stall) return
    if (fault.reset) return response.destroy()

    const refusal = fault.token && entry.authorization !== `Bearer ${fault.token}` ? 401 : fault.status
    const found = refusal ? undefined : await this.#find(entry, fault, request.headers.accept)
    const body = found ?? Buffer.from("{}")
    entry.status = refusal ?? (found ? 200 : 404)
    const type = found && entry.tarball ? "application/octet-stream" : "application/json"
    response.writeHead(entry.status, { "content-type": type, "content-length": body.length })
    if (!fault.cut || !entry.tarball) return response.end(body)
    return response.write(body.subarray(0, body.length >> 1), () => response.destroy())
  }

  #takeFault({ path }: RegistryRequest): Fault {
    const active = [...this.#faults].filter((fault) => fault.times !== 0 && (fault.path?.test(path) ?? true))
    for (const fault of active) if (fault.times) fault.times--
    return Object.assign({}, ...active)
  }

  async #find(request: RegistryRequest, fault: Fault, accept = ""): Promise<Buffer | undefined> {
    const { method, name, path, tarball } = request
    const entry = this.#packages.get(name)
    if (!entry || method !== "GET") return undefined
    const packages = [...entry.versions.values()]
    if (tarball) {
      const packed = packages.find((each) => toTarballURL("/", each) === path)
      return (packed && fault.corrupt ? packInline({ ...packed.manifest, files: { tampered: "" } }) : packed)?.tarball()
    }
    const numbers = semver.rsort([...entry.versions.keys()])
    const latest = semver.maxSatisfying(numbers, "*") ?? numbers[0]
    const tags: Record<string, string | undefined> = { latest, ...entry.tags }
    const versions = Object.fromEntries(
      packages.map((each) => {
        const dist = { tarball: toTarballURL(this.url, each), integrity: each.integrity }
        const manifest = accept.includes("vnd.npm.install-v1") ? abbreviate(each.manifest) : each.manifest
        return [each.manifest.version, { ...manifest, dist }]
      }),
    )
    // Some package managers hold back a release that is only hours old.
    const time = Object.fromEntries(numbers.map((version) => [version, "2020-01-01T00:00:00.000Z"]))
    const wanted = path.slice(name.length + 2)
    const document = wanted ? versions[tags[wanted] ?? wanted] : { name, "dist-tags": tags, versions, time }
    return document && Buffer.from(JSON.stringify(document))
  }
}

function toLogEntry({ method = "GET", url = "/", headers }: IncomingMessage): RegistryRequest {
  const path = decodeURIComponent(new URL(url, "http://registry").pathname)
  const name = /^\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? ""
  const { authorization } = headers
  return { method, path, name, tarball: path.endsWith(".tgz"), authorization, status: 0 }
}

/** A registry tells installers only what they need to resolve a tree, which leaves out `main` and `exports`. */
function abbreviate(manifest: Manifest): object {
  const kept = /^(name|version|deprecated|bin|directories|engines|funding|os|cpu|libc|hasInstallScript)$|dependencies/i
  return Object.fromEntries(Object.entries(manifest).filter(([field]) => kept.test(field)))
}

function toTarballURL(base: string, { manifest: { name, version } }: Package): string {
  return `${base}${name}/-/${name.replace(/^@.*\//, "")}-${version}.tgz`
}
