import { statfsSync } from "node:fs";

/** What `statfs` calls the file systems that several machines can mount at once. */
const SHARED_TYPES = {
  nfs: 0x6969,
  nfsOnMac: 2,
  smb: 0x517b,
  smb2: 0xfe534d42,
  cifs: 0xff534d42,
  openAfs: 0x5346414f,
  kernelAfs: 0x6b414653,
  ceph: 0x00c36400,
  lustre: 0x0bd00bd0,
  gpfs: 0x47504653,
  beeGfs: 0x19830326,
  gfs2: 0x01161970,
  ocfs2: 0x7461636f,
  plan9: 0x01021997,
  fuse: 0x65735546,
};

export const isOnShare = (folder: string): boolean =>
  Object.values(SHARED_TYPES).includes(statfsSync(folder).type);
