// Throughout src/releases, a Kubernetes release is its minor number: 37 stands for 1.37.

export const OLDEST_MINOR = 19;
export const NEWEST_MINOR = 37;
