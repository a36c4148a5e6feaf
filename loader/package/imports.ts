import { posix } from "node:path"
import { parse } from "es-module-lexer"
import { memoize } from "es-toolkit/function"
import { probe, type Read } from "./entry-points.ts"

export interface Scan {
  /** The bare specifiers that the code reachable from `entries` imports when it runs. */
  imports(entries: string[]): Set<string>
  /** The scripts that `entry` leads to, itself included. */
  files(entry: string): string[]
  /** The names that a module exports. Undefined for CommonJS, whose exports only running it would show. */
  exports(file: string): string[] | undefined
}

interface Lexed {
  specifiers: string[]
  names?: string[]
  stars: string[]
}

const REQUIRE = /\brequire\(\s*["']([^"'\n]+)["']\s*\)/g
const LOOSE_IMPORT = /^[ \t]*(?:import|export)\s(?!type\s)(?:[^"';]{0,2000}\sfrom\s*)?["']([^"'\n]+)["']/gm

/** Learns what a package imports and exports without running any of it. */
export function createScan(read: Read): Scan {
  const lexed = memoize((file: string) => lex(read(file) ?? ""))

  /** `start` and every script of the package that `next` leads to. */
  function listReachable(start: string[], next: (module: Lexed) => string[]): string[] {
    const files = new Set(start)
    for (const file of files) {
      for (const specifier of next(lexed(file)).filter((each) => each.startsWith("."))) {
        const target = posix.join(posix.dirname(file), specifier)
        const found = !target.startsWith("../") && probe(target, read)
        if (found && /\.[cm]?[jt]sx?$/.test(found)) files.add(found)
      }
    }
    return [...files]
  }

  return {
    imports(entries) {
      const specifiers = listReachable(entries, (module) => module.specifiers).flatMap((file) => lexed(file).specifiers)
      return new Set(specifiers.filter((specifier) => !specifier.startsWith(".")))
    },
    files: (entry) => listReachable([entry], (module) => module.specifiers),
    exports(file) {
      const [own, ...starred] = listReachable([file], (module) => module.stars).map(lexed)
      const inherited = starred.flatMap((module) => module.names ?? []).filter((name) => name !== "default")
      return own?.names && [...own.names, ...inherited]
    },
  }
}

function lex(source: string): Lexed {
  const matches = (pattern: RegExp): string[] => [...source.matchAll(pattern)].map((match) => match[1] ?? "")
  try {
    const [imports, exports, , isModule] = parse(source)
    const run = imports.filter((each) => !(each.type === "dynamic" ? each.probablyTypeOnly : each.typeOnly))
    const values = exports.filter((each) => !each.typeOnly)
    return {
      specifiers: [...run.flatMap((each) => each.specifier ?? []), ...(isModule ? [] : matches(REQUIRE))],
      names: isModule ? values.flatMap((each) => ("name" in each ? each.name : [])) : undefined,
      stars: values.flatMap((each) => (each.type === "reexport-all" ? each.from : [])),
    }
  } catch {
    // The lexer does not know JSX.
    return { specifiers: matches(LOOSE_IMPORT), stars: [] }
  }
}
