import type { Plugin } from "@opencode/plugin"

export const define: typeof Plugin.define = (plugin) => plugin
