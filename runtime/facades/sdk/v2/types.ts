export type * from "@opencode-ai/sdk/v2/types"
