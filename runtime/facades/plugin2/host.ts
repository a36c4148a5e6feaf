import { unavailable } from "./lib/partial.ts"

export const resolve = unavailable("Host.resolve")
export const load = unavailable("Host.load")
export const packageID = unavailable("Host.packageID")
export const Host = { resolve, load, packageID }
