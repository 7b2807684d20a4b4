export const portsOf = (holders: { ports: number[] | null }[]): number[] =>
  [...new Set(holders.flatMap((holder) => holder.ports ?? []))].sort((one, other) => one - other);

export const namePorts = (ports: number[]): string =>
  `${ports.length === 1 ? "port" : "ports"} ${ports.join(", ")}`;
