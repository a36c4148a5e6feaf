export * from "@opencode-ai/sdk"
export { createOpencodeClient } from "./client.ts"
