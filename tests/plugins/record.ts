// The results that docs/compatibility.json records.
import { readFileSync } from "node:fs"
import type { Matrix } from "../../conformance/matrix/matrix.ts"

export const RECORD = new URL("../../docs/compatibility.json", import.meta.url)

export interface Recorded {
  fixtures: Matrix
  withOcp: Matrix
  bare: Matrix
}

export function readRecord(): Recorded {
  return JSON.parse(readFileSync(RECORD, "utf8"))
}

export function hasPassed({ cells }: Matrix, conversation: string, host: string): boolean {
  return cells.some((cell) => cell.plugin === conversation && cell.host === host && cell.status === "pass")
}
