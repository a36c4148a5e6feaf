// A transform of Promise v2 may be asynchronous, and one of 2.x may not.

import { mapValues } from "es-toolkit/object"
import { OcpError } from "../../../profiles/error.ts"
import type { Editable } from "../../opencode2/context.ts"
import type { Reporter } from "../../report/reporter.ts"
import { swallow } from "../../report/trace.ts"
import type { Fields } from "../../util/plain.ts"
import type { Registration } from "../promise-v2/types.ts"

export type Transform<Draft> = (draft: Draft) => unknown

export interface Domain<Draft> {
  transform(callback: Transform<Draft>): Promise<Registration>
  reload(): Promise<void>
}

/** The methods of a draft, by name and in groups. Those that only read are `list` and `get`. */
export type Outline = { [name: string]: true | Outline }

type Edit = { path: string[]; args: unknown[] }

/**
 * A domain on one editor of 2.x. Each callback is first tried on a blank draft. One that makes an edit after an `await`
 * cannot run inside the host's rebuild, so the edits of that trial are replayed in its place.
 */
export function createDomain<Draft, Editor>(
  name: string,
  outline: Outline,
  toDraft: (editor: Editor) => Draft,
  open: () => Promise<Editable<Editor>>,
  report: Reporter,
): Domain<Draft> {
  const recorded = new Map<Transform<Draft>, Edit[] | undefined>()
  const complain = (error: unknown): void =>
    report.problem(`transform-failed:${name}`, `its ${name} transform failed: ${error}`, error)

  async function record(callback: Transform<Draft>): Promise<void> {
    const edits: Edit[] = []
    let hasRead = false
    const createBlank = (members: Outline, at: string[]): Fields =>
      mapValues(members, (member, key) => {
        const path = [...at, String(key)]
        if (member !== true) return createBlank(member, path)
        if (key !== "list" && key !== "get") return (...args: unknown[]) => void edits.push({ path, args })
        return () => {
          hasRead = true
          return key === "list" ? [] : undefined
        }
      })
    const running = (async () => callback(createBlank(outline, []) as Draft))()
    const early = edits.length
    await running.catch(swallow(`trying a ${name} transform on a blank draft`))
    const isLate = edits.length > early
    if (isLate && hasRead) complain("it both reads the draft and waits, so it was shown an empty one")
    recorded.set(callback, isLate ? edits : undefined)
  }

  function replay(callback: Transform<Draft>, draft: Draft): unknown {
    const edits = recorded.get(callback)
    if (!edits) return callback(draft)
    for (const { path, args } of edits) {
      const method = path.reduce((group: unknown, key) => (group as Fields)[key], draft)
      ;(method as (...given: unknown[]) => unknown)(...args)
    }
    return undefined
  }

  return {
    async transform(callback) {
      const editable = await open()
      await record(callback)
      // 2.x would answer a throw by disabling the whole plugin.
      return editable.transform((editor) => void (async () => replay(callback, toDraft(editor)))().catch(complain))
    },
    async reload() {
      for (const callback of recorded.keys()) await record(callback)
      await (await open()).reload()
    },
  }
}

/** A domain whose draft holds only what the plugin has put there, so that it can be worked out at once. */
export function createOwnDomain<Draft, State>(
  start: () => [Draft, State],
  publish: (state: State) => Promise<unknown>,
): Domain<Draft> {
  const callbacks = new Set<Transform<Draft>>()
  async function reload(): Promise<void> {
    const [draft, state] = start()
    for (const callback of callbacks) await callback(draft)
    await publish(state)
  }
  return {
    reload,
    async transform(callback) {
      callbacks.add(callback)
      await reload()
      return { dispose: async () => void (callbacks.delete(callback) && (await reload())) }
    },
  }
}

export function refuse(domain: string, what: string): never {
  const hint = "Declare it in the host's config instead."
  throw new OcpError("OCP_UNSUPPORTED_DOMAIN", `ctx.${domain}: ${what} cannot be served here. ${hint}`, hint)
}
