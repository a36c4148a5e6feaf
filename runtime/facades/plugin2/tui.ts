import { unavailable } from "./lib/partial.ts"

export * as Plugin from "./promise/plugin.ts"
export const PluginContextProvider = unavailable("PluginContextProvider (the 2.x TUI)")
export const usePlugin = unavailable("usePlugin (the 2.x TUI)")
