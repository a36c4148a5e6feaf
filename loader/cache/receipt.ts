import path from "node:path"
import { attempt, readText, writeFiles } from "../fs/files.ts"

/** The CRC-32 of each file that was installed, by its path in the tree. */
export type Checksums = Record<string, number>

/** Kept in a tree that OCP installed. A tree that the host installed has none. */
interface Receipt {
  format: 1
  /** By these, the plugin's own files are known. An older OCP did not write them. */
  files: Checksums
  /** Nobody asked for this tree by name: `ocp setup` installed it on the host's behalf. */
  onBehalf: boolean
}

export const RECEIPT = ".ocp/tree.json"

export function readReceipt(root: string): Partial<Receipt> | undefined {
  const text = readText(path.join(root, RECEIPT))
  return text === undefined ? undefined : (attempt(() => JSON.parse(text)) ?? {})
}

export function writeReceipt(root: string, receipt: Receipt): void {
  writeFiles(root, { [RECEIPT]: JSON.stringify(receipt) })
}
