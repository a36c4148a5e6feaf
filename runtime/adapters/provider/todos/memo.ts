// For MiMo: remembers the call that a provider made, where the host was sent another.

import { type Fields, isRecord } from "../../../util/plain.ts"
import type { Call, PastCall } from "../types.ts"

/**
 * What a provider's call held that the host's form of it cannot. It travels as the call's provider metadata, which a
 * host stores with the conversation and hands back, for as long as the model stays the same.
 */
interface Memo {
  format: 1
  id: string
  args: Fields
  /** The call's work goes on in later responses. */
  unfinished?: boolean
}

export function withMemo(call: Call, memo: Omit<Memo, "format">): Call {
  return { ...call, providerMetadata: { ...call.providerMetadata, ocp: { format: 1, ...memo } as never } }
}

/** A prior call's memo, and the call without it. */
export function takeMemo(call: PastCall): [Memo | undefined, PastCall] {
  const { ocp: memo } = call.providerOptions ?? {}
  return [memo?.format === 1 && isRecord(memo.args) ? (memo as unknown as Memo) : undefined, withoutMemo(call)]
}

/** Hosts copy a call's metadata to its result. */
export function withoutMemo<T extends Pick<PastCall, "providerOptions">>(part: T): T {
  if (!part.providerOptions?.ocp) return part
  const { providerOptions, ...bare } = part
  const { ocp: _memo, ...others } = providerOptions
  return (Object.keys(others).length ? { ...bare, providerOptions: others } : bare) as T
}
