import { readFileSync } from "node:fs"
import path from "node:path"
import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser"
import { getMessage, OcpError } from "../../profiles/error.ts"
import type { Env } from "../../profiles/folders.ts"
import type { Fields } from "../util/plain.ts"

const MAX_LENGTH = 16 * 1024 * 1024
const MAX_DEPTH = 200

/** A string, a comment, a `{env:X}` or `{file:X}` that stands outside both, or a bracket. */
const LEXEME = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|\{(?:env|file):[^{}\n]+\}|[[\]{}]/g
export const VARIABLE: RegExp = /\{(env|file):([^{}\n]+)\}/g

/** The syntax tree of a config, with offsets into `text`. Undefined when it holds only white space and comments. */
export function parseConfig(text: string, source: string): Node | undefined {
  const refuse = (cause: string, offset: number): never => {
    const lines = text.slice(0, offset).split("\n")
    const place = `${source}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`
    throw new OcpError("OCP_BAD_CONFIG", `${place}: ${cause}.`, "Correct the file, then run the command again.")
  }
  if (text.length > MAX_LENGTH) refuse("the config is larger than 16 MiB", 0)
  // What Windows PowerShell's `>` writes.
  if (text.slice(0, 8).includes("\0")) throw notUtf8(source, "it is UTF-16")

  let depth = 0
  // Hosts substitute variables before they parse, so one may stand where a value does. Digits keep the offsets.
  const masked = text.replace(/^\uFEFF/, " ").replace(LEXEME, (lexeme, offset: number) => {
    if (lexeme.length > 1) return lexeme.startsWith("{") ? "1".repeat(lexeme.length) : lexeme
    depth += "[{".includes(lexeme) ? 1 : -1
    return depth > MAX_DEPTH ? refuse(`the config is nested deeper than ${MAX_DEPTH} levels`, offset) : lexeme
  })
  const errors: ParseError[] = []
  const root = parseTree(masked, errors, { allowTrailingComma: true, allowEmptyContent: true })
  const [error] = errors
  if (error) {
    const words = printParseErrorCode(error.error).replace(/\B[A-Z]/g, " $&")
    refuse(words.toLowerCase(), error.offset)
  }
  if (root && root.type !== "object") refuse("a config must be a JSON object", root.offset)
  return root
}

export function notUtf8(file: string, cause: string): OcpError {
  const hint = "Save it as UTF-8, then run the command again."
  return new OcpError("OCP_BAD_CONFIG", `${file} is not UTF-8 text: ${cause}.`, hint)
}

export function hasVariables(text: string): boolean {
  return text.search(VARIABLE) >= 0
}

/** A config's value as the host sees it, with `{env:X}` and `{file:X}` filled in. Files resolve against `folder`. */
export function evaluateConfig(text: string, source: string, folder: string, env: Env): Fields {
  const lookUp = (_variable: string, kind: string, name: string): string => {
    if (kind === "env") return env[name] ?? ""
    try {
      return readFileSync(path.resolve(folder, name.replace(/^~(?=\/)/, env.HOME ?? "~")), "utf8").trim()
    } catch (error) {
      const hint = `Create that file, or take {file:${name}} out.`
      throw new OcpError("OCP_BAD_CONFIG", `${source}: ${getMessage(error)}`, hint)
    }
  }
  const quoted = (...match: [string, string, string]): string => JSON.stringify(lookUp(...match)).slice(1, -1)
  let root = parseConfig(text, source)
  if (hasVariables(text)) {
    const filled = text.replace(LEXEME, (lexeme) => {
      if (lexeme.startsWith('"')) return lexeme.replace(VARIABLE, quoted)
      return lexeme.startsWith("{") ? lexeme.replace(VARIABLE, lookUp) || "null" : lexeme
    })
    root = parseConfig(filled, source)
  }
  // Cloning gives the parser's bare objects their prototype, which plugins expect of their options.
  return root ? structuredClone(getNodeValue(root)) : {}
}
