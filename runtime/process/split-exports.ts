import type { Plugin } from "@opencode-ai/plugin"
import { type PatchReporter, reportPatch } from "./self-check.ts"

/** Exported as `then`, which lets a module choose what `await import()` gives. */
export type Split = (resolve: (exports: object) => void) => void

/**
 * One `server` can return only one `auth` and one `provider`. A classic host that is handed plugin functions one by one
 * runs each as it would have. It passes over a `default` that is neither an object nor enumerable.
 */
export function splitExports(servers: Plugin[], entry: object): Split {
  const hidden = Object.assign(() => {}, entry)
  return (resolve) => resolve(Object.defineProperty({ ...servers }, "default", { value: hidden }))
}

/** For plugin functions that are started as one after all. Reports the hook that this costs, if it does. */
export function checkUnsplit(servers: Plugin[], report: PatchReporter): Plugin[] {
  const taken = new Set<string>()
  return servers.map((server) => async (input, options) => {
    const hooks = await server(input, options)
    for (const name of (["auth", "provider"] as const).filter((each) => hooks[each])) {
      if (taken.has(name)) reportPatch(report, "then", `only the last of its ${name} hooks is served`)
      taken.add(name)
    }
    return hooks
  })
}
