import { attempt } from "./files.ts"

/** Registers the way back from a write that has just been made. */
export type OnFailure = (revert: () => unknown) => void

/** Runs a series of writes. If one fails, on a full disk for instance, the earlier ones are taken back, last first. */
export function allOrNothing(writes: (onFailure: OnFailure) => void): void {
  const reverts: (() => unknown)[] = []
  try {
    writes((revert) => void reverts.unshift(revert))
  } catch (error) {
    reverts.forEach(attempt)
    throw error
  }
}
