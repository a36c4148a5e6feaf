import fetch from "npm-registry-fetch"
import type { Env } from "../profiles/folders.ts"
import { loadNpmOptions, QUICK_QUESTION } from "./npm-config.ts"

/** The `latest` tag of each package that the registry names in time. It never throws, and leaves npm's cache alone. */
export async function fetchLatestVersions(names: string[], cwd: string, env: Env): Promise<Map<string, string>> {
  const latest = new Map<string, string>()
  const npm = await loadNpmOptions(cwd, env).catch(() => undefined)
  // With `before`, an update would not give the latest release either.
  if (!npm || npm.offline || npm.before) return latest

  const headers = { accept: "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8" }
  const options = { ...npm, ...QUICK_QUESTION, headers, cache: undefined }
  const asked = names.map(async (name) => {
    const signal = AbortSignal.timeout(QUICK_QUESTION.timeout)
    const packument = await fetch.json(`/${name.replace("/", "%2f")}`, { ...options, spec: name, signal })
    const version = (packument["dist-tags"] as Record<string, unknown>).latest
    if (typeof version === "string") latest.set(name, version)
  })
  await Promise.allSettled(asked)
  return latest
}
