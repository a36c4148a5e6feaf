import { spawnSync } from "node:child_process"
import { existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs"
import { tmpdir } from "node:os"
import path from "node:path"
import { onTestFinished } from "vitest"
import { writeFiles } from "../../conformance/files.ts"
import { builtFile } from "../../conformance/places.ts"

export const skill = (name, rest = "description: Does it.") => `---\nname: ${name}\n${rest}\n---\nBody\n`

/** A scratch folder that holds a package at `pkg`, and runs the built command there. */
export function workbench(files) {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), "ocp-zcode-")))
  onTestFinished(() => rmSync(root, { recursive: true }))
  const at = (file) => path.join(root, file)
  const write = (more) => writeFiles(at("pkg"), more)
  write({ "package.json": { name: "pkg", version: "1.2.3" }, ...files })

  function run(args = ["pkg", "--out", "out"]) {
    const options = { cwd: root, env: { HOME: root }, encoding: "utf8" } as const
    const { status, stdout, stderr } = spawnSync(
      process.execPath,
      [builtFile("cli.cjs"), "migrate-zcode", ...args],
      options,
    )
    return { code: status, output: stdout + stderr }
  }

  /** The text of every file under a folder. */
  function tree(folder = "out") {
    const names = existsSync(at(folder)) ? readdirSync(at(folder), { recursive: true }).sort() : []
    const files = names.filter((name) => statSync(at(`${folder}/${name}`)).isFile())
    return Object.fromEntries(files.map((name) => [name, readFileSync(at(`${folder}/${name}`), "utf8")]))
  }

  return { at, write, run, tree, json: (file) => JSON.parse(readFileSync(at(file), "utf8")) }
}

/** Front matter as ZCode reads it: a value is the rest of its line less its quotes, or a `|` block. */
export function readByLine(markdown) {
  const head = markdown.split(/^\s*---\s*$/m)[1]
  const fields = [...head.matchAll(/^([^\s:#][^:\n]*):(.*)((?:\n(?: .*|$))*)/gm)].map(([, key, rest, below]) => {
    const value = /^\|-?$/.test(rest.trim())
      ? below.replace(/^ {2}/gm, "")
      : rest.trim().replace(/^(["'])(.*)\1$/, "$2")
    return [key, value.trim()]
  })
  return Object.fromEntries(fields)
}
