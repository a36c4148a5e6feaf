// No host that OCP serves would wait for a Promise v2 plugin, so none is kept waiting without end for OCP's sake.

import { getMessage } from "../../../profiles/error.ts"
import type { Reporter } from "../../report/reporter.ts"
import { swallow } from "../../report/trace.ts"
import type { Fields } from "../../util/plain.ts"
import type { PromiseV2Host, PromiseV2Plugin } from "./types.ts"

export type Emitter = Pick<PromiseV2Host, "emit">

/** How long a `setup`, or a hook at work on someone else's model, may take. */
export const TIMEOUT_MS = 20_000
const TOO_SLOW = `it did not return within ${TIMEOUT_MS / 1000} s`

/** What a promise gives, or undefined if the time is up first. */
export async function within<T>(milliseconds: number, promise: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), milliseconds)
  })
  return Promise.race([promise, late]).finally(() => clearTimeout(timer))
}

/** Runs a plugin's `setup`. One that hangs is left to itself, and the hooks that it has added so far are served. */
export async function register(
  host: PromiseV2Host,
  plugin: PromiseV2Plugin,
  options: Fields | undefined,
  report: Reporter,
): Promise<void> {
  const setup = host.register(plugin, options)
  if (await within(TIMEOUT_MS, setup)) return
  report.problem("promise-v2-slow-setup", `the host went on without the rest of its setup: ${TOO_SLOW}`)
  setup.catch((error: unknown) => report.failed(error))
}

/** A plugin's hooks for a model that is not its own. If they throw or hang, the model goes on without them. */
export function skipFailures(host: Emitter, report: Reporter): Emitter {
  return {
    async emit(name, event) {
      const { providerID, id } = event.model
      const emitted = host.emit(name, event).then(() => true)
      // A failure that comes after the time is up reaches no report.
      emitted.catch(swallow(`the ${name} hook for ${providerID}/${id}`))
      const cause = await within(TIMEOUT_MS, emitted).then((isDone) => (isDone ? undefined : TOO_SLOW), getMessage)
      if (cause === undefined) return
      report.problem(`promise-v2-skipped:${providerID}`, `${providerID}/${id} runs without its ${name} hook: ${cause}`)
    },
  }
}
