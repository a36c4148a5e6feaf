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

export const zcode: HostProfile = {
  ...unknown,
  id: "zcode",
  name: "ZCode",
  envPrefix: "ZCODE",
  program: { names: ["zcode"], version: "" },
  paths: { app: "zcode", dotHome: ".zcode", projectDirs: [".zcode"] },
  capabilities: { ...unknown.capabilities, marketplacePlugins: true },
}

/** The doctor text for a host at tier T0: why it runs no OpenCode plugin, and what to do instead. */
export function refusal(profile: HostProfile): { message: string; hint: string } {
  if (!profile.capabilities.marketplacePlugins) {
    return {
      message: "No supported host was found (tier T0): OCP serves OpenCode 1.x, OpenCode 2.x, Kilo and MiMo Code.",
      hint: "Install one of them, or name it with --host opencode|opencode2|kilo|mimo.",
    }
  }
  return {
    message:
      `${profile.name} is tier T0: its Agent Mode marketplace (.zcode-plugin, Claude- and Codex-style plugins) is not ` +
      `@opencode-ai/plugin, and its loader runs no OpenCode plugin code. Its "OpenCode" agent tile starts the ` +
      "OpenCode CLI, which is not plugin compatibility.",
    hint: "To carry over a plugin's skills and commands, run: ocp migrate-zcode <plugin folder> --out <folder>",
  }
}
