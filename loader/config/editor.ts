import path from "node:path"
import type { Node } from "jsonc-parser"
import { OcpError } from "../../profiles/error.ts"
import { supportedHosts } from "../../profiles/index.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { restoreVariables } from "../../runtime/config/deferred-variables.ts"
import { configLayers, type Layer, type Place } from "../../runtime/config/layers.ts"
import { parseConfig } from "../../runtime/config/parse.ts"
import { Drafts } from "../fs/drafts.ts"
import { readText } from "../fs/files.ts"
import { assertUtf8 } from "../fs/user-file.ts"
import { detectEol, insertChild, removeChild, removeEmptyList, replaceNode, sliceNode } from "./jsonc-edit.ts"
import { chooseNewListFile, chooseProjectListFile } from "./list-file.ts"
import { findLastList, isHostPlugin, type Listed, listAllEntries } from "./plugin-list.ts"

export type Scope = "global" | "project"
type Part = "spec" | "options"

/** The outermost thing that had to be made to hold an entry, which `ocp undo` takes away again. */
export type Made = "file" | "object" | "list"

/** By config file name: what OCP made there. */
export type MadeIn = Record<string, Made>

/** Edits plugin lists in memory. It writes only `plugin` with strings and pairs, the one spelling that every host takes. */
export class ConfigEditor {
  /** The new text of each edited file. */
  readonly drafts: Map<string, string> = new Drafts()
  /** The files that OCP made, and that hold nothing any more. */
  readonly emptied: Set<string> = new Set()
  readonly place: Place

  constructor(place: Place) {
    this.place = { ...place, drafts: this.drafts }
  }

  layers(host: HostProfile, scope?: Scope): Layer[] {
    const layers = configLayers(host, this.place).filter(({ file = "" }) => !this.emptied.has(file))
    return layers.filter((layer) => !scope || layer.scope === scope)
  }

  listed(host: HostProfile): Listed[] {
    return listAllEntries(host, this.layers(host))
  }

  /** Adds an item, given as JSON text, to the list that the host really reads. */
  add(host: HostProfile, scope: Scope, item: string, where: "first" | "last"): { file: string; made?: Made } {
    const layers = this.layers(host, scope)
    if (scope === "project") {
      const file = chooseProjectListFile(host, layers, item, this.place)
      return { file, made: this.addTo(file, item, where) }
    }
    const file = findLastList(layers)?.file ?? this.chooseNewListFile(host)
    const made = this.#ensureList(file, this.#list(file) ? [] : this.#takeItemsAtRisk(host, file))
    this.addTo(file, item, where)
    return { file, made }
  }

  addTo(file: string, item: string, where: "first" | "last"): Made | undefined {
    const made = this.#ensureList(file, [])
    this.#edit(file, (text) => insertChild(text, this.#list(file) as Node, item, where))
    return made
  }

  chooseNewListFile(host: HostProfile): string {
    return chooseNewListFile(host, this.layers(host, "global"), this.place)
  }

  /** Changes an entry's spec or its options, given as JSON text, and keeps the rest and its place. */
  replace(entry: Listed, part: Part, json: string): void {
    this.#edit(this.#getFile(entry), (text) => replaceNode(text, findPart(this.#item(entry), part) as Node, json))
  }

  drop(entry: Listed): void {
    this.#edit(this.#getFile(entry), (text) => removeChild(text, this.#item(entry)))
  }

  /** A whole entry as it is written. */
  textOf(entry: Listed): string {
    return sliceNode(this.#text(this.#getFile(entry)), this.#item(entry))
  }

  /** An entry's spec or options as JSON text for another config, in which `{env:X}` is still a variable. */
  copyOf(entry: Listed, part: Part): string | undefined {
    const node = findPart(this.#item(entry), part)
    const absolute = (_: string, file: string): string =>
      `{file:${JSON.stringify(path.resolve(entry.layer.folder, file)).slice(1, -1)}}`
    const text = node && restoreVariables(sliceNode(this.#text(this.#getFile(entry)), node))
    return text?.replace(/\{file:([^~}][^}]*)\}/g, absolute)
  }

  /** Takes away what `add` made, if nothing has come into it since. Says whether the file itself should go. */
  unmake(file: string, made: Made): boolean {
    if (this.#isCopy(file)) this.#edit(file, (text) => replaceNode(text, this.#list(file) as Node, "[]"))
    const list = this.#list(file)
    // Even an empty list hides the others.
    if (list?.children?.length === 0) this.#edit(file, (text) => removeEmptyList(text, list))
    const root = parseConfig(this.#text(file), file)
    // Hosts add a `$schema` to any config that they read.
    const isEmpty = root?.children?.every((member) => member.children?.[0]?.value === "$schema")
    if (made === "object") this.#edit(file, (text) => text.replace(/(\r?\n)?\{\r?\n\}\r?\n$/, ""))
    if (made === "file" && isEmpty && !/^\s*\/[/*]/m.test(this.#text(file))) this.emptied.add(file)
    return this.emptied.has(file)
  }

  /** Whether a list only repeats that of config.json, as `#takeItemsAtRisk` has it do. */
  #isCopy(file: string): boolean {
    const listItems = (each: string): string[] =>
      this.#list(each)?.children?.map((item) => sliceNode(this.#text(each), item)) ?? []
    const original = path.join(path.dirname(file), "config.json")
    const items = file === original ? [] : listItems(file)
    return items.length > 0 && items.every((item) => listItems(original).includes(item))
  }

  #ensureList(file: string, items: string[]): Made | undefined {
    const list = this.#list(file)
    if (list?.type === "array") return undefined
    if (list)
      throw new OcpError("OCP_BAD_CONFIG", `${file}: "plugin" must be a list.`, 'Write it as "plugin": ["name"].')

    const exists = this.drafts.has(file) || readText(file) !== undefined
    const hasObject = parseConfig(this.#text(file), file) !== undefined
    if (!hasObject)
      this.#edit(file, (text) => `${text && text + detectEol(text)}{${detectEol(text)}}${detectEol(text)}`)
    const member = `"plugin": [${items.join(", ")}]`
    this.#edit(file, (text) => insertChild(text, parseConfig(text, file) as Node, member, "last"))
    this.emptied.delete(file)
    return hasObject ? "list" : exists ? "object" : "file"
  }

  /** The two OpenCodes share a folder, and a list that is new there would hide one in a file that only 1.x reads. */
  #takeItemsAtRisk(host: HostProfile, file: string): string[] {
    const sibling = supportedHosts.find(({ paths, config }) => paths.app === host.paths.app && config.lastListWins)
    const active = sibling?.configFiles.includes(path.basename(file)) && findLastList(this.layers(sibling, "global"))
    if (!active || active.folder !== path.dirname(file)) return []
    const entries = listAllEntries(host, [active]).filter(({ key }) => key === "plugin")
    const items = entries.filter((entry) => !isHostPlugin(entry)).map((entry) => this.textOf(entry))
    for (const entry of entries.filter(isHostPlugin).reverse()) this.drop(entry)
    return items
  }

  #item(entry: Listed): Node {
    return this.#list(this.#getFile(entry), entry.key)?.children?.[entry.index] ?? this.#refuseEdit(entry)
  }

  #list(file: string, key = "plugin"): Node | undefined {
    return findMember(parseConfig(this.#text(file), file), key)
  }

  #getFile(entry: Listed): string {
    return entry.layer.file ?? this.#refuseEdit(entry)
  }

  #refuseEdit({ id }: Listed): never {
    const message = `${id} is listed through a variable, which OCP cannot edit.`
    throw new OcpError("OCP_BAD_CONFIG", message, "Change it there.")
  }

  #text(file: string): string {
    return this.drafts.get(file) ?? readText(file) ?? ""
  }

  #edit(file: string, change: (text: string) => string): void {
    if (!this.drafts.has(file)) assertUtf8(file)
    this.drafts.set(file, change(this.#text(file)))
  }
}

function findPart(item: Node, part: Part): Node | undefined {
  if (item.type === "object") return findMember(item, part === "spec" ? "package" : part)
  return (item.type === "array" ? item.children : [item])?.[part === "spec" ? 0 : 1]
}

/** Of two members with one key, a host reads the last. */
function findMember(object: Node | undefined, key: string): Node | undefined {
  const members = object?.type === "object" ? object.children : undefined
  return members?.findLast((member) => member.children?.[0]?.value === key)?.children?.[1]
}
