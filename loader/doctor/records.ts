import { readFileSync } from "node:fs"
import { type LoadRecord, type Problem, recordFolder } from "../../runtime/report/load-record.ts"
import { isRecord } from "../../runtime/util/plain.ts"
import { attempt, listPaths } from "../fs/files.ts"
import { quotePath, start } from "./fixes.ts"
import type { HostCheck } from "./types.ts"

export interface Records {
  byPlugin: Map<string, LoadRecord>
  /** The files that are no record. */
  damaged: Set<string>
}

export function readRecords(check: HostCheck): Records {
  const folder = recordFolder(check.host, check.env)
  const records: Records = { byPlugin: new Map(), damaged: new Set() }
  for (const file of listPaths(folder).filter((each) => each.endsWith(".json"))) {
    const record = attempt(() => readRecord(file))
    if (record) records.byPlugin.set(record.plugin, record)
    else {
      records.damaged.add(file)
      const message = `The load record ${file} is damaged, or of another version of OCP.`
      const fix = `rm -r ${quotePath(file)} && ${start(check)}`
      check.found({ code: "record-damaged", severity: "warning", message, fix })
    }
  }
  return records
}

function readRecord(file: string): LoadRecord | undefined {
  const isText = (value: unknown): boolean => typeof value === "string"
  const record: LoadRecord = JSON.parse(readFileSync(file, "utf8"))
  const { format, plugin, start, at, status, hooks, problems } = record
  const isWhole =
    format === 1 &&
    [plugin, start, at].every(isText) &&
    Date.parse(at) > 0 &&
    ["loaded", "failed"].includes(status) &&
    hooks.every(isText) &&
    problems.every((problem) => isRecord(problem) && isText(problem.code) && isText(problem.message)) &&
    problems.every(({ stack = [] }) => stack.every(({ file }) => isText(file)))
  return isWhole ? { ...record, problems: problems.map(upgradeProblem) } : undefined
}

/** The first release wrote no `stack`, and no `fix`: it had the command in the message. That wording cannot change any more. */
function upgradeProblem(problem: Problem): Problem {
  const needsSetUp = !problem.stack && problem.code === "load-failed" && /run: ocp /i.test(problem.message)
  return needsSetUp ? { ...problem, fix: "set-up" } : problem
}
