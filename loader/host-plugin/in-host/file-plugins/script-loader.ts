// The Bun loader for plugin scripts whose imports OCP supplies. The files stay as they are.

import { readFileSync } from "node:fs"
import { createRequire } from "node:module"
import path from "node:path"
import type { Namespace } from "../../../../runtime/plugin/read-module.ts"

interface Parser {
  scanImports(source: string): { path: string; kind: string }[]
  scan(source: string): { exports: string[] }
  transformSync(source: string): string
}

declare const Bun: { Transpiler: new (options: { loader: string }) => Parser }

/** Ends the path of such a script. Bun remembers the host's failed import under the plain path. */
export const SUPPLIED = "?ocp"

interface Script {
  /** The file that a specifier stands for, unless it is to stay as it is. */
  findTarget(specifier: string): string | undefined
  /** Once a CommonJS script has been run. */
  module?: { exports: Namespace }
}

/** By path. */
export type Scripts = Map<string, Script>

/** The answer to Bun's `onLoad`. */
export function loadScript(file: string, scripts: Scripts): object {
  const exports = requireScript(file, scripts)?.exports
  if (exports)
    return { loader: "object", exports: exports.__esModule ? { ...exports } : { ...exports, default: exports } }
  const { source, loader, parser } = readScript(file)
  return { loader, contents: rewriteImports(source, parser, (specifier) => scripts.get(file)?.findTarget(specifier)) }
}

/** Runs a CommonJS script, because Bun takes all text from a loader for an ES module. Undefined for any other. */
function requireScript(file: string, scripts: Scripts): Script["module"] {
  const script = scripts.get(file)
  if (!script || script.module) return script?.module
  const { source, parser } = readScript(file)
  const hasImports = parser.scanImports(source).some(({ kind }) => kind === "import-statement")
  if (!/\bexports\b/.test(source) || hasImports || parser.scan(source).exports.length) return undefined

  const real = createRequire(file)
  function require(specifier: string): unknown {
    const target = script?.findTarget(specifier) ?? specifier
    const own = target.endsWith(SUPPLIED) ? requireScript(target.slice(0, -SUPPLIED.length), scripts) : undefined
    return own ? own.exports : real(target)
  }
  const module = { exports: {} }
  script.module = module
  const run = new Function("module", "exports", "require", "__filename", "__dirname", parser.transformSync(source))
  run.call(module.exports, module, module.exports, Object.assign(require, real), file, path.dirname(file))
  return module
}

function readScript(file: string): { source: string; loader: string; parser: Parser } {
  const loader = /\.[cm]?([jt]sx?)$/.exec(file)?.[1] ?? "js"
  return { source: readFileSync(file, "utf8").replace(/^#!/, "//"), loader, parser: new Bun.Transpiler({ loader }) }
}

/**
 * Replaces specifiers, and no text that only looks like one. Bun's parser lists a script's imports without their
 * places, so each candidate is first marked with its offset, and those that come back are the real ones.
 */
function rewriteImports(source: string, parser: Parser, findTarget: Script["findTarget"]): string {
  const listImports = (text: string): Set<string> => new Set(parser.scanImports(text).map((each) => each.path))
  const specifiers = [...listImports(source)].filter(findTarget)
  if (!specifiers.length) return source

  const literals = specifiers.map((specifier) => specifier.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"))
  const candidate = new RegExp(`(["'\`])(${literals.join("|")})\\1`, "g")
  const marked = listImports(
    source.replace(candidate, (_all, quote, specifier, at) => `${quote}${specifier}_${at}${quote}`),
  )
  return source.replace(candidate, (all, _quote, specifier: string, at: number) =>
    marked.has(`${specifier}_${at}`) ? JSON.stringify(findTarget(specifier)) : all,
  )
}
