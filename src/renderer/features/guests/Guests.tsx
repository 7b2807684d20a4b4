import { Users, UserX } from "lucide-react";
import type { MouseEvent } from "react";
import { useStore } from "zustand";
import { plural } from "../../../protocol/format.ts";
import type { Guests as GuestList } from "../../../protocol/relays.ts";
import { Button } from "../../ui/Button.tsx";
import { PopoverMenu } from "../../ui/menus.tsx";
import { formatMoment } from "../../ui/time.ts";
import { EachScope, useInEachScope, useScope } from "../../window/context.tsx";
import "./guests.css";

type Guest = GuestList["connected"][number];

/** Who is connected to this Moorage, or to a relay that we have full access to, and who is cut off. */
export function Guests() {
  const lists = useInEachScope(({ supervisor }) => supervisor.guests);
  // On a relay, the account's own logins include this window.
  const connected = lists.flatMap((list, index) => list.connected.filter(({ key }) => index === 0 || key));
  const cutOff = lists.flatMap((list) => list.cutOff);
  if (connected.length + cutOff.length === 0) return null;
  const [Icon, count, label] =
    connected.length > 0
      ? [Users, connected.length, `${plural(connected.length, "guest")} connected`]
      : [UserX, cutOff.length, `${plural(cutOff.length, "guest")} cut off`];
  const trigger = (
    <Button look="quiet figure" aria-label={label} title={label}>
      <Icon /> {count}
    </Button>
  );
  return (
    <PopoverMenu label="Guests" className="popover-menu guests" trigger={trigger}>
      <EachScope>
        <GuestsOfScope />
      </EachScope>
    </PopoverMenu>
  );
}

function describeAccess({ access, project }: Guest): string {
  if (access === "full") return "Can type, and so has a shell there";
  return access === "view" ? "Watches every project" : `Watches ${project ? `“${project}”` : "one project"}`;
}

/** The second click of a double one would land on the row that has moved there. */
const once = (act: () => unknown) => (click: MouseEvent) => click.detail < 2 && act();

function GuestsOfScope() {
  const { supervisor, callOrReport } = useScope();
  const { connected, cutOff } = useStore(supervisor.guests);
  if (connected.length + cutOff.length === 0) return null;
  return (
    <section>
      <h2 className="list-heading">
        <span className="truncate">Guests of {supervisor.relay?.destination ?? "this computer"}</span>
      </h2>
      <ul>
        {connected.map((guest) => {
          const { key, name, from, since, access, project } = guest;
          return (
            <li key={[key, name, from, access, project].join()} className="guest row">
              <div className="list-text">
                <p className="truncate" title={key ?? undefined}>
                  {name}
                </p>
                <p className="caption">{describeAccess(guest)}</p>
                <p className="caption">
                  {from ? `From ${from}, since` : "Since"} {formatMoment(since)}
                </p>
                {key === null && (
                  <p className="caption">It logged in as the account, and cannot be cut off here.</p>
                )}
              </div>
              {key !== null && (
                <Button
                  look="small"
                  aria-label={`Cut off ${name}`}
                  onClick={once(() => callOrReport(`Could not cut off ${name}`, "guest.cutOff", { key }))}
                >
                  Cut off
                </Button>
              )}
            </li>
          );
        })}
        {cutOff.map(({ key, name, at }) => (
          <li key={key} className="guest row">
            <div className="list-text">
              <p className="truncate" title={key}>
                {name}
              </p>
              <p className="caption">Cut off since {formatMoment(at)}</p>
            </div>
            <Button
              look="small"
              aria-label={`Let back in: ${name}`}
              onClick={once(() => callOrReport(`Could not let ${name} back in`, "guest.admit", { key }))}
            >
              Let back in
            </Button>
          </li>
        ))}
      </ul>
    </section>
  );
}
