import { CLASSIC_HOOKS, hooksWithout } from "./opencode.ts"
import type { HostProfile } from "./types.ts"

/** Stands for a program that OCP does not know. Plugins and providers pass through unchanged. */
export const unknown: HostProfile = {
  id: "unknown",
  name: "an unknown host",
  ocpVersion: "none",
  tier: "T0",
  pluginApi: "none",
  nativePlugin: "",
  nativeSdk: "",
  envPrefix: "",
  program: { names: [], version: "" },
  keywords: [],
  paths: { app: "", projectDirs: [] },
  configFiles: [],
  config: { projectFiles: [], dotFiles: [], newFile: "", lastListWins: false, ignoredSpecs: [] },
  cache: { folder: "", layout: "plain", secondTree: false },
  capabilities: {
    classicHooks: false,
    promiseV2: false,
    effectV2: false,
    aisdkProviderHooks: false,
    localPluginScan: false,
    localToolScan: false,
    scansDotOpencode: false,
    streamToolCallEnsure: true,
    bashDescriptionRequired: false,
  },
  hooks: hooksWithout(CLASSIC_HOOKS),
  quirks: {},
}
