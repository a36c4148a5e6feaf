import type { Plugin } from "@opencode-ai/plugin"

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
