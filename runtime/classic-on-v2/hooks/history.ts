import type { AgentRequest } from "../../v2/context.ts"
import type { Bridge } from "../bridge.ts"
import { expandAdditions } from "../shapes/additions.ts"
import { readHistory } from "../shapes/history-read.ts"
import { writeHistory } from "../shapes/history-write.ts"

export async function serveHistory(bridge: Bridge): Promise<void> {
  const { session } = bridge.context
  async function transform(request: AgentRequest): Promise<void> {
    expandAdditions(request)
    const history = readHistory(bridge, request, await session.context({ sessionID: request.sessionID }))
    const output = { messages: history.messages }
    await bridge.fire("experimental.chat.messages.transform", {}, output)
    request.messages = writeHistory(bridge, history, output.messages)
  }
  await session.hook("context", transform)
  await session.hook("compaction", transform)
}
