export * from "@opencode-ai/sdk/v2"
export { createOpencodeClient } from "./client.ts"
