import { createHash } from "node:crypto"
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs"
import path from "node:path"
import { pathToFileURL } from "node:url"
import { threadId } from "node:worker_threads"
import type { HostProfile } from "../../profiles/types.ts"
import { recordFolder } from "../record.ts"
import { shared } from "../shared.ts"

const FORMAT = 1
const NAME = /\/ocp-provider-[\da-f]{16}\.mjs$/

/**
 * The URL of a provider module whose factory is what `load` gives. A host takes a provider only from a file, so a
 * small one is written to OCP's state folder. It holds nothing but a key; the first `load` given for a key stays.
 */
export function standIn(host: HostProfile, subject: string, load: () => Promise<unknown>): string {
  const key = createHash("sha256").update(`${FORMAT} ${subject}`).digest("hex").slice(0, 16)
  const loaders = shared("providers", () => new Map<string, () => Promise<unknown>>())
  if (!loaders.has(key)) loaders.set(key, load)
  const file = path.join(recordFolder(host), "providers", `ocp-provider-${key}.mjs`)
  if (!existsSync(file)) {
    const draft = `${file}.${process.pid}.${threadId}`
    mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 })
    writeFileSync(draft, sourceOf(key))
    renameSync(draft, file)
  }
  return pathToFileURL(file).href
}

export function isStandIn(url: string): boolean {
  return NAME.test(url)
}

function sourceOf(key: string): string {
  return `// OCP provider stand-in, format ${FORMAT}. It is written again when it is missing.
const load = globalThis[Symbol.for("ocp.providers")]?.get("${key}")
if (!load) throw new Error("This file is OCP's own. Name the provider's package or file in your config instead.")
export const create = await load()
`
}
