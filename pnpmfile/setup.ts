import { existsSync } from "node:fs"
import path from "node:path"
import { parse as lex } from "es-module-lexer"
import { detectEol } from "../loader/config/jsonc-edit.ts"
import { readText, toRelative } from "../loader/fs/files.ts"
import { CORRECT_THE_FILE } from "../loader/package/manifest.ts"
import { BANNER } from "../loader/project/folder.ts"
import { type Edit, type ManagerSetup, onUndo } from "../loader/project/manager-setup.ts"
import { PNPM_LOCKFILE } from "../loader/project/members.ts"
import { getMessage, OcpError } from "../profiles/error.ts"
import { buildLocalPackages, HOOK_FILE } from "./local-packages.ts"
import { readWorkspace } from "./workspace.ts"

/** With the line break before it, so that taking it out restores a file that had none at its end. */
const BLOCK = /(?:\r?\n)?\/\/ ocp:begin[\s\S]*?\/\/ ocp:end(?:\r?\n)?/

/** An entry of a lockfile that names one of OCP's local packages, with the lines under it. */
const LOCKED = /^( +)\S.*(?:\r?\n\1 +specifier: )?file:(?:\.\.\/)*\.ocp\/.*\r?\n(?:\1 .*\r?\n)*/gm

export const pnpm: ManagerSetup = {
  files: ({ hook, assets }) => buildLocalPackages(hook("pnpmfile.cjs"), assets),
  edits: (root) => [...listPnpmfiles(root).map(planEdit), lockfileEdit],
  advice: () => ["Next: run `pnpm install`, and commit .ocp with the pnpmfile and the lockfile."],
}

/** From 11 on, pnpm refuses a lockfile with a local dependency that no hook asks for. It resolves the gaps again. */
const lockfileEdit = onUndo(PNPM_LOCKFILE, (text) => text.replace(LOCKED, ""))

/** The files that some version of pnpm would load. From 11 on, a `.pnpmfile.mjs` hides the other. */
function listPnpmfiles(root: string): string[] {
  const inNpmrc = /^\s*pnpmfile\s*=\s*["']?(.*?)["']?\s*$/m.exec(readText(path.join(root, ".npmrc")) ?? "")?.[1]
  const named = [readWorkspace(root).pnpmfile ?? []].flat().at(-1) ?? inNpmrc
  if (named) return [path.relative(root, path.resolve(root, String(named)))]
  const present = [".pnpmfile.cjs", ".pnpmfile.mjs"].filter((file) => existsSync(path.join(root, file)))
  return present.length ? present : [".pnpmfile.cjs"]
}

function planEdit(file: string): Edit {
  // A copy of the self-contained hook is OCP's from top to bottom.
  const remove = (text: string): string => (text.startsWith(BANNER) ? "" : text.replace(BLOCK, afterBlock))
  return {
    file,
    remove,
    add(text, { assets }) {
      // pnpm resolves again only when this file's own bytes change, so they hold the build.
      const heading = `// ocp:begin (format 1, build ${assets.build}). Keep this last; \`ocp undo\` removes it.`
      const own = remove(text)
      return own + [...(own ? [""] : []), heading, ...printLines(file, own), "// ocp:end", ""].join(detectEol(text))
    },
  }
}

/** Lines that the user has added below the block still need a break before them. */
function afterBlock(block: string, offset: number, text: string): string {
  return offset && offset + block.length < text.length && text[offset - 1] !== "\n" ? detectEol(text) : ""
}

function printLines(file: string, own: string): string[] {
  const up = toRelative(path.dirname(file), ".") || "."
  const hook = JSON.stringify(`${up}/${HOOK_FILE}`)
  if (!file.endsWith(".mjs")) {
    const root = up === "." ? "__dirname" : `require("node:path").join(__dirname, ${JSON.stringify(up)})`
    return [`module.exports = require(${hook}).withOcp(module.exports, { root: ${root} })`]
  }
  const root = up === "." ? "import.meta.dirname" : `import.meta.dirname + ${JSON.stringify(`/${up}`)}`
  const compose = (pnpmfile: string): string => `ocp.withOcp(${pnpmfile}, { root: ${root} }).hooks`
  const exported = lexExports(own, file).filter((each) => "name" in each && ["hooks", "default"].includes(each.name))
  const local = exported.flatMap((each) => ("localName" in each && each.name === "hooks" && each.localName) || [])[0]
  if (local) return [`import ocp from ${hook}`, `Object.assign(${local}, ${compose(`{ hooks: ${local} }`)})`]
  if (!exported.length) return [`import ocp from ${hook}`, `export const hooks = ${compose("{}")}`]
  const hint = "Write it as `export const hooks = { ... }`, then run the command again."
  throw new OcpError("OCP_CANNOT_HOOK", `${file} exports its hooks in a way that OCP cannot add to.`, hint)
}

function lexExports(source: string, file: string): ReturnType<typeof lex>[1] {
  try {
    return lex(source, file)[1]
  } catch (cause) {
    throw new OcpError("OCP_CANNOT_HOOK", `${getMessage(cause)}.`, CORRECT_THE_FILE, { cause })
  }
}
