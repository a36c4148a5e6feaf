// Arborist does the following in private methods of its own unpacking step, which OCP replaces.

import path from "node:path"
import npmDefinitions from "@npmcli/config/lib/definitions/index.js"
import npa from "npm-package-arg"
import fetch from "npm-registry-fetch"
import pacote from "pacote"
import { isInside } from "../loader/fs/files.ts"
import type { Node } from "./node.ts"
import type { NpmOptions } from "./npm-config.ts"

/** Fetches a resolved package, under the user's `allow-remote`, `allow-git` and `allow-file`. */
export function download(node: Node, npm: NpmOptions): Promise<Buffer> {
  const source = node.resolved && toOwnRegistry(node.resolved, npm)
  const registry = fetch.pickRegistry(`${node.packageName}@0`, npm).replace(/\/?$/, "/")
  return pacote.tarball(source ? `${node.name}@${source}` : `${node.packageName}@${node.version}`, {
    ...npm,
    integrity: node.integrity ?? undefined,
    // pacote sees only a URL or a path, and would take a registry's tarball or OCP's own for what the user has banned.
    ...(node.isRegistryDependency && source?.startsWith(new URL(registry).href) && { allowRemote: "all" }),
    ...(isFacadeTarball(node) && { allowFile: "all" }),
    ...{ _isRoot: [...node.edgesIn].some((edge) => edge.from?.isRoot) },
  })
}

function isFacadeTarball({ resolved, root }: Node): boolean {
  return !!resolved?.startsWith("file:") && isInside(path.join(root.path, ".ocp"), npa(resolved).fetchSpec ?? "")
}

/** npm's `replace-registry-host`: a mirror passes on tarball URLs that name the public registry, and means itself. */
export function toOwnRegistry(tarball: string, npm: NpmOptions): string {
  if (!/^https?:/.test(tarball)) return tarball
  const setting = String(npm.replaceRegistryHost ?? "npmjs")
  const { definitions } = npmDefinitions as { definitions: { registry: { default: string } } }
  const written = setting === "npmjs" ? definitions.registry.default : setting
  const [url, replaced] = [new URL(tarball), new URL(written.includes("://") ? written : `https://${written}`)]
  const prefix = replaced.pathname.replace(/\/?$/, "/")
  if (setting !== "always" && !(url.hostname === replaced.hostname && url.pathname.startsWith(prefix))) return tarball

  const registry = new URL(String(npm.registry).replace(/\/?$/, "/"))
  const hasPath = prefix === "/" && url.pathname.startsWith(registry.pathname)
  return `${registry.href}${url.pathname.slice((hasPath ? registry.pathname : prefix).length)}${url.search}`
}
