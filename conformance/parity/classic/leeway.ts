import type { Leeway } from "../compare.ts"

export const LEEWAY: Leeway = {
  ownWords: [
    // Made up anew in each run.
    "*.slug",
    "*.pid",
    "*.cursor.*",
    "* *:*responseHeaders.date",
    // The host's release.
    "*.version",
    // What the host tells its model.
    "hook experimental.chat.system.transform output.system *:",
    "hook tool.definition output.description *:",
    "client* tool.list *.description",
    "client* app.agents *.prompt",
    "client/v2 v2.agent.list *.system",
    // What the host tells its user.
    "client* *:error*.message",
    "client* *:error.error",
  ],
  unsteady: ["client* *:error.data.ref"],
}
