import { opencode } from "../../../profiles/index.ts"
import { BRIDGE_SWITCH, isBridgeOn, listFallbacks } from "../../../runtime/process/env-bridge.ts"
import type { Memory } from "../memory.ts"
import type { HardCodedReference, HostCheck, Subject } from "../types.ts"

const MONTH = 30 * 24 * 3_600_000

/** OpenCode 2.x has the folders and variables of 1.x. */
const UNLIKE_ON_2X: HardCodedReference[] = ["binary", "database"]

/** What each plugin takes from OpenCode by name. Its code is read once for each install. */
export async function checkReferences(check: HostCheck, subjects: Subject[], memory: Memory): Promise<void> {
  if (check.host.reference) return
  const isFork = check.host.paths.app !== opencode.paths.app
  const bridgeable = isBridgeOn(check.env) ? {} : listFallbacks(check.host, check.env)
  for (const { report, changedAt } of subjects) {
    if (!report.path || report.role === "provider") continue
    const key = `ties.2 ${report.path} ${changedAt}`
    let names = memory.recall(key)
    if (names === undefined) {
      names = (await import("./reference-scan.ts")).scanReferences(report.path).join(" ")
      memory.keep(key, names, MONTH)
    }
    const ties = names.split(" ").filter(Boolean) as HardCodedReference[]
    report.ties = ties.filter((tie) => (isFork ? tie !== "2.x-tables" : UNLIKE_ON_2X.includes(tie)))
    if (!isFork && ties.includes("database") && !ties.includes("2.x-tables")) {
      const message =
        "It opens the database, where it can read the sessions, messages, parts and to-dos of 1.x, but not write them. " +
        "Tool results are in the words of 2.x, and the sqlite3 program sees none of these tables."
      check.found({ code: "database-read-only", severity: "note", plugin: report.name, message })
    }

    const unset = report.ties.filter((name) => name in bridgeable)
    if (!unset.length) continue
    const message = `It reads ${unset.join(" and ")}, which you have set only under the host's own prefix.`
    const fix = `export ${BRIDGE_SWITCH}=1`
    check.found({ code: "bridge-off", severity: "warning", plugin: report.name, message, fix })
  }
}
