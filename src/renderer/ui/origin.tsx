import { Server } from "lucide-react";
import { createContext } from "react";

/** The other computer that what is drawn here comes from, as this one names it. Null for our own. */
export const OriginContext = createContext<string | null>(null);

/** Stands above another computer's words, so that they cannot pass for ours. */
export const Origin = ({ name }: { name: string }) => (
  <p className="origin caption">
    <Server /> <span className="truncate">On {name}</span>
  </p>
);
