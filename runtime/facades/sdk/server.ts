export * from "@opencode-ai/sdk/server"
