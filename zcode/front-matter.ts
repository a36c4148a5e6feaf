// ZCode reads front matter line by line: it decodes no escape, strips no comment and joins no wrapped value.

import { parseDocument } from "yaml"
import { attempt } from "../loader/fs/files.ts"

export interface Field {
  key: string
  /** What the field means: a text, or a list or map. */
  value: unknown
  /** Its lines, in a form that means the same to YAML and to ZCode. */
  text: string
}

export interface Markdown {
  /** Undefined without front matter. */
  fields?: Field[]
  body: string
}

const FRONT_MATTER = /^---[ \t]*\r?\n((?:[^\n]*\n)*?)---[ \t]*(?:\r?\n|$)/
const KEY = /^(["']?)([^\s#"'-][^:\n]*?)\1[ \t]*:/

/** It throws for bytes that are not UTF-8. */
export function readMarkdown(bytes: Uint8Array): Markdown {
  const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes)
  const [whole, head] = FRONT_MATTER.exec(text) ?? []
  if (whole === undefined || head === undefined) return { body: text }
  // Each field is parsed by itself, so that one which is not YAML, as many are, spoils no other.
  const entries = head.replaceAll("\r\n", "\n").split(/^(?=[^\s#-][^:\n]*:)/m)
  const fields = entries.flatMap((entry) => readField(entry.trimEnd()) ?? [])
  return { fields: [...new Map(fields.map((field) => [field.key, field])).values()], body: text.slice(whole.length) }
}

export function writeMarkdown({ fields, body }: Markdown): Buffer {
  return Buffer.from(fields?.length ? `---\n${fields.map(({ text }) => `${text}\n`).join("")}---\n${body}` : body)
}

export function toField(key: string, value: string): Field {
  const forms = value.includes("\n") ? [] : [value, `"${value}"`, `'${value}'`]
  const form = forms.find((each) => unquote(each) === value && parseValue(`key: ${each}`) === value)
  // Even indented, a line of three dashes would end ZCode's front matter.
  const block = `|-\n${value.replace(/^[ \t]*---[ \t]*$/gm, "- - -").replace(/^(?=.)/gm, "  ")}`
  return { key, value, text: `${key}: ${form ?? block}` }
}

/** The text of a field; empty when it is absent or holds something else. */
export function readText(fields: Field[], key: string): string {
  const value = fields.find((field) => field.key === key)?.value
  return typeof value === "string" ? value : ""
}

function readField(entry: string): Field | undefined {
  const [lead, , key] = KEY.exec(entry) ?? []
  if (!lead || !key) return undefined
  const rest = entry.slice(lead.length)
  const written = rest.trim()
  const text = `${key}:${rest}`
  const value = parseValue(`key:${rest.replace(/^(?=\S)/, " ")}`)
  const isOneLine = !rest.includes("\n")
  // `argument-hint: [file]` is a list to YAML, and a text to its author and to ZCode.
  if (isOneLine && typeof value !== "string") return { key, value: unquote(written), text }
  if (value !== undefined && typeof value !== "string") return { key, value, text }
  const meant = (value ?? written.replace(/\s+/g, " ")).trim()
  const isUnderstood = isOneLine ? unquote(written) === meant : /^ \|[+-]?\n/.test(rest) && !rest.includes("---")
  return isUnderstood ? { key, value: meant, text } : toField(key, meant)
}

/** The value of the one field of a YAML text, with every scalar a string. Undefined when it is not YAML. */
function parseValue(entry: string): unknown {
  const document = parseDocument(`${entry}\n`, { schema: "failsafe", logLevel: "error", uniqueKeys: false })
  // Only `toJS` finds out that `*bold*` is an alias to nothing.
  return document.errors.length ? undefined : attempt(() => document.toJS().key ?? "")
}

function unquote(text: string): string {
  return (/^(["'])(.*)\1$/.exec(text)?.[2] ?? text).trim()
}
