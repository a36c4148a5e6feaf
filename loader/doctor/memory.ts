import { readFileSync } from "node:fs"
import path from "node:path"
import { type Env, ownCache } from "../../profiles/folders.ts"
import { attempt, replaceFile } from "../fs/files.ts"

/** Answers that are slow to get. They only save time, so any failure to read or write them is a miss. */
export interface Memory {
  recall(key: string): string | undefined
  keep(key: string, value: string, milliseconds: number): void
  save(): void
}

type Answers = Map<string, { value: string; until: number }>

export function openMemory(env: Env, forget = false): Memory {
  const file = path.join(ownCache(env), "doctor.json")
  const answers: Answers = (!forget && attempt(() => readAnswers(file))) || new Map()
  let hasLearnt = false
  return {
    recall: (key) => answers.get(key)?.value,
    keep(key, value, milliseconds) {
      answers.set(key, { value, until: Date.now() + milliseconds })
      hasLearnt = true
    },
    save() {
      if (hasLearnt) attempt(() => replaceFile(file, JSON.stringify({ format: 1, answers: [...answers] })))
    },
  }
}

function readAnswers(file: string): Answers {
  const stored = JSON.parse(readFileSync(file, "utf8"))
  const all: Answers = new Map(stored.format === 1 ? stored.answers : [])
  return new Map([...all].filter(([, { value, until }]) => typeof value === "string" && until > Date.now()))
}
