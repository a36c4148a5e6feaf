import type { HostProfile } from "./types.ts"

export const CLASSIC_HOOKS: string[] = [
  "dispose",
  "event",
  "config",
  "tool",
  "auth",
  "provider",
  "chat.message",
  "chat.params",
  "chat.headers",
  "permission.ask",
  "command.execute.before",
  "tool.execute.before",
  "tool.execute.after",
  "shell.env",
  "tool.definition",
  "experimental.chat.messages.transform",
  "experimental.chat.system.transform",
  "experimental.provider.small_model",
  "experimental.session.compacting",
  "experimental.compaction.autocontinue",
  "experimental.text.complete",
]

/** Splits the classic hooks into those that a host calls and those that it never does. */
export function hooksWithout(missing: string[], extensions: string[] = []): HostProfile["hooks"] {
  return { core: CLASSIC_HOOKS.filter((hook) => !missing.includes(hook)), missing, extensions }
}

/** What the family has in common, which is OpenCode 1.x. The other profiles state how they differ from it. */
export const family: HostProfile = {
  id: "opencode",
  name: "OpenCode 1.x",
  ocpVersion: "0.1.0",
  tier: "T3",
  pluginApi: "classic",
  nativePlugin: "@opencode-ai/plugin",
  nativeSdk: "@opencode-ai/sdk",
  envPrefix: "OPENCODE",
  program: {
    names: ["opencode"],
    version: "1.19.5",
    oldest: "1.14.34",
    release: { package: "opencode-{platform}", file: "bin/opencode" },
    majors: [0, 1],
  },
  keywords: ["opencode"],
  paths: { app: "opencode", database: "opencode.db", projectDirs: [".opencode"] },
  configFiles: ["config.json", "opencode.json", "opencode.jsonc"],
  config: {
    projectFiles: ["opencode.json", "opencode.jsonc"],
    dotFiles: ["opencode.json", "opencode.jsonc"],
    tuiFiles: ["tui.json", "tui.jsonc"],
    newFile: "opencode.json",
    lastListWins: true,
    ignoredSpecs: ["opencode-openai-codex-auth", "opencode-copilot-auth"],
  },
  cache: { folder: "packages", layout: "plain", secondTree: true },
  capabilities: {
    classicHooks: true,
    promiseV2: true,
    effectV2: true,
    aisdkProviderHooks: true,
    localPluginScan: true,
    localToolScan: true,
    scansDotOpencode: true,
    streamToolCallEnsure: true,
    bashDescriptionRequired: false,
  },
  hooks: hooksWithout(["permission.ask"]),
  agents: { builtins: ["build", "plan", "explore", "general", "compaction", "summary", "title"] },
  quirks: {},
}

/** Each bound is the first release on the registry that was seen without the difference. */
export const opencode: HostProfile = {
  ...family,
  reference: true,
  releases: [
    { before: "1.17.11", capabilities: { bashDescriptionRequired: true } },
    { before: "1.17.0", hooks: hooksWithout(["permission.ask", "experimental.provider.small_model"]) },
    {
      before: "1.15.13",
      quirks: { askReturnsEffect: true, ignoresThenExport: true },
      capabilities: { streamToolCallEnsure: false },
      hooks: hooksWithout(["dispose", "permission.ask", "experimental.provider.small_model"]),
    },
    { before: "1.15.3", quirks: { dropsArgumentDescriptions: true } },
    { before: "1.15.0", quirks: { dropsToolResultExtras: true } },
  ],
}
