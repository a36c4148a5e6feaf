import { mkdtempSync, realpathSync } from "node:fs"
import { tmpdir } from "node:os"
import path from "node:path"
import type { HostProfile } from "../profiles/types.ts"
import { Host, type HostOptions } from "./host.ts"
import { whyNotSealed } from "./namespace.ts"
import { Scratch } from "./scratch.ts"

export interface SandboxOptions {
  /** Goes into the name of the scratch folder, for trying paths with unusual characters. */
  name?: string
  /** False leaves out the namespace, as on a platform that has none. */
  sealed?: boolean
}

/** A scratch machine in which real hosts are installed. */
export class Sandbox extends Scratch {
  readonly #hosts: Host[] = []

  static async open({ name = "sandbox", sealed = !whyNotSealed() }: SandboxOptions = {}): Promise<Sandbox> {
    const box = new Sandbox(realpathSync(mkdtempSync(path.join(tmpdir(), `ocp-${name}-`))), sealed)
    await box.listen().catch(async (error: unknown) => {
      await box.close()
      throw error
    })
    return box
  }

  static async use<T>(action: (box: Sandbox) => Promise<T>): Promise<T> {
    const box = await Sandbox.open()
    return action(box).finally(() => box.close())
  }

  /** Installs a host here, and points its global config at the scripted model. */
  async host(profile: HostProfile, options: HostOptions = {}): Promise<Host> {
    await this.provide(profile.id)
    const host = new Host(this, profile, options)
    this.#hosts.push(host)
    return host
  }

  override async close(): Promise<void> {
    if (!this.sealed) for (const host of this.#hosts) await host.stopService()
    await super.close()
  }
}
