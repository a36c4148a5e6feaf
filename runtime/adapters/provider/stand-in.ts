import { createHash } from "node:crypto"
import { existsSync } from "node:fs"
import path from "node:path"
import { pathToFileURL } from "node:url"
import type { HostProfile } from "../../../profiles/types.ts"
import { shared, sharedSymbol } from "../../process/shared-state.ts"
import { recordFolder } from "../../report/load-record.ts"
import { writeWhole } from "../../util/write-whole.ts"

const FORMAT = 1

const loaders = shared("providers.1", () => new Map<string, () => Promise<unknown>>())
const originals = shared("provider-subjects.1", () => new Map<string, string>())

/**
 * The URL of a provider module whose factory is what `load` gives. A host takes a provider only from a file, so a
 * small one is written to OCP's state folder. It holds nothing but a key; the first `load` given for a key stays.
 */
export function writeStandIn(host: HostProfile, original: string, load: () => Promise<unknown>): string {
  const key = createHash("sha256").update(`${FORMAT} ${original}`).digest("hex").slice(0, 16)
  if (!loaders.has(key)) loaders.set(key, load)
  const file = path.join(recordFolder(host), "providers", `ocp-provider-${key}.mjs`)
  if (!existsSync(file)) writeWhole(file, printSource(key))
  const { href } = pathToFileURL(file)
  originals.set(href, original)
  return href
}

/** What a stand-in stands for. Any other provider stands for itself. */
export function findOriginal(npm: string): string {
  return originals.get(npm) ?? npm
}

function printSource(key: string): string {
  return `// OCP provider stand-in, format ${FORMAT}. It is written again when it is missing.
const load = globalThis[Symbol.for("${sharedSymbol("providers.1").description}")]?.get("${key}")
if (!load) throw new Error("This file is OCP's own. Name the provider's package or file in your config instead.")
export const create = await load()
`
}
