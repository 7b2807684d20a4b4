import type { Handler } from "../handler.ts";

export const profileList: Handler<"profile.list"> = ({ profile, layout, machines, otherProfiles }) => ({
  own: {
    key: profile.key,
    host: machines.local.machine.label,
    folder: profile.folder,
    nodes: layout.nodes().length,
  },
  others: otherProfiles.read().map(({ key, host, folder, nodes }) => ({ key, host, folder, nodes })),
});
