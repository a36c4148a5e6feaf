// On an OpenCode 2.x service it is the host that calls a provider, from no project. One that drives a command-line
// agent would start it in the home folder.

import { patchProcess } from "../../process/per-project/index.ts"
import { PROJECT_OPTION, type Run, workIn } from "../../process/project-cwd.ts"
import { forward, hasMethod, whenSettled } from "./forward.ts"

/** A factory, provider or model whose every call runs in a project. Any other value comes back as it is. */
export function inProject<T>(value: T, run: Run): T {
  const isCallable = ["call", "languageModel", "chat", "doStream"].some((name) => hasMethod(value, name))
  return isCallable ? forward(value as T & object, { run, result: whenSettled((made) => inProject(made, run)) }) : value
}

/** A factory that works in the project which its options name, if they do. */
export function followingOptions<T extends object>(factory: T): T {
  return new Proxy(factory, {
    apply(_, self, args) {
      const directory: string | undefined = args[0]?.[PROJECT_OPTION]
      if (!directory) return Reflect.apply(factory as never, self, args)
      patchProcess()
      return Reflect.apply(inProject(factory, workIn(directory)) as never, self, args)
    },
  })
}
