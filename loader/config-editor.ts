import path from "node:path"
import type { Node } from "jsonc-parser"
import { OcpError } from "../profiles/error.ts"
import { foldersOf } from "../profiles/folders.ts"
import { supportedHosts } from "../profiles/index.ts"
import type { HostProfile } from "../profiles/types.ts"
import { configLayers, type Layer, type Place, projectFolders } from "../runtime/config-layers.ts"
import { parseConfig } from "../runtime/config-text.ts"
import { readText } from "./files.ts"
import { eolOf, insertChild, removeChild, replaceNode, textOf } from "./jsonc-edit.ts"
import { type Listed, lastListIn, listedIn } from "./plugin-list.ts"

/** The outermost thing that had to be made to hold an entry, which `ocp undo` takes away again. */
export type Made = "file" | "object" | "list"

/** Edits plugin lists in memory. It writes only `plugin` with strings and pairs, the one spelling that every host takes. */
export class ConfigEditor {
  /** The new text of each edited file. */
  readonly drafts: Map<string, string> = new Map()
  readonly #place: Place

  constructor(place: Place) {
    this.#place = { ...place, drafts: this.drafts }
  }

  layers(host: HostProfile): Layer[] {
    return configLayers(host, this.#place)
  }

  listed(host: HostProfile): Listed[] {
    return listedIn(host, this.layers(host))
  }

  /** Adds an item, given as JSON text, to the list that the host really reads. */
  add(
    host: HostProfile,
    scope: "global" | "project",
    item: string,
    where: "first" | "last",
  ): { file: string; made?: Made } {
    const layers = this.layers(host).filter((layer) => layer.scope === scope)
    const file = (lastListIn(layers) ?? layers.at(-1))?.file ?? this.#newFile(host, scope)
    const made = this.#ensureList(file, scope === "global" ? this.#listAtRisk(host, file) : "[]")
    this.#edit(file, (text) => insertChild(text, this.#list(file) as Node, item, where))
    return { file, made }
  }

  /** Changes an entry's spec, and keeps its options and its place. */
  respell(entry: Listed, spec: string): void {
    const item = this.#item(entry)
    const node = item.type === "array" ? item.children?.[0] : item.type === "object" ? memberOf(item, "package") : item
    this.#edit(this.#fileOf(entry), (text) => replaceNode(text, node as Node, JSON.stringify(spec)))
  }

  drop(entry: Listed): void {
    this.#edit(this.#fileOf(entry), (text) => removeChild(text, this.#item(entry)))
  }

  /** An entry's options as they are written, so that `{env:X}` stays a variable wherever they are copied. */
  optionsOf(entry: Listed): string | undefined {
    const item = this.#item(entry)
    const node = item.type === "array" ? item.children?.[1] : memberOf(item, "options")
    const absolute = (_: string, file: string): string =>
      `{file:${JSON.stringify(path.resolve(entry.layer.folder, file)).slice(1, -1)}}`
    return node && textOf(this.#text(this.#fileOf(entry)), node).replace(/\{file:([^~}][^}]*)\}/g, absolute)
  }

  /** Takes away what `add` made, if it is still empty. Says whether the file itself should go. */
  unmake(file: string, made: Made): boolean {
    const list = this.#list(file)
    if (list?.parent && textOf(this.#text(file), list) === "[]")
      this.#edit(file, (text) => removeChild(text, list.parent as Node))
    const root = parseConfig(this.#text(file), file)
    // Hosts add a `$schema` to any config that they read.
    const isEmpty = root?.children?.every((member) => member.children?.[0]?.value === "$schema")
    if (made === "object") this.#edit(file, (text) => text.replace(/(\r?\n)?\{\r?\n\}\r?\n$/, ""))
    return made === "file" && !!isEmpty && !/^\s*\/[/*]/m.test(this.#text(file))
  }

  #ensureList(file: string, initial: string): Made | undefined {
    const list = this.#list(file)
    if (list?.type === "array") return undefined
    if (list)
      throw new OcpError("OCP_BAD_CONFIG", `${file}: "plugin" must be a list.`, 'Write it as "plugin": ["name"].')

    const exists = this.drafts.has(file) || readText(file) !== undefined
    const hasObject = parseConfig(this.#text(file), file) !== undefined
    if (!hasObject) this.#edit(file, (text) => `${text && text + eolOf(text)}{${eolOf(text)}}${eolOf(text)}`)
    this.#edit(file, (text) => insertChild(text, parseConfig(text, file) as Node, `"plugin": ${initial}`, "last"))
    return hasObject ? "list" : exists ? "object" : "file"
  }

  /** The two OpenCodes share a folder, and a list that is new there would hide one in a file that only 1.x reads. */
  #listAtRisk(host: HostProfile, file: string): string {
    for (const sibling of supportedHosts.filter(
      (other) =>
        other.id !== host.id && other.paths.app === host.paths.app && other.configFiles.includes(path.basename(file)),
    )) {
      const active = lastListIn(this.layers(sibling).filter((layer) => layer.scope === "global"))?.file
      const list = active && active !== file && sibling.config.lastListWins && this.#list(active)
      if (list) return textOf(this.#text(active), list)
    }
    return "[]"
  }

  #newFile(host: HostProfile, scope: "global" | "project"): string {
    if (scope === "global") return path.join(foldersOf(host, this.#place.env).config, host.config.newFile)
    const top = projectFolders(host, this.#place).at(-1)
    return path.join(top && top !== path.dirname(top) ? top : this.#place.cwd, host.config.newFile)
  }

  #item(entry: Listed): Node {
    return this.#list(this.#fileOf(entry), entry.key)?.children?.[entry.index] ?? this.#uneditable(entry)
  }

  #list(file: string, key = "plugin"): Node | undefined {
    return memberOf(parseConfig(this.#text(file), file), key)
  }

  #fileOf(entry: Listed): string {
    return entry.layer.file ?? this.#uneditable(entry)
  }

  #uneditable({ id }: Listed): never {
    throw new OcpError(
      "OCP_BAD_CONFIG",
      `${id} is listed through a variable, which OCP cannot edit.`,
      "Change it there.",
    )
  }

  #text(file: string): string {
    return this.drafts.get(file) ?? readText(file) ?? ""
  }

  #edit(file: string, change: (text: string) => string): void {
    this.drafts.set(file, change(this.#text(file)))
  }
}

/** Of two members with one key, a host reads the last. */
function memberOf(object: Node | undefined, key: string): Node | undefined {
  const members = object?.type === "object" ? object.children : undefined
  return members?.findLast((member) => member.children?.[0]?.value === key)?.children?.[1]
}
