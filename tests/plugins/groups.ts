import * as context from "./published/context.ts"
import * as guards from "./published/guards.ts"
import { ohMyOpencode } from "./published/oh-my-opencode.ts"
import * as orchestration from "./published/orchestration.ts"
import * as providers from "./published/providers.ts"
import * as reporting from "./published/reporting.ts"
import * as tools from "./published/tools.ts"

/** Each group shares a host start. Two plugins that both choose the default agent, or both serve Google, cannot. */
export const groups = [
  [ohMyOpencode, providers.anthropicAuth, providers.antigravityAuth],
  [
    orchestration.slim,
    providers.geminiAuth,
    providers.lmstudio,
    providers.qwenAuth,
    guards.vibeguard,
    tools.imageProxy,
  ],
  [
    orchestration.kiro,
    orchestration.orchestrator,
    tools.pty,
    tools.skills,
    guards.destructiveCheck,
    context.supermemory,
    context.contextMode,
  ],
  [
    orchestration.swarm,
    orchestration.imagicma,
    context.dcp,
    context.beads,
    context.hivemind,
    guards.safetyNet,
    reporting.promptRecorder,
    reporting.wakatime,
  ],
]
