import { BRIDGED_KEYS } from "../../../runtime/process/env-bridge.ts"
import { readText } from "../../fs/files.ts"
import { describe } from "../../host-plugin/in-host/worker.ts"
import { listMentions } from "../../package/ties.ts"
import type { HardCodedReference } from "../types.ts"

/** Searches the text of the scripts that a plugin's entry leads to. It runs none of them. */
export function scanReferences(target: string): HardCodedReference[] {
  try {
    const { origin, scripts } = describe(target, target, { providerShim: false })
    if (origin.forks || origin.dialect !== "classic") return []
    const mentions = listMentions(scripts.map((file) => readText(file) ?? "")).join("\n")
    const keys = BRIDGED_KEYS.filter((key) => new RegExp(`[.["'{] ?OPENCODE_${key}\\b`).test(mentions))
    return [...(origin.ties ?? []), ...keys.map((key) => `OPENCODE_${key}` as const)]
  } catch {
    // A plugin that cannot be read has a finding of its own.
    return []
  }
}
