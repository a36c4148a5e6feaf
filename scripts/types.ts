import { execFileSync } from "node:child_process"
import { mkdtempSync, readFileSync } from "node:fs"
import { createRequire } from "node:module"
import { tmpdir } from "node:os"
import path, { posix } from "node:path"
import { type Files, remove, under } from "../loader/fs/files.ts"

const LIBRARY = ["index"]
const HOOKS = ["pnpmfile/index", "yarn-plugin/index", "arborist-hook/index", "arborist-hook/register"]

/** The declarations of the public imports, by their paths under `dist/`. The hooks are CommonJS, and so are their types. */
export function buildTypes(): Files {
  const emitted = mkdtempSync(path.join(tmpdir(), "ocp-types-"))
  try {
    const tsc = path.join(createRequire(import.meta.url).resolve("typescript/package.json"), "../bin/tsc")
    const flags = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--noCheck"]
    execFileSync(process.execPath, [tsc, ...flags, "--rootDir", ".", "--outDir", emitted], { stdio: "inherit" })
    return {
      ...under("types", collectReachable(LIBRARY, emitted)),
      ...under("hooks/types", { ...collectReachable(HOOKS, emitted), "package.json": '{ "type": "commonjs" }\n' }),
    }
  } finally {
    remove(emitted)
  }
}

function collectReachable(entries: string[], folder: string): Files {
  const stems = new Set(entries)
  const files: Files = {}
  for (const stem of stems) {
    const text = readFileSync(path.join(folder, `${stem}.d.ts`), "utf8")
    files[`${stem}.d.ts`] = text.replace(/"(\.[^"]+)\.ts"/g, (_, target: string) => {
      stems.add(posix.join(posix.dirname(stem), target))
      return `"${target}.js"`
    })
  }
  return files
}
