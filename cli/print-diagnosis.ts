import { homedir } from "node:os"
import path from "node:path"
import { groupBy } from "es-toolkit/array"
import { isRemoval } from "../loader/doctor/fixes.ts"
import type { Diagnosis, Finding, HardCodedReference, HostReport, PluginReport } from "../loader/doctor/types.ts"
import { isInside } from "../loader/fs/files.ts"
import { paint, say, sayTable, shorten } from "./print.ts"

/** Past so many rows, the plugins that loaded everywhere share a paragraph. */
const MAX_ROWS = 8
const WIDTH = Math.min(process.stdout.columns || 100, 120)

const SOURCES: Record<HostReport["source"], string> = {
  flag: "named by --host",
  env: "named by OPENCODE_COMPAT_HOST",
  pin: "pinned by OPENCODE_VERSION",
  hint: "named by OPENCODE_BIN",
  binary: "found by its binary",
  config: "found by its folders",
}
const COLOURS = { error: "red", warning: "yellow", note: "cyan" } as const
const VERDICTS: Record<Diagnosis["verdict"], string> = {
  healthy: "Healthy: every plugin loaded at its host's last start.",
  unverified: "No fault found, but not every plugin was seen to load in full at its host's last start.",
  warnings: "Nothing is known to be broken.",
  broken: "Something is broken.",
}

export function sayDiagnosis({ hosts, findings, verdict }: Diagnosis): void {
  const served = hosts.filter((host) => !host.unsupported)
  const plugins = served.flatMap((host) => host.plugins)
  served.forEach(sayHost)
  for (const { unsupported } of hosts) if (unsupported) say(`${unsupported.message}\n  ${unsupported.hint}`)
  if (plugins.length) sayPlugins(served, findings)
  sayReferring(plugins, "folders", "Use OpenCode's folders, whose config and logins a fork does not read:")
  sayReferring(plugins, "markdown", "Bring the skills, agents and commands in those folders to a fork:")
  sayReferring(plugins, "binary", "Run the opencode binary, and get this host, except in a pty, in tmux or on Windows:")
  sayReferring(plugins, "database", "Open OpenCode's database, and get this host's:")
  sayFindings(findings, hosts)
  if (!served.length) return

  const counts = (["error", "warning"] as const).flatMap((severity) => {
    const count = findings.filter((finding) => finding.severity === severity).length
    return count ? ` ${count} ${severity}${count > 1 ? "s" : ""}.` : []
  })
  const isEmpty = verdict === "healthy" && !plugins.some(({ role }) => role !== "provider")
  say(`\n${isEmpty ? "No plugins. Add one with: ocp install <spec>" : VERDICTS[verdict]}${counts.join("")}`)
}

function sayHost({ id, name, version, source, gaps, lastStart }: HostReport): void {
  const started = lastStart ? `last start ${formatAge(lastStart)}` : "no start recorded"
  say(`${paint("bold", `${name} (${id})`)} ${version ?? "of unknown version"}: ${SOURCES[source]}, ${started}`)
  const hooks = gaps.map((hook) => (hook === "dispose" ? "dispose (OCP does)" : hook))
  if (hooks.length) say(`  never calls ${hooks.join(", ")}`)
}

/** One row for each version of a plugin, and one column for each host that has any. */
function sayPlugins(all: HostReport[], findings: Finding[]): void {
  const hosts = all.filter((host) => host.plugins.length)
  const rows = new Map<string, string[]>()
  for (const [column, { id, plugins }] of hosts.entries()) {
    const faulted = new Set(findings.filter(({ host, fix }) => fix && host === id).map(({ plugin }) => plugin))
    for (const plugin of plugins) {
      const title = `${toName(plugin.name)} ${plugin.version ?? ""}`.trim()
      const cells = rows.get(title) ?? hosts.map(() => "-")
      rows.set(title, cells.with(column, formatState(plugin) + (faulted.has(plugin.name) ? " !" : "")))
    }
  }
  const isPlain = (cells: string[]): boolean => rows.size > MAX_ROWS && cells.every((cell) => /^(loaded|-)$/.test(cell))
  const table = [...rows].filter(([, cells]) => !isPlain(cells)).map(([title, cells]) => [title, ...cells])
  say()
  if (table.length) sayTable([["", ...hosts.map(({ id }) => id)], ...table], "")
  sayList(
    "Adapted and loaded wherever they are listed:",
    [...rows].flatMap(([title, cells]) => (isPlain(cells) ? title : [])),
  )
}

function formatState({ files, load, role }: PluginReport): string {
  if (files === "not installed" || files === "damaged") return files
  const state = role === "provider" && load === "unobserved" ? "provider" : load
  return files === "not adapted" ? `${state}, not adapted` : state
}

function sayReferring(plugins: PluginReport[], reference: HardCodedReference, title: string): void {
  sayList(title, [...new Set(plugins.filter(({ ties }) => ties.includes(reference)).map(({ name }) => toName(name)))])
}

/** Findings of one host that one command fixes are printed together, above it. */
function sayFindings(findings: Finding[], hosts: HostReport[]): void {
  for (const group of Object.values(groupBy(findings, ({ host, fix }) => `${host} ${fix}`))) {
    say()
    for (const { severity, host, plugin, message } of group) {
      const subject = [plugin && toName(plugin), hosts.find(({ id }) => id === host)?.name].filter(Boolean).join(" on ")
      const text = message.replaceAll(` ${homedir()}${path.sep}`, ` ~${path.sep}`)
      say(`${paint(COLOURS[severity], `${severity}:`)} ${subject && `${subject}: `}${text}`)
    }
    const { fix } = group[0] as Finding
    if (fix)
      say(`  ${isRemoval(fix) || fix.startsWith("mv ") ? "To do without it, run" : "Run"}: ${paint("bold", fix)}`)
  }
}

function sayList(title: string, items: string[]): void {
  if (!items.length) return
  let line = title
  for (const [index, item] of items.entries()) {
    if (line.length + item.length + 2 > WIDTH) {
      say(line)
      line = " "
    }
    line += ` ${item}${index < items.length - 1 ? "," : ""}`
  }
  say(line)
}

function toName(name: string): string {
  if (!path.isAbsolute(name)) return name
  return isInside(process.cwd(), name) ? path.relative(process.cwd(), name) : shorten(name)
}

function formatAge(time: string): string {
  const minutes = Math.round((Date.now() - Date.parse(time)) / 60_000)
  if (minutes < 120) return minutes < 1 ? "just now" : `${minutes} min ago`
  return minutes < 48 * 60 ? `${Math.round(minutes / 60)} hours ago` : `${Math.round(minutes / 60 / 24)} days ago`
}
