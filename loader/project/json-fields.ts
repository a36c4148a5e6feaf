import { findNodeAtLocation, type Node } from "jsonc-parser"
import { OcpError } from "../../profiles/error.ts"
import { parseConfig } from "../../runtime/config/parse.ts"
import { detectEol, insertChild, removeChild, replaceNode } from "../config/jsonc-edit.ts"
import { CORRECT_THE_FILE } from "../package/manifest.ts"

/** Edits the strings in package.json's maps, such as `scripts`. No byte outside the edited entry changes. */
export class JsonFields {
  text: string
  readonly #file: string

  constructor(text: string, file: string) {
    this.text = text
    this.#file = file
  }

  get(field: string, key: string): unknown {
    const node = this.#find(field, key)
    return node && (node.value ?? node)
  }

  isEmpty(field: string): boolean {
    return this.#find(field)?.children?.length === 0
  }

  set(field: string, key: string, value: string): void {
    const [map, old] = [this.#find(field), this.#find(field, key)]
    if (old) {
      if (old.value !== value) this.text = replaceNode(this.text, old, JSON.stringify(value))
    } else if (map?.type === "object") {
      this.text = insertChild(this.text, map, `${JSON.stringify(key)}: ${JSON.stringify(value)}`, "last")
    } else if (map) {
      throw new OcpError("OCP_BAD_MANIFEST", `"${field}" in ${this.#file} is not an object.`, CORRECT_THE_FILE)
    } else {
      const indent = /^[ \t]+(?=")/m.exec(this.text)?.[0]
      const empty = indent ? `{${detectEol(this.text)}${indent}}` : "{}"
      this.text = insertChild(this.text, this.#root(), `${JSON.stringify(field)}: ${empty}`, "last")
      this.set(field, key, value)
    }
  }

  /** A map that this empties goes too, unless `keepMap`. */
  delete(field: string, key: string, keepMap: boolean): void {
    const entry = this.#find(field, key)?.parent
    if (!entry) return
    this.text = removeChild(this.text, entry)
    const map = this.#find(field)?.parent
    if (map && !keepMap && this.isEmpty(field)) this.text = removeChild(this.text, map)
  }

  #find(...keys: string[]): Node | undefined {
    return findNodeAtLocation(this.#root(), keys)
  }

  #root(): Node {
    const root = parseConfig(this.text, this.#file)
    if (root) return root
    throw new OcpError("OCP_BAD_MANIFEST", `${this.#file} is missing or empty.`, "Create it first: npm init")
  }
}
