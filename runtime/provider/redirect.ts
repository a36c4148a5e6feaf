import type { Config } from "@opencode-ai/plugin"
import type { Guest } from "../guest.ts"

/** Points each provider that a classic config names by file at an adopted module. Runs after a plugin's `config` hook. */
export async function redirectProviders(_config: Config, _guest: Guest): Promise<void> {}
