import { isFacade } from "../loader/package/assets.ts"

export const LOCKFILES: string[] = ["package-lock.json", "npm-shrinkwrap.json", "node_modules/.package-lock.json"]

export interface Locked {
  name: string
  /** Its key in `packages`. */
  location: string
  resolved: string
}

/** The entries of an npm lockfile that bear the name of an API package, be they facades or the real thing. */
export function lockedFacades(lockfile: object): Locked[] {
  const { packages = {} } = lockfile as { packages?: Record<string, { resolved?: string; link?: boolean }> }
  return Object.entries(packages).flatMap(([location, { resolved = "", link }]) => {
    const name = location.split("node_modules/").at(-1) ?? ""
    return isFacade(name) && !link ? { name, location, resolved } : []
  })
}
