import { mkdirSync, writeFileSync } from "node:fs"
import path from "node:path"

/** Contents by path. An object is written as JSON. */
export type Files = Record<string, string | object>

export function writeFiles(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    const file = path.resolve(folder, name)
    mkdirSync(path.dirname(file), { recursive: true })
    writeFileSync(file, typeof content === "string" ? content : `${JSON.stringify(content, null, 2)}\n`)
  }
}
