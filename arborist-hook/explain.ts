import { getMessage, OcpError } from "../profiles/error.ts"
import { redact } from "../runtime/util/redact.ts"
import type { Node } from "./node.ts"

const NOT_FOUND = /^(E404|ETARGET|ENOVERSIONS|ENOENT)$/
const BAD_SPEC = /^(EINVALID(TAG|PACKAGE)NAME|EUNSUPPORTEDPROTOCOL|ERR_INVALID_URL)$/
const CORRUPT = /^(EINTEGRITY|Z_\w+|TAR_\w+)$/
const DISK_FULL = /^(ENOSPC|EDQUOT)$/
const NETWORK = /TIME|^(ECONN\w+|ENOTFOUND|EAI_\w+|ENET\w+|EHOST\w+|EPIPE|E(408|420|429|5\d\d)|FETCH_ERROR)$|CERT/

const OWN_NPMRC = "As for the hosts, a project's .npmrc does not count."
const ADVICE: [RegExp, `OCP_${string}`, string][] = [
  [/^ENOENT$/, "OCP_NOT_FOUND", "Check the path. A plugin's folder needs a package.json."],
  [
    NOT_FOUND,
    "OCP_NOT_FOUND",
    `Check the name and version, and that ~/.npmrc names the registry that has it. ${OWN_NPMRC}`,
  ],
  [/^(E401|E403|ENEEDAUTH)$/, "OCP_DENIED", `Check this registry's token in ~/.npmrc. ${OWN_NPMRC}`],
  [/^EALLOW/, "OCP_DENIED", "Your npm config bans that kind of source. See its allow-* settings: npm config list"],
  [CORRUPT, "OCP_CORRUPT_DOWNLOAD", "Try again. If it repeats, the registry holds a damaged copy."],
  [BAD_SPEC, "OCP_BAD_SPEC", "Write it as you would for npm install."],
  [DISK_FULL, "OCP_DISK_FULL", "Free some space, then run the command again."],
  [/^ENOTCACHED$/, "OCP_NETWORK", "Your npm config says offline. For one command: npm_config_offline=false ocp ..."],
  [NETWORK, "OCP_NETWORK", "Check the network, and the registry and proxy in ~/.npmrc."],
]

interface NpmError {
  code?: unknown
  stderr?: string
  /** Set by `blameRelease`. */
  blame?: string
}

/** Turns one of npm's errors into one that names the spec and the next step, with no credential in it. */
export function explain(spec: string, cause: unknown): OcpError {
  if (cause instanceof OcpError) return cause
  const { code = "", stderr, blame } = cause as NpmError
  const [, known = "OCP_INSTALL_FAILED", hint = "See whether `npm install --ignore-scripts` can install it."] =
    ADVICE.find(([pattern]) => pattern.test(String(code))) ?? []
  const detail = [blame, getMessage(cause), stderr?.trim().split("\n")[0]].filter(Boolean).join(": ")
  const message = redact(`Could not install ${spec}: ${detail}`)
  if (!blame || ![NOT_FOUND, BAD_SPEC, /^ERESOLVE$/].some((pattern) => pattern.test(String(code))))
    return new OcpError(known, message, hint, { cause })

  const unless = /^(E404|ETARGET)$/.test(String(code)) ? ", unless the registry in ~/.npmrc lacks what others have" : ""
  const advice = `The fault is in that release${unless}. Install another version, or tell its author.`
  return new OcpError("OCP_BAD_RELEASE", message, advice, { cause })
}

/** Marks an error as one about a dependency of `release`, and not about what the user typed. */
export function blameRelease(error: Error, release = "the release", dependency = "what cannot be had"): Error {
  return Object.assign(error, { blame: `${release} depends on ${dependency}` })
}

export function isBadSpec(error: unknown): boolean {
  return BAD_SPEC.test(String((error as NpmError).code))
}

/**
 * Says why a tree does without a package, or throws if it cannot. No host ever installs a tree again, so what npm does,
 * dropping an optional package at any fault, would make a registry's bad minute last for good.
 */
export function leaveOut(node: Node, error: unknown): string {
  const user = [...node.edgesIn][0]?.from
  if (!node.optional) throw user && !user.isRoot ? blameRelease(error as Error, user.pkgid, node.pkgid) : error
  const code = String((error as NpmError).code)
  if (DISK_FULL.test(code) || (node.isRegistryDependency && (NETWORK.test(code) || CORRUPT.test(code)))) throw error
  return `${node.name}, which is optional: ${getMessage(error)}`
}
