/** A table that is aligned on a terminal too. Cells are plain text: plugins choose some of them. */
export function table(head: string[], rows: string[][]): string {
  const cells = [head, ...rows].map((row) => row.map(escapeMarkdown))
  const widths = head.map((_, column) => Math.max(3, ...cells.map((row) => row[column]?.length ?? 0)))
  const line = (row: string[]): string => `| ${row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(" | ")} |\n`
  const rule = widths.map((width) => "-".repeat(width))
  return cells.toSpliced(1, 0, rule).map(line).join("")
}

export function escapeMarkdown(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}]+/gu, " ").replace(/[\\|<[`*]/g, "\\$&")
}
