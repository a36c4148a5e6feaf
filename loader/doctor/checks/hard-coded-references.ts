import { opencode } from "../../../profiles/index.ts"
import { BRIDGE_SWITCH, isBridgeOn, listFallbacks } from "../../../runtime/process/env-bridge.ts"
import type { Memory } from "../memory.ts"
import type { HardCodedReference, HostCheck, Subject } from "../types.ts"

const MONTH = 30 * 24 * 3_600_000

/** On a fork: what each plugin takes from OpenCode by name. Its code is read once for each install. */
export async function checkReferences(check: HostCheck, subjects: Subject[], memory: Memory): Promise<void> {
  if (check.host.paths.app === opencode.paths.app) return
  const bridgeable = isBridgeOn(check.env) ? {} : listFallbacks(check.host, check.env)
  for (const { report, changedAt } of subjects) {
    if (!report.path || report.role === "provider") continue
    const key = `ties ${report.path} ${changedAt}`
    let names = memory.recall(key)
    if (names === undefined) {
      names = (await import("./reference-scan.ts")).scanReferences(report.path).join(" ")
      memory.keep(key, names, MONTH)
    }
    report.ties = names.split(" ").filter(Boolean) as HardCodedReference[]

    const unset = report.ties.filter((name) => name in bridgeable)
    if (!unset.length) continue
    const message = `It reads ${unset.join(" and ")}, which you have set only under the host's own prefix.`
    const fix = `export ${BRIDGE_SWITCH}=1`
    check.found({ code: "bridge-off", severity: "warning", plugin: report.name, message, fix })
  }
}
