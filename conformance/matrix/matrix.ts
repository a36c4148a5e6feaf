import { readJson } from "../../loader/fs/files.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { escapeMarkdown, table } from "../markdown.ts"

/** The public table: each plugin on each host. */
export interface Matrix {
  format: 1
  hosts: { id: string; name: string; version: string }[]
  cells: Cell[]
}

export interface Cell {
  plugin: string
  host: string
  tier: string
  /** Only a host that was started can pass. "refused" is the right answer for a host at T0, which never is. */
  status: "pass" | "fail" | "skipped" | "refused"
  /** The day of the last pass, as YYYY-MM-DD. */
  lastPass?: string
  /** Why it failed or was skipped. */
  detail?: string
}

/** What each level of support adds, as docs/protocol.md defines it. */
const TIERS: Record<string, string> = {
  T0: "no plugins",
  T1: "classic plugins",
  T2: "project files",
  T3: "Promise v2 models",
}

export function buildMatrix(profiles: HostProfile[], cells: Cell[], earlier?: Matrix): Matrix {
  const today = new Date().toISOString().slice(0, 10)
  const dated = cells.map((cell) => ({
    ...cell,
    lastPass: cell.status === "pass" ? today : earlier && findCell(earlier, cell.plugin, cell.host)?.lastPass,
  }))
  const hosts = profiles.map(({ id, name, program }) => ({ id, name, version: program.version }))
  return { format: 1, hosts, cells: dated }
}

/** Undefined when the file is absent or holds something else. */
export function readMatrix(file: string): Matrix | undefined {
  const found = readJson(file) as Matrix | undefined
  return found?.format === 1 && Array.isArray(found.cells) ? found : undefined
}

export function findCell({ cells }: Matrix, plugin: string, host: string): Cell | undefined {
  return cells.find((cell) => cell.plugin === plugin && cell.host === host)
}

export function formatMatrix(matrix: Matrix): string {
  const { hosts, cells } = matrix
  const tiers = new Map(cells.map(({ plugin, tier }) => [plugin, tier]))
  const listResults = (plugin: string): string[] => hosts.map(({ id }) => toLabel(findCell(matrix, plugin, id)))
  const rows = [...tiers].map(([plugin, tier]) => [plugin, `${tier}: ${TIERS[tier]}`, ...listResults(plugin)])
  const notes = cells.flatMap(({ plugin, host, detail }) =>
    detail ? `- ${escapeMarkdown(`${plugin} on ${host}: ${detail}`)}\n` : [],
  )
  const head = ["Plugin", "Tier", ...hosts.map(({ id, version }) => `${id} ${version}`.trim())]
  return [table(head, rows), notes.join("")].filter(Boolean).join("\n")
}

function toLabel(cell: Cell | undefined): string {
  if (cell?.status === "pass") return `pass ${cell.lastPass}`
  if (cell?.status === "fail") return cell.lastPass ? `FAIL, last pass ${cell.lastPass}` : "FAIL"
  return cell?.status ?? ""
}
