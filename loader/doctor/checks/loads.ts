import path from "node:path"
import { locateFolders } from "../../../profiles/folders.ts"
import type { Layer } from "../../../runtime/config/layers.ts"
import { type LoadRecord, type Problem, recordFile } from "../../../runtime/report/load-record.ts"
import { type Fix, readCode } from "../../../runtime/report/problems.ts"
import { formatFrame } from "../../../runtime/report/stack.ts"
import { HOST_PLUGIN_NAME, locateHostPlugin } from "../../config/host-plugin-state.ts"
import { readModifiedTime } from "../../fs/files.ts"
import { edit, reinstall, setUp, start, switchOff } from "../fixes.ts"
import { readRecords } from "../records.ts"
import { findOrigin, formatStack } from "../stacks.ts"
import type { Finding, HostCheck, Load, PluginReport, Subject } from "../types.ts"

/** The code of the note that the host plugin leaves for a plugin that it does not stand in front of. */
const LEFT_TO_HOST = "left-to-host"

interface Start {
  id: string
  time: number
}

/** Says of each plugin what became of it at the host's last start, and returns the time of that start. */
export function checkLoads(
  check: HostCheck,
  subjects: Subject[],
  layers: Layer[],
  hasHostPlugin: boolean,
): string | undefined {
  const { host, env } = check
  const { byPlugin, damaged } = readRecords(check)
  // What was recorded before the last `ocp setup` was the work of other code.
  const setUpAt = readModifiedTime(path.join(locateHostPlugin(host, env), "package.json"))
  const findRecord = (name: string, since = 0): LoadRecord | undefined => {
    const record = byPlugin.get(name)
    return record && Date.parse(record.at) + 1 >= Math.max(setUpAt, since) ? record : undefined
  }
  const hostPlugin = findRecord(HOST_PLUGIN_NAME)
  const last = hostPlugin && { id: hostPlugin.start, time: Date.parse(hostPlugin.start.split(" ")[0] ?? "") }
  // On 2.x, "-id" switches a plugin off, and only running a plugin would give its id.
  const maySwitchOff = layers.some(({ value }) => [value.plugins].flat().some((item) => /^-/.test(String(item))))

  for (const subject of subjects) {
    const { report, changedAt } = subject
    if (["not installed", "damaged"].includes(report.files)) continue
    const own = findRecord(report.name, changedAt)
    // Projects may list different versions of one package.
    const isOwn = own && (report.files === "file" || !own.version || own.version === report.version)
    const record = isOwn && (!subject.isGlobal || isOfStart(own, last)) ? own : undefined
    if (record) {
      Object.assign(report, { load: judgeLoad(record, last), recordedAt: record.at, hooks: record.hooks })
      checkRecord(check, subject, record)
    } else if (damaged.size && damaged.has(recordFile(host, report.name, env))) report.load = "unknown"
    else if (report.role === "provider") report.load = "unobserved"
    else if (hasHostPlugin && !(own && isOfStart(own, last)) && wasPassedOver(subject, last))
      report.load = maySwitchOff || report.files === "file" ? "unobserved" : "not loaded"
  }

  if (hostPlugin && hasHostPlugin) checkHostPluginRecord(check, hostPlugin, subjects)
  findUnloaded(check, subjects, hasHostPlugin)
  return byPlugin.get(HOST_PLUGIN_NAME)?.at
}

/** Two processes of one host may run side by side, so whatever was written since the last start counts as its own. */
function isOfStart(record: LoadRecord, last: Start | undefined): boolean {
  return !last || record.start === last.id || Date.parse(record.at) >= last.time
}

function judgeLoad(record: LoadRecord, last: Start | undefined): Load {
  if (findFailure(record)) return "failed"
  if (record.problems.some(({ code }) => code === LEFT_TO_HOST)) return "unobserved"
  return last && isOfStart(record, last) ? "loaded" : "loaded earlier"
}

/** An export that throws may be a mere helper, unless the plugin is left without any hook. */
function findFailure({ status, hooks, problems }: LoadRecord): Problem | undefined {
  if (status === "loaded")
    return hooks.length ? undefined : problems.find(({ code }) => readCode(code).name === "export-failed")
  return problems.find(({ code }) => code === "load-failed") ?? { code: "load-failed", message: "did not load" }
}

function wasPassedOver({ isGlobal, changedAt, report }: Subject, last: Start | undefined): boolean {
  return isGlobal && !!last && last.time > Math.max(changedAt, readModifiedTime(report.config))
}

function checkRecord(check: HostCheck, { report }: Subject, record: LoadRecord): void {
  const found = (problem: Problem): void => check.found(toFinding(check, problem, report))
  const cause = findFailure(record)
  // The message of "load-failed" has no subject, because a warning in the host puts the plugin's name before it.
  const subject = cause?.code === "load-failed" ? "it " : ""
  if (cause) found({ ...cause, code: "load-failed", quiet: false, message: subject + cause.message })
  const others = record.problems.filter((problem) => problem !== cause && problem.code !== LEFT_TO_HOST)
  others.forEach(found)

  // The runtime keeps quiet about a hook that OpenCode never calls either. It calls `dispose` itself.
  for (const hook of check.host.hooks.missing.filter((each) => record.hooks.includes(each) && each !== "dispose")) {
    const code = `hook-unsupported:${hook}`
    if (!others.some((problem) => problem.code === code)) found({ code, message: `its ${hook} hook is never called` })
  }
}

function checkHostPluginRecord(check: HostCheck, { problems }: LoadRecord, subjects: Subject[]): void {
  for (const problem of problems) {
    const { name, subject } = readCode(problem.code)
    const report = name === "not-adapted" ? subjects.find(({ report }) => report.name === subject)?.report : undefined
    // It has been adapted or removed since, or belongs to another project.
    if (name === "not-adapted" && (!report || report.files === "adapted")) continue
    const message = `OCP's own plugin reports: ${problem.message}`
    const fix = report?.files === "file" ? "switch-off" : "set-up"
    const finding = toFinding(check, { ...problem, message, fix, quiet: false }, report)
    check.found(report ? { ...finding, code: "adapting-failed" } : finding)
  }
}

function toFinding(check: HostCheck, problem: Problem, report?: PluginReport): Finding {
  const { code, quiet, stack = [] } = problem
  const { kind } = readCode(code)
  const wanted = problem.fix ?? kind?.fix
  // What was not worth interrupting the user for is not worth losing the plugin for.
  const isNote = quiet ? wanted !== "edit-config" || !report?.config : kind?.severity === "note" && !wanted
  const origin = findOrigin(stack, report)
  return {
    code,
    severity: isNote ? "note" : kind?.severity === "error" ? "error" : "warning",
    plugin: report?.name,
    message: toSentence(problem.message) + (origin ? ` It failed at ${formatFrame(origin)}.` : ""),
    summary: kind?.text,
    stack: stack.length ? formatStack(stack, check) : undefined,
    fix: isNote ? undefined : toCommand(check, wanted, report),
  }
}

function toCommand(check: HostCheck, fix: Fix | undefined, report?: PluginReport): string {
  if (fix === "set-up" || !report) return `${setUp(check)} && ${start(check)}`
  if (fix === "edit-config" && report.config) return `${edit(report.config)} && ${start(check)}`
  return switchOff(check, report)
}

function findUnloaded(check: HostCheck, subjects: Subject[], hasHostPlugin: boolean): void {
  const reports = subjects.map(({ report }) => report)
  for (const report of reports.filter(({ load }) => load === "not loaded")) {
    const log = path.join(locateFolders(check.host, check.env).data, "log")
    const message = `Its files are in place, but the host has not finished loading it since its last start. See ${log}.`
    const fix = `${reinstall(check, report)} && ${start(check)}`
    check.found({ code: "not-loaded", severity: "error", plugin: report.name, message, fix })
  }
  const waiting = reports.filter(({ load, files }) => load === "not started" && ["adapted", "file"].includes(files))
  if (!waiting.length || !hasHostPlugin) return
  const which = waiting.length > 1 ? `${waiting.length} plugins were` : `${waiting[0]?.name} was`
  const message = `Not started here since ${which} installed or changed, so there is no proof of a load yet.`
  check.found({ code: "not-started", severity: "note", message, fix: start(check) })
}

function toSentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : ".")
}
