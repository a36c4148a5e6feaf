export * from "@opencode-ai/sdk/v2/gen/client"
