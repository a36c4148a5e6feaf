import { readFile } from "node:fs/promises"
import path from "node:path"
import { memoize } from "es-toolkit/function"
import { locateFolders } from "../../../../profiles/folders.ts"
import type { HostProfile } from "../../../../profiles/types.ts"
import type { ProviderRecord } from "../../../opencode2/context.ts"
import { swallow } from "../../../report/trace.ts"
import { parseRecord } from "../../../util/plain.ts"
import { type CatalogEntry, toV2CatalogRecord } from "../shapes/catalog.ts"
import type { HostServices } from "./services.ts"

/** Every provider and model that the host knows of, with or without a login. It is empty until `load` has ended. */
export interface Catalog {
  load(): Promise<void>
  entries: Map<string, CatalogEntry>
  /** The same object each time, which is not to be edited. */
  find(providerID: string): ProviderRecord | undefined
}

export function createCatalog(profile: HostProfile, services: HostServices): Catalog {
  const entries = new Map<string, CatalogEntry>()
  const convert = memoize(toV2CatalogRecord)
  const read = memoize(async (fromService: boolean): Promise<void> => {
    const all = fromService
      ? await services.run<object>(services.get("ModelsDev").get())
      : parseRecord(await readFile(locateFile(profile), "utf8"))
    for (const [id, entry] of Object.entries(all ?? {})) entries.set(id, entry as CatalogEntry)
  })

  return {
    entries,
    load: () => read(services.has("ModelsDev")).catch(swallow("reading the model catalog")),
    find(id) {
      const entry = entries.get(id)
      return entry && convert(entry)
    },
  }
}

/** Where a host keeps the catalog that it has downloaded. MiMo has no service for it, and no host has one during `setup`. */
function locateFile(profile: HostProfile): string {
  return process.env[`${profile.envPrefix}_MODELS_PATH`] ?? path.join(locateFolders(profile).cache, "models.json")
}
