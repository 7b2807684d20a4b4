import { Paperclip } from "lucide-react";
import { type RefObject, useEffect, useEffectEvent } from "react";
import { useStore } from "zustand";
import { deliverFiles, type GivenFile, type Recipient } from "../actions/upload.ts";
import { IconButton } from "../ui/Button.tsx";
import { useScope } from "../window/context.tsx";
import { acceptFiles, chooseFiles } from "./given-files.ts";

/** A prompt is not sent while a file is on its way into it. */
export const useIsAttaching = (nodeId: string): boolean =>
  useStore(useScope().transfers, (all) => all.some((transfer) => transfer.nodeId === nodeId));

type Props = Recipient & { field: RefObject<HTMLElement | null>; onPath(path: string): void };

/** The button beside a prompt's field. It also takes the files that are dropped or pasted there. */
export function Attach({ field, machine, nodeId, onPath }: Props) {
  const scope = useScope();
  const take = useEffectEvent((files: GivenFile[]) =>
    deliverFiles(scope, { machine, nodeId }, files, onPath),
  );

  useEffect(() => {
    const mounted = new AbortController();
    if (field.current) acceptFiles(field.current, { scope, machine, signal: mounted.signal }, take);
    return () => mounted.abort();
  }, [scope, field, machine]);

  return (
    <IconButton
      icon={Paperclip}
      label="Attach files"
      onClick={() => field.current && chooseFiles(field.current)}
    />
  );
}
