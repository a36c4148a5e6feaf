import { createOpencodeClient as createStock } from "@opencode-ai/sdk/v2/client"
import { forHost } from "../lib/client.ts"

export { OpencodeClient } from "@opencode-ai/sdk/v2/client"
export const createOpencodeClient: typeof createStock = (config) => createStock(forHost(config))
