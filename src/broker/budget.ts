/** The cost cap. A request is sent only if what is spent, what is reserved and its own reservation all fit. */
export class Budget {
  spentUsd = 0
  private reservedUsd = 0
  private reservations = 0

  constructor(readonly capUsd: number | undefined) {}

  /** `later` means that requests in flight may yet leave room. */
  fits(usd: number): 'now' | 'later' | 'never' {
    if (this.capUsd === undefined || usd === 0 || this.spentUsd + this.reservedUsd + usd <= this.capUsd) return 'now'
    return this.reservations > 0 ? 'later' : 'never'
  }

  /** Gives the function that swaps the reservation for the real charge. */
  reserve(usd: number): (chargedUsd: number) => void {
    this.reservedUsd += usd
    this.reservations++
    return (chargedUsd) => {
      // Sums of floats leave a remainder, which must not outlive the last reservation.
      this.reservedUsd = --this.reservations === 0 ? 0 : this.reservedUsd - usd
      this.spentUsd += chargedUsd
    }
  }
}
