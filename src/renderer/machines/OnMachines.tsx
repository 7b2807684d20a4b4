import { Server } from "lucide-react";
import { isRemote, nameOfMachine } from "./machines.ts";
import "./machines.css";

/** Two machines can hold sessions of one name, so a confirmation says where, unless it is all here. */
export function OnMachines({ machines }: { machines: string[] }) {
  if (!machines.some(isRemote)) return null;
  const names = [...new Set(machines)].map((machine) => nameOfMachine(machine));
  return (
    <p className="on-machine">
      <Server /> On {new Intl.ListFormat("en").format(names)}
    </p>
  );
}
