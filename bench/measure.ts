/** One side of a comparison. `before` prepares a round and is not timed. */
export interface Side {
  before?: () => unknown
  run: () => unknown
}

export interface Target {
  atMost?: number
  atLeast?: number
}

/** Median milliseconds of each side. The sides take turns, so that a slow spell of the machine hits them alike. */
export async function race(sides: Side[], rounds = 7): Promise<number[]> {
  const times = sides.map((): number[] => [])
  for (let round = -1; round < rounds; round++) {
    for (const [index, side] of sides.entries()) {
      await side.before?.()
      const start = performance.now()
      await side.run()
      if (round >= 0) times[index]?.push(performance.now() - start)
    }
  }
  return times.map(median)
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN
}

/** Prints one row of the results table. `unit` is "x" for a ratio; `detail` holds the figures behind it. */
export function row(what: string, value: number, unit: string, target: Target, detail = ""): void {
  const { atMost = Number.POSITIVE_INFINITY, atLeast = Number.NEGATIVE_INFINITY } = target
  const goal = "atMost" in target ? `≤ ${atMost}${unit}` : "atLeast" in target ? `≥ ${atLeast}${unit}` : ""
  const verdict = goal && (value <= atMost && value >= atLeast ? "met" : "**missed**")
  console.log(`| ${what} | ${Number(value.toPrecision(3))}${unit} | ${goal} | ${verdict} | ${detail} |`)
}
