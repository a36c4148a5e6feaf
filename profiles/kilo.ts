import { family } from "./opencode.ts"
import { KILO_7_7_9_TOOLS, KILO_TOOLS } from "./tools/kilo.ts"
import type { HostProfile } from "./types.ts"

export const kilo: HostProfile = {
  ...family,
  id: "kilo",
  name: "Kilo",
  nativePlugin: "@kilocode/plugin",
  nativeSdk: "@kilocode/sdk",
  envPrefix: "KILO",
  program: {
    names: ["kilo", "kilocode"],
    version: "7.7.7",
    // The AI SDK of 7.0.33 has no telemetry list, through which alone OCP can redact titles and other side requests.
    oldest: "7.7.2",
    release: { package: "@kilocode/cli-{platform}", file: "bin/kilo" },
    offlineEnv: { KILO_TELEMETRY_LEVEL: "off", KILO_DISABLE_CODEBASE_INDEXING: "vscode-no-workspace" },
  },
  keywords: ["kilocode", "kilo-code"],
  paths: { app: "kilo", database: "kilo.db", projectDirs: [".kilocode", ".kilo"], compatProjectDirs: [".opencode"] },
  configFiles: ["config.json", "kilo.json", "kilo.jsonc", "opencode.json", "opencode.jsonc"],
  config: {
    ...family.config,
    projectFiles: ["kilo.json", "kilo.jsonc", "opencode.json", "opencode.jsonc"],
    dotFiles: ["kilo.jsonc", "kilo.json", "opencode.jsonc", "opencode.json"],
    newFile: "kilo.json",
    refusesProjectVariables: true,
    firstStartMarker: ".bash-permission-migrated",
    downloadsForPluginFiles: true,
    ignoredSpecs: [...family.config.ignoredSpecs, "kilo-indexing", "@kilocode/plugin-atomic-chat"],
  },
  capabilities: { ...family.capabilities, scansDotOpencode: false },
  extraTools: KILO_TOOLS,
  agents: {
    builtins: ["code", "ask", "debug", "orchestrator", "plan", "explore", "general", "compaction", "summary", "title"],
    aliases: { build: "code" },
  },
  reserved: {
    // A `goal` in the config costs every custom command. The other two import a transcript, whatever their template.
    commands: ["goal", "resume-claude", "resume-codex"],
    tuiCommands: ["memory", "mem", "cost-alert"],
    // Each is offered only while Kilo's feature of that name is at work.
    tools: ["goal_report", "notify_user", "send_file", "browser_open", "kilo_memory_recall", "kilo_memory_save"],
    // `ask` and `architect` are kept from editing, and the others start from the rules of Kilo's own agents.
    agents: ["ask", "architect", "debug", "orchestrator"],
  },
  quirks: {
    noReply: "held",
    keepsPromptAgent: true,
    hidesSecondEngine: true,
    listsOwnPlugins: ["@kilocode/kilo-indexing", "@kilocode/plugin-atomic-chat"],
    storesProgressAsText: true,
    keepsGitPatches: true,
    titleHasOwnSessionID: true,
    sideRequestsSkipTransform: true,
    reloadsOnLogin: true,
    backgroundSkipsShellEnv: { tool: "background_process", variable: "KILO_BACKGROUND_PROCESS_ID" },
    confinesAddedPaths: true,
    directoryHeader: "x-kilo-directory",
  },
  releases: [{ from: "7.7.9", extraTools: KILO_7_7_9_TOOLS }],
}
