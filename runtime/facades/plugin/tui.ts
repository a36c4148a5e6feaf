export * from "@opencode-ai/plugin/tui"
