import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { codeOf, reasonOf } from "../../protocol/reply.ts";

/** nodeterm keeps `nt-*` sessions on our sockets. Its files are read, and never written. */
export type NodetermIndex = {
  /** By session name. */
  claims: Map<string, { title: string | null; project: string | null }>;
  /** Why a session that is not among the claims may be its own all the same. */
  doubts: string[];
};

export const NODETERM_WARNING =
  "nodeterm shares Moorage's tmux sockets. Its reaper ends any detached session that has been silent for 6 hours, Moorage's and pinned ones too; such a node comes back asleep. Start nodeterm with NODETERM_SESSION_REAP_DISABLED=1 to prevent that.";

const Name = z.string().nullish();
const ProjectFile = z.object({ name: Name, nodes: z.array(z.object({ id: z.string(), title: Name })) });
const Entry = z.object({
  id: z.string(),
  name: Name,
  cwd: z.string().optional(),
  ssh: z.unknown().optional(),
  cache: ProjectFile.optional(),
  dataFile: z.boolean().optional(),
  project: z.unknown().optional(),
});
const Index = z.discriminatedUnion("version", [
  z.object({ version: z.literal(2), projects: z.array(ProjectFile) }),
  z.object({ version: z.literal(3), entries: z.array(Entry) }),
]);

export function nodetermFolders({ HOME, XDG_CONFIG_HOME }: NodeJS.ProcessEnv): string[] {
  const home = HOME || homedir();
  const folders = [
    join(home, ".config/node-terminal"),
    join(XDG_CONFIG_HOME || join(home, ".config"), "node-terminal"),
    join(home, "Library/Application Support/node-terminal"),
    join(home, ".nodeterm-server"),
  ];
  return [...new Set(folders)].filter((folder) => existsSync(folder));
}

const readJson = async (path: string): Promise<unknown> =>
  JSON.parse(new TextDecoder().decode(await readFile(path)));

/** `elsewhere`: the claims are for a machine that lacks these files, where an SSH project with no cache matters. */
export async function readNodetermIndex(
  environment: NodeJS.ProcessEnv,
  elsewhere: boolean,
): Promise<NodetermIndex> {
  const index: NodetermIndex = { claims: new Map(), doubts: [] };
  const doubt = (path: string, error: unknown) => {
    const cause = error instanceof z.ZodError ? "its format is not known" : codeOf(error) || reasonOf(error);
    index.doubts.push(
      `nodeterm's ${path} could not be read (${cause}), so unclaimed sessions may be its own.`,
    );
  };
  const claim = (file: z.infer<typeof ProjectFile>, project?: string | null) => {
    for (const { id, title } of file.nodes) {
      index.claims.set(`nt-${id.replace(/[^A-Za-z0-9_-]/g, "_")}`, {
        title: title || null,
        project: project ?? file.name ?? null,
      });
    }
  };

  async function readEntry(
    folder: string,
    { id, name, cwd, ssh, cache, dataFile, project }: z.infer<typeof Entry>,
  ) {
    if (ssh && !cache && !elsewhere) return;
    const ownFile = cwd
      ? join(cwd, ".nodeterm/project.json")
      : dataFile && join(folder, "inline-projects", `${id}.json`);
    const path = ssh ? null : ownFile;
    try {
      claim(ProjectFile.parse(path ? await readJson(path) : (cache ?? project)), name);
    } catch (error) {
      doubt(path || `project ${name ?? id}`, error);
    }
  }

  for (const folder of nodetermFolders(environment)) {
    const path = join(folder, "workspace.json");
    try {
      const workspace = Index.parse(await readJson(path));
      if (workspace.version === 2) for (const project of workspace.projects) claim(project);
      else for (const entry of workspace.entries) await readEntry(folder, entry);
    } catch (error) {
      if (codeOf(error) !== "ENOENT") doubt(path, error);
    }
  }
  return index;
}
