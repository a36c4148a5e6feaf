// For MiMo: the ids of the tracker calls that one `todowrite` call becomes.

import { createHash } from "node:crypto"

/** The most operations that one `todowrite` becomes: two digits in base 36. */
export const MAX_FAN_OUT = 36 ** 2

/** One of the host calls that stand for a single call of the provider. */
export interface Member {
  /** Equal among the members of one fan-out. */
  group: string
  index: number
  /** The id of the provider's call, unless the host has cut it off. */
  id?: string
}

/**
 * `ocp`, four characters for the group, two for the index, `_` and the provider's id. Hosts scrub ids for some models,
 * down to the first nine letters and digits for Mistral's, and those nine still tell both group and index.
 */
export function memberId({ group, index, id }: Member): string {
  return `ocp${group}${index.toString(36).padStart(2, "0")}${id === undefined ? "" : `_${id}`}`
}

/** The turn is mixed in because some providers give every turn's first call the same id. */
export function nameGroup(id: string, turn: number): string {
  return createHash("sha1").update(`${turn} ${id}`).digest("base64").replace(/\W/g, "").slice(0, 4)
}

/** Also reads the protocol's `id#N`. That is no member by itself: a provider's own id can end so. */
export function findMember(callId: string, turnIds: Set<string>): Member | undefined {
  const [, group, index, id] = /^ocp([A-Za-z\d]{4})([a-z\d]{2})(?:_(.*))?$/s.exec(callId) ?? []
  if (group && index) return { group, index: Number.parseInt(index, 36), id }
  const [, base, number] = /^(.+)#(\d+)$/s.exec(callId) ?? []
  return base && turnIds.has(`${base}#0`) ? { group: `${base}#`, index: Number(number), id: base } : undefined
}
