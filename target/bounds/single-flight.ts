/** Callers that ask for the same key at the same time share one piece of work. */
export class SingleFlight<T> {
  private readonly flights = new Map<string, Promise<T>>();

  run(key: string, work: () => Promise<T>): Promise<T> {
    let flight = this.flights.get(key);
    if (!flight) this.flights.set(key, (flight = work().finally(() => this.flights.delete(key))));
    return flight;
  }
}
