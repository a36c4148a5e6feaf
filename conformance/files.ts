import * as plain from "../loader/fs/files.ts"
import { formatJson } from "../loader/fs/files.ts"

/** Contents by relative path. An object is written as JSON. */
export type Files = Record<string, string | object>

export function writeFiles(folder: string, files: Files): void {
  const toText = (content: string | object): string => (typeof content === "string" ? content : formatJson(content))
  plain.writeFiles(folder, Object.fromEntries(Object.entries(files).map(([name, content]) => [name, toText(content)])))
}
