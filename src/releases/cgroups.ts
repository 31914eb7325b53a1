// The end of cgroup v1.
// Sources: KEP-4569 and KEP-5573.

/** The first release that knows `failCgroupV1`, and warns on cgroup v1. */
export const FAIL_CGROUP_V1_FROM = 31;
/** The first release in which it is true by default. */
export const CGROUP_V1_REFUSED_FROM = 35;
