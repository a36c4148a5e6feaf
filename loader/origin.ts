import type { Origin } from "../runtime/guest.ts"
import type { Settings } from "./manifest.ts"
import type { Survey } from "./survey.ts"

/** What the runtime has to know about a plugin before it imports it. */
export function originOf({ manifest, dialect }: Pick<Survey, "manifest" | "dialect">, settings: Settings): Origin {
  const { name = "plugin", version, engines } = manifest
  const requires = dialect !== "native" && typeof engines?.opencode === "string" ? engines.opencode : undefined
  return { name, version, dialect, requires, hint: settings.hint, providerShim: settings.providerShim }
}
