import { existsSync } from "node:fs"
import { getMessage, OcpError } from "../../../profiles/error.ts"
import { isPath, splitSpec } from "../../../runtime/config/spec.ts"
import { edit, locateCacheFolder, ocp, reinstall, setUp } from "../fixes.ts"
import type { Finding, HostCheck, Subject } from "../types.ts"
import { withoutOcp } from "./host-plugin.ts"

/** Finds what is wrong with one plugin's files. */
export function checkFiles(check: HostCheck, { report, error }: Subject, hasHostPlugin: boolean): void {
  const { name, spec = name, files, config } = report
  const found = (code: string, message: string, fix: string, severity: Finding["severity"] = "error"): void =>
    check.found({ code, severity, plugin: name, message, fix })
  const folder = (): string => locateCacheFolder(check, report)

  if (files === "not installed") {
    if (isPath(spec)) found("file-missing", "It is listed, and there is no such file.", ocp(check, "remove", name))
    else if (!existsSync(folder())) found("not-installed", "It is listed, and not installed.", setUp(check))
    else found("cache-empty", `Its cache folder ${folder()} holds no package, as after a failed install.`, setUp(check))
  } else if (files === "damaged") {
    const code = error instanceof OcpError && error.code
    // An update needs the package's name, and where trees are numbered it leaves the damaged one beside the new.
    const isReplaceable = splitSpec(spec).name && check.host.cache.layout === "plain"
    if (code === "OCP_BAD_SPEC")
      found("bad-spec", getMessage(error), config ? edit(config) : ocp(check, "remove", name))
    else if (code && isReplaceable) found("tree-damaged", getMessage(error), ocp(check, "update", name))
    else found("tree-damaged", getMessage(error), reinstall(check, report))
  } else if (files === "not adapted") {
    const message = hasHostPlugin
      ? "It is not adapted yet."
      : "It is not adapted, so its tools and guards may not work."
    found("not-adapted", message, setUp(check), hasHostPlugin ? "warning" : withoutOcp(check))
  } else if (files === "outdated") {
    found("adapted-by-other-build", "It was adapted by another build of OCP.", setUp(check), "warning")
  }
}
