import { unavailable } from "../lib/partial.ts"

export const fromPromise = unavailable("fromPromise (the host's Effect adapter)")
